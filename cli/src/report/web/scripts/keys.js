// The keyboard. A key presses the button, or enters the field, that names it in `data-key`.
import { all } from "./dom.js";

/** How many pixels Shift with an arrow key moves a drawing. */
const PAN = 60;

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (target instanceof HTMLInputElement) {
    if (event.key === "Escape") {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const pan = event.shiftKey && { ArrowLeft: -PAN, ArrowRight: PAN }[event.key];
  const key = (target.matches(".steps") && { ArrowUp: "ArrowLeft", ArrowDown: "ArrowRight" }[event.key]) || event.key;
  /** @type {(within: ParentNode | null) => HTMLElement | undefined} */
  const controlIn = (within) =>
    within ? all("[data-key]", within).find((it) => it.dataset.key?.split(" ").includes(key) && it.checkVisibility()) : undefined;
  const control = controlIn(target.closest(".zoomable")) ?? controlIn(document);
  if (pan) target.closest("figure")?.querySelector(".canvas")?.scrollBy(pan, 0);
  else if (control instanceof HTMLInputElement) {
    control.focus();
    control.select();
  } else if (control) control.click();
  else return;
  event.preventDefault();
}

export function listenToKeys() {
  document.addEventListener("keydown", press);
}
