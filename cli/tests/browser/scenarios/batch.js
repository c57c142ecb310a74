// The page of `tazo batch`, held against its JSON.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { walkThrough } from "../trace.js";

/** @import { Reader } from "../reader.js" */

/** @typedef {{model: string, formula: string, result: string, verdict: string, stored: number, expected: string}} Row */

/**
 * The batch has one mismatch, with a trace, against a manifest and a log. `alone.json` beside the
 * page is what its command prints.
 * @param {Reader} reader
 * @param {{rows: Row[]}} json
 */
export async function evidence(reader, { rows }) {
  const beside = (/** @type {string} */ name) => readFileSync(fileURLToPath(new URL(name, reader.page.url())), "utf8");
  const table = async () => (await reader.table(".rows tbody tr:first-child", "td")).map((cells) => cells.slice(0, 6));
  /** @type {(row: Row) => string[]} */
  const cells = (it) => [it.result, it.model, `${it.formula}from list.tsv`, it.verdict, it.expected, it.stored.toLocaleString("en")];
  const mismatch = rows.find((it) => it.result === "mismatch") ?? assert.fail();
  assert.deepEqual(await table(), [mismatch, ...rows.filter((it) => it !== mismatch)].map(cells));
  assert.equal(await reader.text(".expectation"), `${mismatch.expected} (list.tsv:${rows.indexOf(mismatch) + 2})`);
  const quoted = (await reader.text(".log pre")).split("\n").map((line) => line.split(/: (.*)/));
  assert.deepEqual(quoted.map(([number]) => beside("all.log").split("\n")[Number(number) - 1].trim()), quoted.map((it) => it[1]));
  assert.equal(quoted[1][1], "-- Formula is NOT satisfied.");

  await reader.follow(".trace a");
  await walkThrough(reader, JSON.parse(beside("alone.json")).queries[0].trace);
  await reader.back();
  const bySize = rows.toSorted((a, b) => a.stored - b.stored).map(cells);
  await reader.click("thead button", "Stored");
  assert.deepEqual(await table(), bySize);
  await reader.press("Enter");
  assert.deepEqual(await table(), bySize.toReversed());
  assert.deepEqual(await reader.table("tbody:has(.evidence)", ".badge"), [["mismatch"]]);

  await reader.follow(".views a", "Plots");
  assert.deepEqual(await reader.texts("figure .title"), ["Time", "Memory", "Cactus plot"]);
  assert.deepEqual((await reader.table(".plots figure", "circle")).map((it) => it.length), [3, 3, 6]);
  assert.match((await reader.texts("figure:nth-child(2) circle"))[0], new RegExp(`^${mismatch.model}, .* MiB against 2.00 GiB$`));
  await reader.follow("figure:nth-child(2) circle", mismatch.model);
  assert.equal(await reader.text("tbody:target .badge"), "mismatch");
}
