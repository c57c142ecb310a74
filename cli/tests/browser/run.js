// node run.js SCENARIO=PAGE.html...: plays each scenario on its page, in each browser. A scenario
// also gets PAGE.json, if there is one. No page may log an error, open a dialog or ask for anything
// but a file. SCREENSHOTS names a folder for pictures.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { inEachBrowser, PATIENCE } from "./browsers.js";
import { Reader } from "./reader.js";
import * as batch from "./scenarios/batch.js";
import * as conformance from "./scenarios/conformance.js";
import * as diagrams from "./scenarios/diagrams.js";
import * as looks from "./scenarios/looks.js";
import * as prototype from "./scenarios/prototype.js";
import * as traces from "./scenarios/traces.js";

/** @type {Record<string, (reader: Reader, json: any) => Promise<void>>} */
const scenarios = { ...batch, ...conformance, ...diagrams, ...looks, ...prototype, ...traces };
const plays = process.argv.slice(2).map((play) => play.split(/=(.*)/s));

assert.ok(plays.length > 0, "no page was given");
await inEachBrowser(async (browser, name) => {
  for (const [scenario, file] of plays) {
    console.log(name, scenario, file);
    const page = await browser.newPage();
    /** @type {string[]} */
    const faults = [];
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => faults.push(`${error}`));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    await page.goto(pathToFileURL(file).href);
    const [reader, json] = [new Reader(page), file.replace(/html$/, "json")];
    try {
      await reader.settle();
      await scenarios[scenario](reader, existsSync(json) ? JSON.parse(readFileSync(json, "utf8")) : undefined);
    } finally {
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}-${scenario}-${basename(file)}.png`) });
      assert.deepEqual(faults, []);
    }
    await page.close();
  }
});
