// node bench.js PAGE.html: how long a page with a trace takes to open, and a step takes, in each
// browser. Each time ends when the browser has drawn the result.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { inEachBrowser } from "./browsers.js";
import { Reader } from "./reader.js";

const [OPENINGS, STEPS] = [3, 100];

/** @param {number[]} times */
function summary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted[sorted.length - 1].toFixed(0)} ms`;
}

/**
 * Runs in the page: presses ←, or else goes to steps all over the trace.
 * @param {number} count
 * @param {boolean} jumps
 */
async function timeSteps(count, jumps) {
  const input = /** @type {HTMLInputElement} */ (document.querySelector("input[name=step]"));
  const [last, times] = [Number(input.value), /** @type {number[]} */ ([])];
  for (let done = 1; done <= count; done++) {
    const [wanted, start] = [jumps ? Math.floor(last * ((done * 0.618) % 1)) : Math.max(last - done, 0), performance.now()];
    if (jumps) {
      input.value = `${wanted}`;
      input.form?.requestSubmit();
    } else document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    times.push(performance.now() - start);
    const shown = document.querySelector(".steps [aria-current] .number")?.textContent;
    if (shown !== wanted.toLocaleString("en")) throw new Error(`step ${shown} is shown in place of ${wanted}`);
  }
  return times;
}

await inEachBrowser(async (browser, name) => {
  const openings = [];
  for (let done = 1; done <= OPENINGS; done++) {
    const [reader, start] = [new Reader(await browser.newPage()), performance.now()];
    await reader.page.goto(pathToFileURL(process.argv[2]).href);
    await reader.settle();
    openings.push(performance.now() - start);
    const { number } = await reader.row();
    assert.equal(await reader.text(".last-step"), `of ${number}`);
    if (done === OPENINGS) {
      console.log(`${name}: ${await reader.text(".finder output")} drawings, ${number} steps`);
      console.log(`  opening: ${summary(openings)}`);
      console.log(`  a step:  ${summary(await reader.page.evaluate(timeSteps, STEPS, false))}`);
      console.log(`  a jump:  ${summary(await reader.page.evaluate(timeSteps, STEPS, true))}`);
    }
    await reader.page.close();
  }
});
