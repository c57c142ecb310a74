// A trace as JSON has it, with every state in full, and what a page must show for each step.
import assert from "node:assert/strict";

/** @import { Reader } from "./reader.js" */

/** @typedef {{locations: Record<string, string>, variables: Record<string, number>, clocks: Record<string, string>}} State */
/** @typedef {{process: string, to: string, index: number}} Edge */
/** @typedef {{initial: State, steps: {delay: string, edges: Edge[], state: State}[], loop_start?: number}} Trace */

/**
 * The sum of two times such as `3/2`, in lowest terms.
 * @param {string} first
 * @param {string} second
 */
function sum(first, second) {
  const [[a, b = 1], [c, d = 1]] = [first, second].map((time) => time.split("/").map(Number));
  let denominator = 1;
  while (((a * d + c * b) * denominator) % (b * d) !== 0) denominator++;
  const numerator = ((a * d + c * b) * denominator) / (b * d);
  return denominator === 1 ? `${numerator}` : `${numerator}/${denominator}`;
}

/** @param {Trace} trace */
export function timesOf(trace) {
  const times = ["0"];
  for (const step of trace.steps) times.push(sum(times[times.length - 1], step.delay));
  return times;
}

/**
 * @param {Reader} reader
 * @param {Trace} trace
 * @param {number} number
 */
export async function expectStep(reader, trace, number) {
  const { delay, edges, state } = trace.steps[number - 1] ?? { delay: "0", edges: [], state: trace.initial };
  const [row, before] = [await reader.row(), trace.steps[number - 2]?.state ?? trace.initial];
  assert.deepEqual([row.number, row.time, row.delay], [`${number}`, timesOf(trace)[number], delay === "0" ? "" : `+${delay}`]);
  edges.forEach(({ process, to }, index) => {
    if (process in row.cells) assert.deepEqual([row.cells[process].place, row.cells[process].receives], [to, index > 0]);
    else assert.ok(edges.length > 2 && row.cells.Others.place !== "", process);
  });

  const changed = new Set([
    ...edges.map((edge) => edge.process),
    ...Object.keys(state.variables).filter((name) => state.variables[name] !== before.variables[name]),
    ...Object.keys(state.clocks).filter((name) => state.clocks[name] !== sum(before.clocks[name], delay)),
  ]);
  const entries = [state.locations, state.variables, state.clocks].flatMap((it) => Object.entries(it));
  const expected = entries.map(([name, value]) => ({ name, value: `${value}`, isChanged: changed.has(name) }));
  assert.deepEqual(await reader.state(), expected.toSorted((a, b) => Number(b.isChanged) - Number(a.isChanged)));

  const drawings = await reader.drawings();
  assert.ok(drawings.length > 0);
  for (const { title: process, nodes, edges: lit } of drawings) {
    const taken = edges.filter((edge) => edge.process === process).map((edge) => `e${edge.index}`);
    assert.deepEqual([nodes, lit], [[`n${state.locations[process]}`], taken]);
  }
}

/**
 * Steps from the start of the chosen trace to its end.
 * @param {Reader} reader
 * @param {Trace} trace
 */
export async function walkThrough(reader, trace) {
  await reader.settle();
  await reader.press("Home");
  for (let number = 0; number <= trace.steps.length; number++) {
    await expectStep(reader, trace, number);
    assert.equal((await reader.texts(".steps .loop[aria-current]")).length > 0, trace.loop_start === number - 1);
    await reader.press("ArrowRight");
  }
}
