// The pane of drawings. Only the first few are made, and those that move come to the front.
import { all, copyOf, element, isInView, number, one, reveal } from "./dom.js";
import { addFigureZoom } from "./zoom.js";

/** @typedef {{title: string, figure: number | null}} Drawing Processes of one template share a figure. */

/**
 * @typedef {object} Lighting What to show in one drawing.
 * @property {string} place Where its process is.
 * @property {Map<string, string[]>} classes The CSS classes of parts, by their ids.
 */

/** How many drawings are made at a time. */
const PAGE_OF_DRAWINGS = 12;

export class Drawings {
  #pane = one(".drawings");
  #more = one(".more-drawings");
  #figures = all("template.figure");
  /** @type {Drawing[]} */
  #scene = [];
  /** @type {number[]} The drawings that the reader can scroll through. */
  #order = [];
  #shown = PAGE_OF_DRAWINGS;
  /** @type {Map<number, HTMLElement>} */
  #cards = new Map();
  #lighting;

  /**
   * @param {(drawing: number) => Lighting} lighting
   * @param {(drawing: number, part: string) => void} choose Is called when the reader clicks on a part.
   */
  constructor(lighting, choose) {
    this.#lighting = lighting;
    const extend = () => this.#arrange(this.#order, this.#shown + PAGE_OF_DRAWINGS);
    this.#more.addEventListener("click", extend);
    new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && extend(), { root: this.#pane }).observe(this.#more);
    this.#pane.addEventListener("click", ({ target }) => {
      const part = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest("[data-id]"));
      if (part) choose(Number(part.closest("figure")?.dataset.drawing), part.dataset.id ?? "");
    });
  }

  /**
   * @param {Drawing[]} scene
   * @param {number[]} order
   */
  show(scene, order) {
    if (scene !== this.#scene) this.#arrange([], 0);
    this.#scene = scene;
    this.#arrange(order, PAGE_OF_DRAWINGS);
    this.#pane.scrollTop = 0;
  }

  /**
   * Lights the drawings anew, and brings some of them into view, with their parts that a selector fits.
   * @param {number[]} drawings
   * @param {number[]} next Those to put after them, if they have to come to the front.
   * @param {string} selector
   */
  follow(drawings, next, selector) {
    this.#light();
    const listed = new Set(this.#order);
    const wanted = new Set(drawings.filter((drawing) => listed.has(drawing)));
    /** @param {number} drawing */
    const focusOf = (drawing) => {
      const card = this.#cards.get(drawing);
      return card && ([...card.querySelectorAll(selector)].at(-1) ?? card);
    };
    const isSeen = (/** @type {Element | undefined} */ part) => part !== undefined && isInView(part, this.#pane);
    const leading = [...wanted].slice(0, PAGE_OF_DRAWINGS);
    if (!leading.map(focusOf).every(isSeen)) {
      const order = new Set([...wanted, ...next.filter((drawing) => listed.has(drawing)), ...this.#order]);
      this.#arrange([...order], PAGE_OF_DRAWINGS);
      this.#pane.scrollTop = 0;
    }
    leading.map(focusOf).forEach((part, rank) => {
      const canvas = part?.closest(".canvas");
      if (!part || !(canvas instanceof HTMLElement)) return;
      reveal(part, canvas);
      if (rank === 0) reveal(part, this.#pane);
    });
  }

  /**
   * @param {number[]} order
   * @param {number} shown
   */
  #arrange(order, shown) {
    [this.#order, this.#shown] = [order, shown];
    const before = this.#cards;
    this.#cards = new Map(order.slice(0, shown).map((drawing) => [drawing, before.get(drawing) ?? this.#card(drawing)]));
    const focused = document.activeElement;
    one(".cards").replaceChildren(...this.#cards.values());
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
      (focused.isConnected ? focused : this.#pane).focus({ preventScroll: true });
    }
    this.#more.hidden = order.length <= shown;
    this.#more.textContent = `${number(order.length - shown)} more`;
    this.#light();
  }

  /** @param {number} drawing */
  #card(drawing) {
    const { title, figure } = this.#scene[drawing];
    const card = copyOf(one("template.card"));
    card.dataset.drawing = `${drawing}`;
    one(".title", card).textContent = title;
    if (figure === null) {
      one(".canvas", card).replaceWith(element("p", "quiet", "Too large to lay out."));
      return card;
    }
    const svg = copyOf(this.#figures[figure]);
    svg.ariaLabel = title;
    one(".canvas", card).append(svg);
    const room = () => ({ width: this.#pane.clientWidth - 44, height: this.#pane.clientHeight - 64 });
    addFigureZoom(card, room, Math.min(this.#scene.length, 2));
    return card;
  }

  #light() {
    for (const [drawing, card] of this.#cards) {
      const { place, classes } = this.#lighting(drawing);
      one(".at", card).textContent = place;
      for (const part of all("[data-id]", card)) {
        part.dataset.own ??= part.getAttribute("class") ?? "";
        const wanted = [part.dataset.own, ...(classes.get(part.dataset.id ?? "") ?? [])].join(" ");
        if (part.getAttribute("class") !== wanted) part.setAttribute("class", wanted);
      }
    }
  }
}
