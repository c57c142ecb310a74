// A run, and its state at any step. `run.rs` writes only what each step changes.
import { isBefore, minus, parseTime, plus, timeText } from "./time.js";

/** @import { Time } from "./time.js" */

/**
 * @typedef {object} Move What one lifeline does in a step.
 * @property {string} place Where it is afterwards. Empty if it stays where it is.
 * @property {string} event What it sends or does.
 * @property {string[]} taken The edges of its drawing that it takes.
 * @property {string[]} held The nodes of its drawing that it occupies afterwards.
 */

/**
 * @typedef {object} RunData
 * @property {string} title
 * @property {string} ending
 * @property {boolean} has_start Whether the first step is the initial state, with the number 0.
 * @property {number | null} loop_start
 * @property {{name: string, drawing: number | null}[]} lifelines
 * @property {{name: string, kind: string}[]} entries The parts of a state.
 * @property {string[]} values
 * @property {Move[]} moves
 * @property {[time: string, moves: number[], changes: number[]][]} steps Each list is of pairs: a
 *   lifeline and a move, or an entry and a value.
 */

/**
 * How many of the indices below `count` pass a test, which none passes after one that fails.
 * @param {number} count
 * @param {(index: number) => boolean} passes
 */
function partitionPoint(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The steps that concern one lifeline or one entry, each with its move or its value. */
class Log {
  /** @type {number[]} */
  steps = [];
  /** @type {number[]} */
  items = [];

  /**
   * The position of the last record up to a step, or -1.
   * @param {number} step
   */
  upTo(step) {
    return partitionPoint(this.steps.length, (index) => this.steps[index] <= step) - 1;
  }
}

/**
 * A log for each owner in the lists of pairs that the steps have in one column.
 * @param {number} owners
 * @param {RunData["steps"]} steps
 * @param {1 | 2} column
 */
function logs(owners, steps, column) {
  const made = Array.from({ length: owners }, () => new Log());
  steps.forEach((step, index) => {
    const pairs = step[column];
    for (let at = 0; at < pairs.length; at += 2) {
      made[pairs[at]].steps.push(index);
      made[pairs[at]].items.push(pairs[at + 1]);
    }
  });
  return made;
}

/** @param {string} text */
const exact = (text) => parseTime(text) ?? /** @type {Time} */ ([0n, 1n]);

/** Steps are given by their indices, which are not always their numbers. */
export class Run {
  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.length = data.steps.length;
    this.firstNumber = data.has_start ? 0 : 1;
    this.isTimed = data.steps[0][0] !== "";
    this.moveLogs = logs(data.lifelines.length, data.steps, 1);
    this.valueLogs = logs(data.entries.length, data.steps, 2);
  }

  /** @param {number} step */
  isStart(step) {
    return step + this.firstNumber === 0;
  }

  /** @param {number} step */
  time(step) {
    return this.data.steps[step][0];
  }

  /**
   * The wait before a step. Empty if there is none.
   * @param {number} step
   */
  delay(step) {
    const before = step > 0 ? this.time(step - 1) : "0";
    return !this.isTimed || before === this.time(step) ? "" : timeText(minus(exact(this.time(step)), exact(before)));
  }

  /**
   * The first step at or after a time, or else the last.
   * @param {Time} time
   */
  stepAt(time) {
    return partitionPoint(this.length - 1, (step) => isBefore(exact(this.time(step)), time));
  }

  /**
   * The moves of a step by their lifelines, the sender's first. At the start nothing moves.
   * @param {number} step
   */
  moves(step) {
    const pairs = this.isStart(step) ? [] : this.data.steps[step][1];
    /** @type {Map<number, Move>} */
    const moves = new Map();
    for (let at = 0; at < pairs.length; at += 2) moves.set(pairs[at], this.data.moves[pairs[at + 1]]);
    return moves;
  }

  /**
   * The last move of a lifeline up to a step, if it has made one.
   * @param {number} lifeline
   * @param {number} step
   * @returns {Move | undefined}
   */
  lastMove(lifeline, step) {
    const log = this.moveLogs[lifeline];
    return this.data.moves[log.items[log.upTo(step)]];
  }

  /**
   * Every edge and node on a lifeline's way.
   * @param {number} lifeline
   */
  path(lifeline) {
    const moves = [...new Set(this.moveLogs[lifeline].items)].map((move) => this.data.moves[move]);
    return moves.flatMap((move) => [...move.taken, ...move.held]);
  }

  /**
   * The lifelines that move in a range of steps, first those that do so nearest to one step.
   * @param {number} step
   * @param {number} first
   * @param {number} last
   */
  moversNear(step, first, last) {
    /** @type {Set<number>} */
    const movers = new Set();
    for (let distance = 0; distance <= last - first; distance++) {
      for (const near of [step - distance, step + distance]) {
        if (near >= first && near <= last) for (const lifeline of this.moves(near).keys()) movers.add(lifeline);
      }
    }
    return [...movers];
  }

  /**
   * The entries that a step changes. A clock changes only if it is set or stopped.
   * @param {number} step
   */
  changed(step) {
    return new Set(this.isStart(step) ? [] : this.data.steps[step][2].filter((_, at) => at % 2 === 0));
  }

  /**
   * An entry's value after a step. Empty if it has none yet.
   * @param {number} entry
   * @param {number} step
   */
  value(entry, step) {
    const log = this.valueLogs[entry];
    const at = log.upTo(step);
    if (at < 0) return "";
    const value = this.data.values[log.items[at]];
    if (this.data.entries[entry].kind !== "clock" || value === "") return value;
    return timeText(plus(exact(value), minus(exact(this.time(step)), exact(this.time(log.steps[at])))));
  }

  /**
   * The nearest step after another, or before it, that changes one of some entries.
   * @param {number[]} entries
   * @param {number} step
   * @param {1 | -1} direction
   */
  nearestChange(entries, step, direction) {
    const steps = entries.map((entry) => {
      const log = this.valueLogs[entry];
      return log.steps[direction > 0 ? log.upTo(step) + 1 : log.upTo(step - 1)];
    });
    const changes = steps.filter((it) => it !== undefined && !this.isStart(it));
    return changes.toSorted((a, b) => direction * (a - b)).at(0);
  }
}
