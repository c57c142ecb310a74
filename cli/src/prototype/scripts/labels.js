// The labels of the navigation model: which use cases they let start, and what an end makes of them.
import { fragment } from "./address.js";

/** @import { Session } from "./address.js" */

/**
 * Reads `0 !2`.
 * @param {string | undefined} code
 * @returns {[label: string, isHeld: boolean][]}
 */
const literals = (code) => [...(code ?? "").matchAll(/(!?)(\d+)/g)].map(([, not, label]) => [label, !not]);

/**
 * Makes each link carry the session on, but for those whose labels are not held.
 * @param {Session} session
 */
export function updateLinks({ held, values }) {
  for (const link of document.querySelectorAll("a")) {
    const { page, pre, post } = link.dataset;
    if (!page) continue;
    const after = { held: new Set(held), values: page === "index.html" ? new URLSearchParams() : values };
    for (const [label, isHeld] of literals(post)) {
      if (isHeld) after.held.add(label);
      else after.held.delete(label);
    }
    const isOpen = literals(pre).every(([label, isHeld]) => held.has(label) === isHeld);
    link.ariaDisabled = isOpen ? null : "true";
    if (isOpen) link.href = page + fragment(after);
    else link.removeAttribute("href");
  }
  for (const span of document.querySelectorAll("span")) {
    if (span.dataset.label) span.hidden = !held.has(span.dataset.label);
  }
}
