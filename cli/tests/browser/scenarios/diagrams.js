// The pages of `tazo crud` and `tazo timed`, held against their JSON.
import assert from "node:assert/strict";

/** @import { Reader } from "../reader.js" */
/** @import { Trace } from "../trace.js" */

/** @typedef {{activity: string, node: string, time?: string, event?: string, values?: Record<string, string>}} Visit */
/** @typedef {{activity: string, rule: string}} Account */

/**
 * @typedef {object} UseCases
 * @property {{kind: string, message: string, node: string, trace: {steps: Visit[]} | null}[]} findings
 * @property {(Account & {node: string, reading: string, object?: string})[]} actions
 * @property {(Account & {text: string, condition?: string})[]} guards
 * @property {string[]} use_cases
 * @property {{class: string, events: string[]}[]} matrix
 * @property {number} never_started
 */

/** @param {string} message */
const shown = (message) => message.replaceAll("`", "");

/**
 * Steps through the chosen path. The page also has the nodes that the notation only implies.
 * @param {Reader} reader
 * @param {Visit[]} visits
 */
async function expectPath(reader, visits) {
  await reader.settle();
  await reader.press("Home");
  const [left, length] = [[...visits], Number((await reader.text(".last-step")).slice(3))];
  for (let step = 1; step <= length && left.length > 0; step++) {
    const [{ activity, node, time = "", event = "", values = {} }, row] = [left[0], await reader.row()];
    if (row.cells[activity]?.place === node && row.cells[activity].event === event) {
      assert.equal(row.time, time);
      const state = Object.keys(values).length > 0 ? await reader.values() : {};
      for (const [name, value] of Object.entries(values)) assert.equal(state[`${activity}.${name}`] ?? state[name], value);
      assert.ok((await reader.drawings()).find((it) => it.title === activity)?.isInView, node);
      left.shift();
    }
    await reader.press("ArrowRight");
  }
  assert.deepEqual(left, []);
}

/**
 * @param {Reader} reader
 * @param {UseCases} json
 */
export async function findings(reader, json) {
  const traced = json.findings.filter((it) => it.trace);
  assert.ok(traced.length > 0);
  for (const { kind, message, trace } of traced) {
    await reader.click(".item", shown(message));
    assert.equal(await reader.text(".item[aria-pressed=true] .badge"), kind);
    assert.equal((await reader.texts(".node.culprit.now")).length, 1);
    await expectPath(reader, trace?.steps ?? []);
  }
  const { node, message } = traced.find((it) => it.kind === "violation") ?? assert.fail();
  await reader.click(".node.bad text", node);
  assert.equal(await reader.text(".item[aria-pressed=true] .text"), shown(message));
}

/**
 * @param {Reader} reader
 * @param {UseCases} json
 */
export async function readings(reader, { actions, guards, matrix, use_cases: useCases, never_started: neverStarted }) {
  const cells = "td a, .reading, .rule";
  /** @type {(it: UseCases["actions"][0]) => string[]} */
  const action = (it) => [it.node, it.object ? `${it.reading} ${it.object}` : it.reading, shown(it.rule)];
  /** @type {(it: UseCases["guards"][0]) => string[]} */
  const guard = (it) => [it.text, it.condition ?? "either way", shown(it.rule)];
  const unread = actions.filter((it) => it.reading === "unrecognised");
  assert.equal((await reader.texts("text.reading")).length, actions.filter((it) => it.object).length);
  assert.equal((await reader.texts(".node.unread")).length, unread.length);

  await reader.follow(".views a", "Readings");
  assert.deepEqual(await reader.table(".actions tbody", cells), actions.map(action));
  assert.deepEqual(await reader.table(".guards tbody", cells), guards.map(guard));
  await reader.follow(".views a", "Not checked");
  assert.deepEqual(await reader.table(".actions tbody", cells), unread.map(action));
  assert.deepEqual(await reader.table(".guards tbody", cells), guards.filter((it) => !it.condition).map(guard));
  assert.equal((await reader.texts(".gaps li")).filter((it) => it.includes("never starts")).length, neverStarted);
  await reader.follow(".actions a", unread[0].node);
  assert.equal((await reader.texts(".culprit text")).join(" "), unread[0].node);
  await reader.back();
  assert.match(await reader.text(".views [aria-current]"), /^Not checked/);

  await reader.follow(".views a", "Matrix");
  await reader.reload();
  assert.deepEqual(await reader.texts(".matrix thead th"), ["Class", ...useCases]);
  assert.deepEqual(await reader.table(".matrix tbody tr", "th span, td"), matrix.map((it) => [it.class].concat(it.events)));
}

/**
 * The page carries along the values that a visit does not tell, so the last state is the network's.
 * @param {Reader} reader
 * @param {{queries: {formula: string, run: {steps: Visit[]}, trace: Trace}[]}} json
 */
export async function timedRun(reader, { queries: [{ formula, run, trace }] }) {
  await reader.click(".item", formula);
  const { clocks } = trace.steps[trace.steps.length - 1].state;
  const values = Object.entries(await reader.values());
  assert.ok(values.length > 1);
  for (const [name, value] of values) assert.equal(value, clocks[name], name);
  await expectPath(reader, run.steps);
}
