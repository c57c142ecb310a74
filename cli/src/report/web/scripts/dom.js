// Finding and making elements.

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * The first element that fits. The templates promise that there is one.
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export const one = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @param {string} name */
export const field = (name) => /** @type {HTMLInputElement} */ (one(`input[name="${name}"]`));

/**
 * A new element. Strings among its children stay text.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * A text that may be cut short where it stands, and so is also its own tooltip.
 * @param {string} className
 * @param {string} text
 */
export const label = (className, text) => Object.assign(element("span", className, text), { title: text });

/**
 * A message, with what stands between backquotes as code.
 * @param {string} text
 */
export const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? element("code", "", piece) : piece));

/** @param {HTMLElement} template */
export const copyOf = (template) =>
  /** @type {HTMLElement} */ (
    document.importNode(/** @type {HTMLTemplateElement} */ (template).content, true).firstElementChild
  );

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/**
 * Scrolls one pane, and nothing around it, until an element is in view.
 * @param {Element} target
 * @param {HTMLElement} pane
 */
export function reveal(target, pane) {
  const margin = 44;
  const [box, frame] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  /** @type {(start: number, end: number) => number} */
  const shift = (start, end) => (start < margin ? start - margin : clamp(end + margin / 2, 0, start - margin));
  pane.scrollBy(shift(box.left - frame.left, box.right - frame.right), shift(box.top - frame.top, box.bottom - frame.bottom));
}

/**
 * @param {Element} target
 * @param {HTMLElement} pane
 */
export function isInView(target, pane) {
  const [box, frame] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  return box.top >= frame.top && box.bottom <= frame.bottom;
}
