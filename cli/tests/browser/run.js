// @ts-check
// node run.js CHROMIUM SCENARIO FILE...: plays one scenario on each page. No page may raise an
// error, open a dialog or ask for anything but a file. SCREENSHOTS names a folder for pictures.
import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { scenarios } from "./scenarios.js";

const [executablePath, scenario, ...files] = process.argv.slice(2);
const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

assert.ok(files.length > 0, "no page was given");
const browser = await chromium.launch({ executablePath, args });
try {
  for (const file of files) {
    console.log(file);
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, offline: true });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    await page.goto(pathToFileURL(file).href);
    await scenarios[scenario](page);
    assert.deepEqual(faults, []);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${scenario}-${basename(file)}.png`) });
    await page.close();
  }
} finally {
  await browser.close();
}
