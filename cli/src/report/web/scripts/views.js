// The views of a page, of which one is shown. The address names it, or an element in it, so that
// links lead from one view to another and Back leads back.
import { all } from "./dom.js";

/** @param {(target: HTMLElement, details: string[]) => void} arrive Gets what `#id/a/b` names. */
export function followAddress(arrive) {
  const views = all(".view");
  const show = () => {
    const [id, ...details] = location.hash.slice(1).split("/");
    const target = (id && document.getElementById(id)) || views[0];
    const current = views.find((view) => view.contains(target)) ?? views[0];
    for (const view of views) view.hidden = view !== current;
    for (const tab of all(".views a")) tab.ariaCurrent = tab.getAttribute("href") === `#${current.id}` ? "page" : null;
    arrive(target, details);
  };
  addEventListener("hashchange", show);
  show();
}
