// @ts-check
// Choosing a result lights up its path. The buttons, the arrow keys and the chart's rows step.
"use strict";

/** @typedef {[string, [string, string][]][]} State Names and values under headings. */

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {HTMLElement} step */
const litBy = (step) => (step.dataset.lit ?? "").split(" ");

/** @type {(step: HTMLElement) => State} */
const stateOf = (step) => JSON.parse(step.dataset.state ?? "[]");

/** @type {{run: HTMLElement, steps: HTMLElement[], at: number} | undefined} */
let current;

/**
 * Gives a class to these parts of the visible drawings, and to no others.
 * @param {string} name
 * @param {string[]} ids
 */
function light(name, ids) {
  const wanted = new Set(ids.filter((id) => id !== ""));
  for (const part of all(".scene:not([hidden]) [data-id]")) {
    part.classList.toggle(name, wanted.has(part.dataset.id ?? ""));
  }
}

/** @param {string} selector */
function reveal(selector) {
  const [part] = all(`.scene:not([hidden]) ${selector}`);
  part?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * @param {State} state
 * @param {State} before
 */
function tables(state, before) {
  return state.flatMap(([heading, values], group) => {
    const old = new Map(before[group]?.[1]);
    const rows = values.map(([name, value]) => {
      const row = element("tr", element("th", name), element("td", value));
      row.classList.toggle("changed", old.has(name) && old.get(name) !== value);
      return row;
    });
    return rows.length > 0 ? [element("table", element("caption", heading), ...rows)] : [];
  });
}

/** @param {number} wanted */
function goTo(wanted) {
  if (!current) return;
  const { run, steps } = current;
  const at = (current.at = Math.max(0, Math.min(wanted, steps.length - 1)));
  steps.forEach((step, index) => (step.ariaCurrent = index === at ? "step" : null));
  light("now", litBy(steps[at]));
  const number = (/** @type {number} */ index) => steps[index].children[0].textContent;
  all("output", run)[0].textContent = `step ${number(at)} of ${number(steps.length - 1)}`;
  const before = at > 0 ? stateOf(steps[at - 1]) : [];
  all(".state", run)[0].replaceChildren(...tables(stateOf(steps[at]), before));
  steps[at].children[0].scrollIntoView({ block: "nearest" });
  reveal(".edge.now");
}

/** @param {HTMLElement} item */
function choose(item) {
  for (const other of all(".item")) other.ariaPressed = String(other === item);
  all(".scene").forEach((scene, index) => (scene.hidden = String(index) !== item.dataset.scene));
  for (const run of all(".run")) run.hidden = run.id !== item.getAttribute("aria-controls");
  const [run] = all(".run:not([hidden])");
  current = run && { run, steps: all(".chart tbody tr", run), at: 0 };
  light("path", current?.steps.flatMap(litBy) ?? []);
  light("culprit", [item.dataset.culprit ?? ""]);
  light("now", []);
  goTo(Infinity);
  reveal(".culprit");
}

for (const item of all(".item")) item.addEventListener("click", () => choose(item));
for (const button of all("[data-move]")) {
  button.addEventListener("click", () => goTo((current?.at ?? 0) + Number(button.dataset.move)));
}
for (const step of all(".chart tbody tr")) {
  step.addEventListener("click", () => goTo(current?.steps.indexOf(step) ?? 0));
}
for (const node of all(".node.bad, .node.warning")) {
  node.addEventListener("click", () => {
    all(".item").find((item) => item.dataset.culprit === node.dataset.id)?.click();
  });
}
document.addEventListener("keydown", (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move || !current || event.altKey || event.metaKey) return;
  event.preventDefault();
  goTo(current.at + move);
});

const first = all(".item[aria-controls]:has(.bad)")[0] ?? all(".item[aria-controls]")[0];
first?.click();
first?.scrollIntoView({ block: "nearest" });
