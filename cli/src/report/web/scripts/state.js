// The state pane: every location, variable and clock, first those that the step changes.
import { element, field, label, number, one } from "./dom.js";
import { matching } from "./names.js";
import { Rows } from "./rows.js";

/** @import { Run } from "./run.js" */

/** The least width of an entry, and its height, in pixels. */
const [ENTRY_WIDTH, ENTRY_HEIGHT] = [185, 20];

export class StatePane {
  #pane = one(".entries");
  #filter = field("filter");
  #rows = new Rows(this.#pane, (first, end) => this.#draw(first, end));
  /** @type {Run | undefined} */
  #run;
  #step = 0;
  /** @type {number[]} The entries that pass the filter. */
  #kept = [];
  /** @type {number[]} The same, in the order shown. */
  #order = [];
  /** @type {Set<number>} */
  #changed = new Set();
  #abreast = 1;
  #choose;

  /** @param {(name: string) => void} choose Is called when the reader clicks on an entry. */
  constructor(choose) {
    this.#choose = choose;
    this.#filter.addEventListener("input", () => {
      this.#applyFilter();
      this.#refresh(0);
    });
    new ResizeObserver(() => this.#refresh()).observe(one(".state"));
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  show(run, step) {
    const isNew = run !== this.#run;
    [this.#run, this.#step, this.#changed] = [run, step, run.changed(step)];
    one(".state").hidden = run.data.entries.length === 0;
    if (isNew) this.#applyFilter();
    this.#refresh(isNew ? 0 : undefined);
  }

  #applyFilter() {
    const names = this.#run?.data.entries.map((entry) => entry.name) ?? [];
    const isBlank = this.#filter.value.trim() === "";
    this.#kept = isBlank ? [...names.keys()] : matching(names, this.#filter.value);
    one(".state output").textContent = `${isBlank ? "" : `${number(this.#kept.length)} of `}${number(names.length)}`;
  }

  /** @param {number} [row] The row to scroll to. */
  #refresh(row) {
    const isChanged = (/** @type {number} */ entry) => this.#changed.has(entry);
    this.#order = [...this.#kept.filter(isChanged), ...this.#kept.filter((entry) => !isChanged(entry))];
    this.#abreast = Math.max(1, Math.floor(this.#pane.offsetWidth / ENTRY_WIDTH));
    this.#pane.style.setProperty("--abreast", `${this.#abreast}`);
    this.#rows.show(Math.ceil(this.#order.length / this.#abreast), ENTRY_HEIGHT, row);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #draw(first, end) {
    const run = this.#run;
    if (!run) return [];
    return this.#order.slice(first * this.#abreast, end * this.#abreast).map((entry) => {
      const { name, kind } = run.data.entries[entry];
      const classes = `entry ${kind}${this.#changed.has(entry) ? " changed" : ""}`;
      const made = element("div", classes, label("name", name), label("value", run.value(entry, this.#step) || "–"));
      made.addEventListener("click", () => this.#choose(name));
      return made;
    });
  }
}
