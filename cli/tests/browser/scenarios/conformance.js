// The page of `tazo conform`, held against its JSON.
import assert from "node:assert/strict";

/** @import { Reader } from "../reader.js" */

/** @typedef {{verdict: string, reason: string, trace: {steps: {time: string, kind: string, signal?: string}[]}}} Outcome */

/**
 * The chart has the signals of the JSON, with the steps of the specification between them.
 * @param {Reader} reader
 * @param {Outcome} json
 */
async function expectSignals(reader, json) {
  await reader.press("Home");
  const [seen, length] = [/** @type {string[][]} */ ([]), Number((await reader.text(".last-step")).slice(3))];
  for (let step = 1; step <= length; step++) {
    await reader.press("ArrowRight");
    const { time, cells: { Environment: outside, Implementation: inside } } = await reader.row();
    if (inside?.receives) seen.push([time, "input", outside.event]);
    if (outside?.receives) seen.push([time, "output", inside.event]);
    if (inside?.place === "no output") seen.push([time, "quiet", ""]);
  }
  assert.deepEqual(seen, json.trace.steps.map((it) => [it.time, it.kind, it.signal ?? ""]));
}

/**
 * The faulty coffee machine serves strong coffee at exactly 40.
 * @param {Reader} reader
 * @param {Outcome} json
 */
export async function wrongOutput(reader, json) {
  assert.deepEqual(await reader.texts(".item .badge, .item .text"), [json.verdict, json.reason]);
  assert.deepEqual(await reader.texts(".node.path text"), ["Coin", "GetCoffee", "x > 40", "WeakCoffee"]);
  assert.deepEqual(await reader.texts(".node.now text"), ["WeakCoffee"]);
  assert.deepEqual(await reader.texts(".forbids text"), ["[yes]", "x > 40"]);
  assert.match(await reader.text(".ending"), /x > 40 .* StrongCoffee, with CoffeeMachine\.x = 40\.\n[^]*output WeakCoffee at time 40/);
  const values = await reader.values();
  assert.deepEqual([values["CoffeeMachine.x"], values["last input"], values["last output"]], ["40", "GetCoffee", "StrongCoffee"]);
  await expectSignals(reader, json);
}

/**
 * Automata whose reply comes after the invariant of `busy` has run out.
 * @param {Reader} reader
 * @param {Outcome} json
 */
export async function lateOutput(reader, json) {
  assert.deepEqual(await reader.texts(".forbids.now text"), ["busy", "x <= 5"]);
  assert.match(await reader.text(".ending"), /At time 5, P must leave busy .* with x = 5\./);
  assert.equal((await reader.values()).x, json.trace.steps.at(-1)?.time);
  await expectSignals(reader, json);
}

/**
 * The customer of the paper never waits long enough for strong coffee.
 * @param {Reader} reader
 * @param {Outcome} json
 */
export async function coverage(reader, json) {
  assert.equal(json.verdict, "pass");
  assert.deepEqual(await reader.texts(".node.covered text"), ["Coin", "GetCoffee", "x > 40", "WeakCoffee"]);
  const [covered, missed] = [(await reader.texts(".edge.covered")).length, await reader.texts(".edge.uncovered text")];
  assert.deepEqual([missed, (await reader.texts(".edge.uncovered")).length], [["[yes]"], 2]);
  assert.match(await reader.text(".item[aria-pressed=true] small"), new RegExp(`^${covered} of ${covered + 2} edges covered`));
  if (json.trace.steps.length === 0) return;
  await reader.press("j");
  await reader.settle();
  await expectSignals(reader, json);
}
