// The sequence chart. It has columns for the lifelines that move in the rows in view, as far as
// they fit, and a last column tells what the others do.
import { clamp, element, label, number, one } from "./dom.js";
import { Rows } from "./rows.js";
import { addZoom } from "./zoom.js";

/** @import { Move, Run } from "./run.js" */

/** The size of the chart's text in pixels, before any zoom. */
const CHART_FONT = 12;

/** The least width of a column, and the heights of rows with events and without, in ems. */
const [COLUMN_EMS, TALL_ROW_EMS, SHORT_ROW_EMS] = [7, 3.2, 2.1];

/**
 * The CSS classes for the pieces of a step's arrows that pass a column.
 * @param {number} column
 * @param {number[]} ends The sender's column, and then those of the receivers.
 */
function arrowClasses(column, [sender, ...receivers]) {
  const [first, last] = [Math.min(sender, ...receivers), Math.max(sender, ...receivers)];
  if (column < first || column > last) return "";
  const head = column > sender ? "from-left" : "from-right";
  return [column > first && "left", column < last && "right", receivers.includes(column) && head].filter(Boolean).join(" ");
}

export class Chart {
  #frame = one(".chart");
  #rows = new Rows(one(".steps"), (first, end) => this.#draw(first, end));
  /** @type {Run | undefined} */
  #run;
  #step = 0;
  #scale = 1;
  /** @type {number[]} The lifelines that the reader has asked for by name. */
  #found = [];
  #rowEms = TALL_ROW_EMS;
  #choose;

  /** @param {(step: number) => void} choose Is called when the reader clicks on a row. */
  constructor(choose) {
    this.#choose = choose;
    const fit = () => this.#frame.clientWidth / CHART_FONT / (this.#marginEms() + COLUMN_EMS * this.#lifelines().length);
    addZoom(this.#frame, (factor) => this.#resize(this.#scale * factor), () => this.#resize(Math.min(fit() * 0.95, 1)));
    new ResizeObserver(() => this.#refresh()).observe(one(".steps"));
  }

  /**
   * @param {Run} run
   * @param {number} step
   * @param {number[]} found
   */
  show(run, step, found) {
    if (run !== this.#run) {
      const hasEvents = run.data.moves.some((move) => move.event !== "");
      this.#rowEms = hasEvents ? TALL_ROW_EMS : SHORT_ROW_EMS;
    }
    [this.#run, this.#step, this.#found] = [run, step, found];
    this.#refresh();
  }

  /** @param {number} scale */
  #resize(scale) {
    this.#scale = clamp(scale, 0.5, 2);
    this.#refresh();
  }

  #refresh() {
    const font = CHART_FONT * this.#scale;
    this.#frame.style.setProperty("--font", `${font}px`);
    this.#rows.show(this.#run?.length ?? 0, Math.round(font * this.#rowEms), this.#step);
  }

  #lifelines() {
    return this.#run?.data.lifelines ?? [];
  }

  /** The widths of the columns for the step's number and its time. */
  #margins() {
    const run = this.#run;
    const texts = run ? [number(run.length), run.time(run.length - 1)] : [];
    return texts.map((text) => (text === "" ? 0 : clamp(text.length * 0.6 + 1.2, 3.4, 9)));
  }

  #marginEms() {
    return this.#margins().reduce((sum, ems) => sum + ems, 0);
  }

  /**
   * The lifelines that get a column, in the order of the model, and whether others move in view.
   * @param {Run} run
   * @param {number} first
   * @param {number} end
   */
  #columns(run, first, end) {
    const ems = one(".steps").clientWidth / (CHART_FONT * this.#scale) - this.#marginEms();
    const room = Math.max(3, Math.floor(ems / COLUMN_EMS));
    const movers = run.moversNear(clamp(this.#step, first, end - 1), first, end - 1);
    const wanted = new Set([...this.#found.slice(0, room - 2), ...movers]);
    const hasOthers = wanted.size > room;
    const ranked = new Set([...wanted, ...this.#found, ...this.#lifelines().slice(0, room).keys()]);
    return { columns: [...ranked].slice(0, room - Number(hasOthers)).toSorted((a, b) => a - b), hasOthers };
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #draw(first, end) {
    const run = this.#run;
    if (!run || first >= end) return [];
    const { columns, hasOthers } = this.#columns(run, first, end);
    const margins = this.#margins().map((ems) => `${ems}em`);
    const widths = [...margins, `repeat(${columns.length}, minmax(0, 1fr))`, hasOthers ? "minmax(0, 1.4fr)" : ""];
    this.#frame.style.setProperty("--columns", widths.join(" "));
    one(".heads").replaceChildren(
      element("span", "number", "Step"),
      element("span", "time", run.isTimed ? "Time" : ""),
      ...columns.map((lifeline) => label("lifeline", run.data.lifelines[lifeline].name)),
      ...(hasOthers ? [element("span", "others", "Others")] : []),
    );
    return Array.from({ length: end - first }, (_, index) => this.#row(run, first + index, columns, hasOthers));
  }

  /**
   * @param {Run} run
   * @param {number} step
   * @param {number[]} columns
   * @param {boolean} hasOthers
   */
  #row(run, step, columns, hasOthers) {
    const [moves, delay] = [run.moves(step), run.delay(step)];
    const cellMoves = columns.map((it) => (run.isStart(step) ? run.lastMove(it, step) : moves.get(it)));
    const others = [...moves].filter(([lifeline]) => !columns.includes(lifeline));
    if (hasOthers) cellMoves.push(this.#summary(others, others.length === moves.size));
    const columnOf = (/** @type {number} */ lifeline) => (columns.includes(lifeline) ? columns.indexOf(lifeline) : columns.length);
    const ends = [...new Set([...moves.keys()].map(columnOf))];
    const cells = cellMoves.map((move, column) => {
      const arrow = ends.length > 1 ? arrowClasses(column, ends) : "";
      return element(
        "div",
        column < columns.length ? "cell" : "cell others",
        element("div", `event ${arrow}`, label("", move?.event ?? "")),
        element("div", "place", label("", move?.place ?? "")),
      );
    });
    const row = element(
      "div",
      step === run.data.loop_start ? "step loop" : "step",
      element("div", "number", number(step + run.firstNumber)),
      element("div", "time", label("delay", delay && `+${delay}`), label("now", run.time(step))),
      ...cells,
    );
    row.ariaCurrent = step === this.#step ? "step" : null;
    row.addEventListener("click", () => this.#choose(step));
    return row;
  }

  /**
   * The moves of lifelines without a column, as one.
   * @param {[number, Move][]} moves
   * @param {boolean} isWhole Whether they are all the moves of their step.
   * @returns {Move | undefined}
   */
  #summary(moves, isWhole) {
    if (moves.length === 0) return undefined;
    /** @param {[number, Move][]} some */
    const words = ([[lifeline, { place }], ...rest]) =>
      this.#lifelines()[lifeline].name + (rest.length > 0 ? ` and ${number(rest.length)} more` : place && `: ${place}`);
    if (isWhole && moves.length > 1) return { ...moves[0][1], place: words(moves.slice(0, 1)), event: `→ ${words(moves.slice(1))}` };
    return { ...moves[0][1], place: words(moves) };
  }
}
