// A pane that scrolls through any number of rows of one height, and makes only those in view.
import { clamp, element } from "./dom.js";

/** Browsers cannot scroll much further than this many pixels, so longer lists scroll faster. */
const TALLEST = 8e6;

export class Rows {
  #pane;
  #draw;
  #sheet = element("div", "sheet");
  #spacer = element("div", "spacer");
  #count = 0;
  #rowHeight = 1;
  /** The pixels of rows above the view. */
  #offset = 0;
  /** The scroll position that stands for that offset. */
  #scrolled = 0;

  /**
   * @param {HTMLElement} pane
   * @param {(first: number, end: number) => HTMLElement[]} draw Makes the rows in view.
   */
  constructor(pane, draw) {
    this.#pane = pane;
    this.#draw = draw;
    this.#spacer.append(element("div", "window", this.#sheet));
    pane.append(this.#spacer);
    pane.addEventListener("scroll", () => {
      if (pane.scrollTop === this.#scrolled) return;
      this.#scrolled = pane.scrollTop;
      this.#offset = this.#scrolled * this.#speed();
      this.#redraw();
    });
  }

  /**
   * Draws the rows anew, and scrolls as little as brings one of them into view, with its neighbours.
   * @param {number} count
   * @param {number} rowHeight
   * @param {number} [wanted]
   */
  show(count, rowHeight, wanted) {
    [this.#count, this.#rowHeight] = [count, rowHeight];
    this.#spacer.style.height = `${Math.min(count * rowHeight, TALLEST)}px`;
    const height = this.#pane.clientHeight;
    this.#pane.style.setProperty("--view", `${Math.min(height, count * rowHeight)}px`);
    this.#pane.style.setProperty("--row-height", `${rowHeight}px`);
    if (wanted !== undefined) {
      const [top, margin] = [wanted * rowHeight, clamp((height - rowHeight) / 2, 0, 2 * rowHeight)];
      this.#offset = clamp(this.#offset, top + rowHeight + margin - height, top - margin);
    }
    this.#offset = clamp(this.#offset, 0, count * rowHeight - height);
    this.#pane.scrollTop = this.#offset / this.#speed();
    this.#scrolled = this.#pane.scrollTop;
    this.#redraw();
  }

  /** The pixels of rows that pass for each pixel that is scrolled. */
  #speed() {
    const [whole, height] = [this.#count * this.#rowHeight, this.#pane.clientHeight];
    return whole > TALLEST ? (whole - height) / (TALLEST - height) : 1;
  }

  #redraw() {
    const first = Math.floor(this.#offset / this.#rowHeight);
    const end = Math.ceil((this.#offset + this.#pane.clientHeight) / this.#rowHeight);
    this.#sheet.style.translate = `0 ${first * this.#rowHeight - this.#offset}px`;
    this.#sheet.replaceChildren(...this.#draw(first, Math.min(end, this.#count)));
  }
}
