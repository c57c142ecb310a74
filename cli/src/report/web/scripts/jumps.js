// The buttons and fields that lead to another step: by its number, its time, or what it changes.
import { all, element, field, number, one } from "./dom.js";
import { matching } from "./names.js";
import { parseTime } from "./time.js";

/** @import { Run } from "./run.js" */

/** How many names the field for a change suggests. */
const SUGGESTED = 30;

export class Jumps {
  /** @type {Run | undefined} */
  #run;
  #step = 0;
  #goTo;

  /** @param {(step: number) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
    for (const button of all("[data-move]")) {
      button.addEventListener("click", () => goTo(this.#step + Number(button.dataset.move)));
    }
    one(".previous-change").addEventListener("click", () => this.#try((run) => this.#change(run, -1)));
    this.#onSubmit("change", (run) => this.#change(run, 1));
    this.#onSubmit("step", (run, text) => {
      const digits = text.replaceAll(/[\s,]/g, "");
      return /^\d+$/.test(digits) ? Number(digits) - run.firstNumber : "Give the number of a step.";
    });
    this.#onSubmit("time", (run, text) => {
      const time = parseTime(text);
      return time ? run.stepAt(time) : "Give a time such as 40, 81/2 or 40.5.";
    });
    for (const type of ["input", "focus"]) field("change").addEventListener(type, () => this.#suggest());
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  show(run, step) {
    [this.#run, this.#step] = [run, step];
    field("step").value = `${step + run.firstNumber}`;
    field("time").value = run.time(step);
    one(".last-step").textContent = `of ${number(run.length - 1 + run.firstNumber)}`;
    one("form.time").hidden = !run.isTimed;
    one("form.change").hidden = run.data.entries.length === 0;
    one(".notice").textContent = "";
  }

  /**
   * Chooses the entry whose changes to jump to.
   * @param {string} name
   */
  watch(name) {
    field("change").value = name;
  }

  /**
   * @param {string} name
   * @param {(run: Run, text: string) => number | string} find
   */
  #onSubmit(name, find) {
    one(`form.${name}`).addEventListener("submit", (event) => {
      event.preventDefault();
      // The keys step on from where a number or a time has led.
      if (this.#try((run) => find(run, field(name).value)) && name !== "change") one(".steps").focus();
    });
  }

  /** @param {(run: Run) => number | string} find Gives a step, or says why there is none. */
  #try(find) {
    const found = this.#run ? find(this.#run) : "";
    if (typeof found === "number") this.#goTo(found);
    else one(".notice").textContent = found;
    return typeof found === "number";
  }

  #names() {
    return this.#run?.data.entries.map((entry) => entry.name) ?? [];
  }

  /**
   * @param {Run} run
   * @param {1 | -1} direction
   */
  #change(run, direction) {
    const text = field("change").value.trim();
    const entries = matching(this.#names(), text);
    if (entries.length === 0) return text === "" ? "Name a variable, a clock or a process." : `Nothing is named ${text}.`;
    return run.nearestChange(entries, this.#step, direction) ?? `No ${direction > 0 ? "later" : "earlier"} step changes ${text}.`;
  }

  #suggest() {
    const text = field("change").value.toLowerCase();
    const names = this.#names().filter((name) => name.toLowerCase().includes(text));
    one("#names").replaceChildren(...names.slice(0, SUGGESTED).map((name) => element("option", "", name)));
  }
}
