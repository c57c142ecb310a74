// What a reader does with a page, and what they see on it.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { PATIENCE } from "./browsers.js";

/** @import { KeyInput, Page } from "puppeteer-core" */

export class Reader {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** Waits until the page has drawn what follows from scrolling or a change of size. */
  async settle() {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /**
   * The texts of the visible elements that fit.
   * @param {string} selector
   */
  texts(selector) {
    return this.page.$$eval(selector, (found) => found.filter((it) => it.checkVisibility()).map((it) => it.textContent.trim()));
  }

  /** @param {string} selector */
  async text(selector) {
    const texts = await this.texts(selector);
    assert.equal(texts.length, 1, `${selector}: ${texts}`);
    return texts[0];
  }

  /**
   * For each visible element that fits, the texts of some of its descendants.
   * @param {string} selector
   * @param {string} within
   */
  table(selector, within) {
    return this.page.$$eval(
      selector,
      (found, cells) => found.filter((it) => it.checkVisibility()).map((it) => [...it.querySelectorAll(cells)].map((cell) => cell.textContent.trim())),
      within,
    );
  }

  /** @param {string} name */
  value(name) {
    return this.page.$eval(`[name="${name}"]:is(input, select)`, (it) => /** @type {HTMLInputElement} */ (it).value);
  }

  /**
   * The first visible element that fits and holds a text.
   * @param {string} selector
   * @param {string} [text]
   */
  async find(selector, text = "") {
    for (const found of await this.page.$$(selector)) {
      if (await found.evaluate((it, wanted) => it.checkVisibility() && it.textContent.includes(wanted), text)) return found;
    }
    throw new Error(`no ${selector} has the text ${text}`);
  }

  /**
   * @param {string} selector
   * @param {string} [text]
   */
  async click(selector, text) {
    const found = await this.find(selector, text);
    await found.evaluate((it) => it.scrollIntoView({ block: "nearest" }));
    await found.click();
    await this.settle();
  }

  /** @param {KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * Enters a field by its key, replaces its text, and presses some keys.
   * @param {KeyInput} key
   * @param {string} text
   * @param {KeyInput[]} keys
   */
  async enter(key, text, ...keys) {
    await this.press(key, "Backspace");
    await this.page.keyboard.type(text);
    await this.press(...keys);
  }

  /**
   * Waits until the address has changed, or the page has been loaded again, and the page has followed.
   * @param {() => Promise<unknown>} action
   */
  async travel(action) {
    await this.page.evaluate(() => {
      const root = document.documentElement;
      root.dataset.left = "";
      for (const type of ["hashchange", "pageshow"]) addEventListener(type, () => delete root.dataset.left, { once: true });
    });
    await action();
    const hasArrived = () => document.readyState === "complete" && document.documentElement.dataset.left === undefined;
    // A page that is being left cannot answer.
    for (const end = Date.now() + PATIENCE; !(await this.page.evaluate(hasArrived).catch(() => false)); await setTimeout(20)) {
      assert.ok(Date.now() < end, "the page never came");
    }
    await this.settle();
  }

  /**
   * @param {string} selector A link.
   * @param {string} [text]
   */
  follow(selector, text) {
    return this.travel(async () => (await this.find(selector, text)).click());
  }

  back() {
    return this.travel(() => this.page.evaluate(() => void globalThis.setTimeout(() => history.back())));
  }

  reload() {
    return this.travel(() => this.page.evaluate(() => void globalThis.setTimeout(() => location.reload())));
  }

  /** The names and values of the state pane from top to bottom, each with whether it is marked as changed. */
  state() {
    return this.page.$eval(".entries", async (pane) => {
      /** @type {Map<string, {name: string, value: string, isChanged: boolean}>} */
      const seen = new Map();
      /** @param {number} top */
      const scroll = async (top) => {
        if (pane.scrollTop === top) return;
        pane.scrollTop = top;
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      };
      for (let top = 0; top < pane.scrollHeight; top += pane.clientHeight) {
        await scroll(top);
        for (const entry of pane.querySelectorAll(".entry")) {
          const [name, value] = [...entry.children].map((it) => it.textContent);
          seen.set(name, { name, value, isChanged: entry.matches(".changed") });
        }
      }
      await scroll(0);
      return [...seen.values()];
    });
  }

  async values() {
    return Object.fromEntries((await this.state()).map((it) => [it.name, it.value]));
  }

  /** The current row of the chart, which must be in full view, with its cells by their lifelines. */
  row() {
    return this.page.$eval(".steps [aria-current]", (row) => {
      const [box, frame] = [row, /** @type {Element} */ (row.closest(".steps"))].map((it) => it.getBoundingClientRect());
      if (box.top < frame.top - 1 || box.bottom > frame.bottom + 1) throw new Error("the current row is out of sight");
      /** @type {(within: Element, selector: string) => string} */
      const text = (within, selector) => within.querySelector(selector)?.textContent ?? "";
      const names = [...document.querySelectorAll(".heads :is(.lifeline, .others)")].map((it) => it.textContent);
      const cells = [...row.querySelectorAll(".cell")].map((cell, index) => {
        const receives = cell.querySelector(".from-left, .from-right") !== null;
        return /** @type {const} */ ([names[index], { place: text(cell, ".place"), event: text(cell, ".event"), receives }]);
      });
      return { number: text(row, ".number"), time: text(row, ".now"), delay: text(row, ".delay"), cells: Object.fromEntries(cells) };
    });
  }

  /** The drawings that have been made, in order, with the ids of what is lit for the current step. */
  drawings() {
    return this.page.$$eval(".cards figure", (figures) =>
      figures.map((figure) => {
        const ids = (/** @type {string} */ selector) => [...figure.querySelectorAll(selector)].map((it) => it.getAttribute("data-id"));
        const frame = /** @type {Element} */ (figure.closest(".drawings")).getBoundingClientRect();
        const box = figure.querySelector(".node.now")?.getBoundingClientRect();
        const isInView = box !== undefined && box.top >= frame.top && box.bottom <= frame.bottom;
        return { title: figure.querySelector(".title")?.textContent ?? "", nodes: ids(".node.now"), edges: ids(".edge.now"), isInView };
      }),
    );
  }
}
