// The traces of automata, held against their JSON.
import assert from "node:assert/strict";
import { expectStep, timesOf, walkThrough } from "../trace.js";

/** @import { Reader } from "../reader.js" */
/** @import { Trace } from "../trace.js" */

/** @typedef {{queries: {formula: string, trace?: Trace}[]}} Verification */

/**
 * Every step of every trace shows its time, its whole state, and what it takes in the drawings.
 * @param {Reader} reader
 * @param {Verification} json
 */
export async function everyStep(reader, { queries }) {
  assert.ok(queries.some((query) => query.trace));
  await reader.click(".item");
  for (const { formula, trace } of queries) {
    assert.equal(await reader.text(".item[aria-pressed=true] .text"), formula);
    if (trace) await walkThrough(reader, trace);
    else assert.deepEqual(await reader.texts(".run, g.now, g.path"), []);
    await reader.press("j");
  }
}

/**
 * A trace of `benches/ring.xta` with more processes and steps than are in view, by the keyboard alone.
 * @param {Reader} reader
 * @param {{queries: {trace: Trace}[]}} json
 */
export async function largeTrace(reader, { queries: [{ trace }] }) {
  const [last, times] = [trace.steps.length, timesOf(trace)];
  /** @param {number} number */
  const expectAt = async (number) => {
    await expectStep(reader, trace, number);
    const movers = trace.steps[number - 1]?.edges.map((edge) => edge.process) ?? [];
    const seen = (await reader.drawings()).filter((it) => it.isInView).map((it) => it.title);
    assert.deepEqual(movers.filter((it) => !seen.includes(it)), []);
  };
  await expectAt(last);
  assert.ok((await reader.drawings()).length < 30 && (await reader.texts(".steps .step")).length < 30);
  await reader.enter("s", "3", "Enter");
  await expectAt(3);
  await reader.press("ArrowRight", "ArrowDown", "ArrowLeft");
  await expectAt(4);
  await reader.enter("t", times[333], "Enter");
  await expectAt(333);

  const name = "visits[7]";
  const values = [trace.initial, ...trace.steps.map((it) => it.state)].map((it) => it.variables[name]);
  const changes = [...values.keys()].filter((it) => it > 0 && values[it] !== values[it - 1]);
  const next = changes.findIndex((it) => it > 333);
  await reader.enter("c", name, "Enter", "Escape");
  await expectAt(changes[next]);
  await reader.press("n", "p", "p");
  assert.equal((await reader.row()).number, `${changes[next - 1]}`);
  await reader.press("End", "n");
  assert.equal(await reader.text(".notice"), `No later step changes ${name}.`);
  await reader.enter("t", "soon", "Enter", "Escape");
  assert.match(await reader.text(".notice"), /^Give a time/);

  await reader.enter("f", "visits[5", "Escape");
  const kept = Object.entries(trace.steps[last - 1].state.variables).filter(([it]) => it.startsWith("visits[5"));
  assert.deepEqual(await reader.values(), Object.fromEntries(kept.map(([it, value]) => [it, `${value}`])));
  await reader.enter("/", "station(59), Start", "Escape");
  assert.deepEqual((await reader.drawings()).map((it) => it.title), ["Station(59)", "Start"]);
  const { cells } = await reader.row();
  assert.ok("Station(59)" in cells && "Start" in cells);

  await reader.page.$eval(".steps", (pane) => pane.scrollTo(0, 0));
  await reader.settle();
  assert.deepEqual((await reader.texts(".steps .number")).slice(0, 3), ["0", "1", "2"]);
  await reader.click(".steps .step:nth-child(3)");
  assert.equal(await reader.value("step"), "2");
}

/**
 * A drawing and the chart each zoom and fit, and every drawing can be scrolled to.
 * @param {Reader} reader
 */
export async function zoom(reader) {
  /** @param {string} selector */
  const size = (selector) => reader.page.$eval(selector, (it) => it.getBoundingClientRect().toJSON());
  const [before, pane] = [await size("figure svg"), await size(".drawings")];
  await reader.press(...Array.from({ length: 7 }, () => /** @type {const} */ ("+")));
  assert.ok((await size("figure svg")).width > 4 * before.width);
  await reader.click("figure button", "Fit");
  const fitted = await size("figure svg");
  assert.ok(fitted.top >= pane.top && fitted.bottom <= pane.bottom && fitted.right <= pane.right);
  await reader.press("-");
  assert.ok((await size("figure svg")).width < fitted.width);

  const columns = (await reader.texts(".heads .lifeline")).length;
  await reader.click(".chart button", "Fit");
  assert.ok((await reader.texts(".heads .lifeline")).length > columns);
  await reader.row();

  while ((await reader.texts(".more-drawings")).length > 0) {
    await reader.page.$eval(".drawings", (it) => it.scrollTo(0, it.scrollHeight));
    await reader.settle();
  }
  assert.equal(`${new Set((await reader.drawings()).map((it) => it.title)).size}`, await reader.text(".finder output"));
}

/**
 * A run whose rows would be taller than a browser can scroll. No model is needed for that.
 * @param {Reader} reader
 */
export async function tallChart(reader) {
  await reader.page.$eval(".item[data-run]", (item) => {
    const run = JSON.parse(item.getAttribute("data-run") ?? "");
    for (let step = run.steps.length; step <= 500_000; step++) run.steps.push([`${step * 2}`, [], []]);
    item.setAttribute("data-run", JSON.stringify(run));
  });
  await reader.click(".item[data-run]");
  assert.equal((await reader.row()).number, "500,000");
  await reader.enter("t", "777775.5", "Enter", "ArrowLeft");
  await reader.settle();
  assert.equal((await reader.row()).number, "388,887");
  await reader.page.$eval(".steps", (pane) => pane.scrollTo(0, pane.scrollHeight));
  await reader.settle();
  assert.equal((await reader.texts(".steps .number")).at(-1), "500,000");
}
