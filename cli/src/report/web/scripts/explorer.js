// The results, the drawings and a run, side by side. Choosing a result lights up its run.
import { Chart } from "./chart.js";
import { all, clamp, field, number, one, withCode } from "./dom.js";
import { Drawings } from "./drawings.js";
import { Jumps } from "./jumps.js";
import { matching } from "./names.js";
import { Run } from "./run.js";
import { StatePane } from "./state.js";

/** @import { Drawing, Lighting } from "./drawings.js" */

/** @typedef {{drawing: number, part: string, class: string}} Mark A CSS class for a part of a drawing. */

/** @type {(item: HTMLElement) => Mark[]} */
const marksOf = (item) => JSON.parse(item.dataset.marks ?? "[]");

/** The drawings of what moves within this many steps stand next to those that move now. */
const NEAR = 8;

export class Explorer {
  #items = all(".item");
  #scenes = all("template.scene");
  #drawings = new Drawings((drawing) => this.#lighting(drawing), (drawing, part) => this.#chooseAt(drawing, part));
  #chart = new Chart((step) => this.#goTo(step));
  #jumps = new Jumps((step) => this.#goTo(step));
  #state = new StatePane((name) => this.#jumps.watch(name));
  /** @type {HTMLElement | undefined} */
  #item;
  #sceneIndex = -1;
  /** @type {Drawing[]} */
  #scene = [];
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Run | undefined} */
  #run;
  #step = 0;
  /** @type {Map<number | null, number>} The lifeline of each drawing that has one. */
  #lifelines = new Map();
  /** @type {number[]} The lifelines that the reader has asked for by name. */
  #found = [];

  constructor() {
    for (const item of this.#items) item.addEventListener("click", () => this.choose(item));
    for (const button of all("[data-result]")) {
      const next = () => this.#items.findIndex((item) => item === this.#item) + Number(button.dataset.result);
      button.addEventListener("click", () => this.choose(this.#items[clamp(next(), 0, this.#items.length - 1)]));
    }
    field("find").addEventListener("input", () => {
      this.#find();
      this.#goTo(this.#step);
    });
  }

  /** Chooses the result that a reader most likely wants, unless one has been chosen. */
  start() {
    if (this.#sceneIndex >= 0) return;
    const selectors = [".item[data-first]", ".item[data-run]:has(.bad)", ".item[data-run]", ".item[data-marks]"];
    this.choose(selectors.flatMap((selector) => all(selector))[0]);
  }

  /** @param {HTMLElement | undefined} item */
  choose(item) {
    this.#select(item, item ? marksOf(item) : []);
    if (item) item.scrollIntoView({ block: "nearest" });
    this.#goTo(Infinity);
    this.#showCulprits();
  }

  /**
   * Shows one node of the first scene.
   * @param {number} drawing
   * @param {string} part
   */
  pointAt(drawing, part) {
    field("find").value = "";
    this.#select(undefined, [{ drawing, part, class: "culprit" }]);
    this.#showCulprits();
  }

  /**
   * @param {HTMLElement | undefined} item
   * @param {Mark[]} marks
   */
  #select(item, marks) {
    for (const other of this.#items) other.ariaPressed = `${other === item}`;
    const [sceneIndex, json] = [Number(item?.dataset.scene ?? 0), item?.dataset.run];
    if (sceneIndex !== this.#sceneIndex) this.#scene = JSON.parse(this.#scenes[sceneIndex]?.dataset.drawings ?? "[]");
    [this.#item, this.#sceneIndex, this.#marks] = [item, sceneIndex, marks];
    this.#run = json ? new Run(JSON.parse(json)) : undefined;
    this.#step = (this.#run?.length ?? 1) - 1;
    this.#lifelines = new Map(this.#run?.data.lifelines.map((lifeline, index) => [lifeline.drawing, index]));
    one(".scene-name").textContent = this.#scenes[sceneIndex]?.dataset.name ?? "";
    one(".run").hidden = !this.#run;
    one(".run h2").textContent = this.#run?.data.title ?? "";
    one(".ending").replaceChildren(...withCode(this.#run?.data.ending.trim() ?? ""));
    this.#find();
  }

  /** Keeps the drawings that the reader names, and gives their lifelines columns. */
  #find() {
    const [text, titles] = [field("find").value.trim(), this.#scene.map((drawing) => drawing.title)];
    const drawings = text === "" ? [...titles.keys()] : matching(titles, text);
    this.#found = matching(this.#run?.data.lifelines.map((lifeline) => lifeline.name) ?? [], text);
    one(".finder output").textContent = `${text === "" ? "" : `${number(drawings.length)} of `}${number(titles.length)}`;
    this.#drawings.show(this.#scene, drawings);
  }

  #showCulprits() {
    const culprits = this.#marks.filter((mark) => mark.class.includes("culprit"));
    if (culprits.length > 0) this.#drawings.follow(culprits.map((mark) => mark.drawing), [], ".culprit");
  }

  /** @param {number} wanted */
  #goTo(wanted) {
    const run = this.#run;
    if (!run) return;
    const step = clamp(wanted, 0, run.length - 1);
    this.#step = step;
    this.#jumps.show(run, step);
    this.#state.show(run, step);
    this.#chart.show(run, step, this.#found);
    const drawingsOf = (/** @type {number[]} */ lifelines) => lifelines.flatMap((it) => run.data.lifelines[it].drawing ?? []);
    const near = drawingsOf(run.moversNear(step, Math.max(step - NEAR, 0), Math.min(step + NEAR, run.length - 1)));
    const movers = drawingsOf([...run.moves(step).keys()]);
    this.#drawings.follow(movers.length > 0 ? movers : near.slice(0, 1), near, ".node.now");
  }

  /**
   * @param {number} drawing
   * @param {string} part
   */
  #chooseAt(drawing, part) {
    const isHere = (/** @type {Mark} */ mark) => mark.drawing === drawing && mark.part === part && mark.class.includes("culprit");
    const item = this.#items.find((it) => Number(it.dataset.scene) === this.#sceneIndex && marksOf(it).some(isHere));
    if (item) this.choose(item);
  }

  /**
   * @param {number} drawing
   * @returns {Lighting}
   */
  #lighting(drawing) {
    /** @type {Lighting["classes"]} */
    const classes = new Map();
    /** @type {(parts: string[], name: string) => void} */
    const add = (parts, name) => new Set(parts).forEach((part) => classes.set(part, [...(classes.get(part) ?? []), name]));
    for (const mark of this.#marks) if (mark.drawing === drawing) add([mark.part], mark.class);
    const [run, lifeline] = [this.#run, this.#lifelines.get(drawing)];
    if (!run || lifeline === undefined) return { place: "", classes };
    const [last, isMoving] = [run.lastMove(lifeline, this.#step), run.moves(this.#step).has(lifeline)];
    add(run.path(lifeline), "path");
    if (last) add(isMoving ? [...last.taken, ...last.held] : last.held, "now");
    return { place: last?.place ?? "", classes };
  }
}
