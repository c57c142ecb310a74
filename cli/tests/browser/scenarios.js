// @ts-check
// What a reader does with each kind of page. ../cli/browser.rs makes the pages.
import assert from "node:assert/strict";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const texts = (page, selector) => page.locator(selector).allTextContents();

/** @type {(page: Page, name: string) => Promise<void>} */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page) => Promise<Record<string, string>>} */
async function state(page) {
  const [names, values] = [await texts(page, ".run:visible .state th"), await texts(page, ".run:visible .state td")];
  return Object.fromEntries(names.map((name, index) => [name, values[index]]));
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
export const scenarios = {
  async trace(page) {
    assert.deepEqual(await texts(page, ".node.now text.name"), ["done", "served"]);
    await press(page, "First");
    assert.deepEqual(await state(page), { Client: "idle", Server: "ready", n: "0", x: "0" });
    await press(page, "Next");
    assert.deepEqual(await state(page), { Client: "asked", Server: "served", n: "7", x: "3" });
    assert.deepEqual(await texts(page, ".edge.now text.sync"), ["go!", "go?"]);
    assert.deepEqual(await texts(page, ".run:visible [aria-current] .from-left + .place"), ["served"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, ".run:visible [aria-current] th"), ["2", "+25"]);
    assert.deepEqual(await texts(page, ".run:visible .changed th"), ["Client", "x"]);
    await page.locator(".run:visible .chart tbody tr").first().click();
    assert.deepEqual(await texts(page, ".node.now text.name"), ["idle", "ready"]);
    await page.getByText("A[] n <= 7").click();
    assert.equal(await page.locator(".now, .path, .run:visible").count(), 0);
  },

  async finding(page) {
    assert.deepEqual(await texts(page, ".lane text"), ["User", "System"]);
    assert.deepEqual(await texts(page, ".node.bad text"), ["update member", "delete book"]);
    const common = ["choose", "create book", "lent?"];
    await page.locator(".item", { hasText: "u.puml:13" }).click();
    assert.deepEqual(await texts(page, ".node.path text"), [...common, "delete book", "delete book"]);
    assert.deepEqual(await texts(page, ".culprit text"), ["delete book"]);
    await page.locator(".node.bad", { hasText: "update member" }).click();
    assert.deepEqual(await texts(page, ".node.path text"), [...common, "get member", "update member"]);
    await press(page, "Back");
    assert.deepEqual(await texts(page, ".node.now text"), ["get member"]);
  },

  async activities(page) {
    await page.getByText("E<> CoffeeMachine.final").click();
    assert.deepEqual(await texts(page, ".run:visible .lifeline"), ["CoffeeMachine", "Environment"]);
    const path = await texts(page, ".node.path text");
    assert.ok(path.includes("WeakCoffee") && !path.includes("StrongCoffee"), String(path));
    assert.match((await texts(page, ".run:visible [aria-current] th"))[1], /50$/);
    await press(page, "First");
    assert.deepEqual(await texts(page, ".run:visible [aria-current] th"), ["1", "0"]);
  },

  async signals(page) {
    assert.deepEqual(await texts(page, ".badge.bad"), ["fail"]);
    assert.equal(await page.locator("figure").count(), 3);
    assert.deepEqual(await texts(page, ".chart td:nth-child(3) .event:not(.from-right)"), ["Coin", "GetCoffee"]);
    assert.deepEqual(await texts(page, "[aria-current] td:nth-child(4) .event"), ["StrongCoffee"]);
    assert.match((await texts(page, ".ending"))[0], /output WeakCoffee at time 40/);
  },

  async prototype(page) {
    const borrow = page.locator(".use-case", { hasText: "Borrow a book" });
    assert.equal(await borrow.getAttribute("aria-disabled"), "true");
    await page.locator(".use-case", { hasText: "Log in" }).click();
    await page.getByLabel("password").fill("secret");
    await page.locator(".choice", { hasText: /yes/i }).click();
    await page.getByRole("heading", { name: "welcome the member" }).waitFor();
    await page.locator(".choice").click();
    await page.locator("[data-label]:visible", { hasText: "LoggedIn" }).waitFor();
    await borrow.click();
    await page.getByLabel("medium").selectOption("Audio");
    assert.deepEqual(await texts(page, "h1"), ["enter a title"]);
  },

  async table(page) {
    const column = (/** @type {number} */ index) => texts(page, `.rows td:nth-child(${index})`);
    assert.deepEqual(await column(1), ["mismatch", "match", "match"]);
    await page.getByRole("columnheader", { name: /^Stored/ }).click();
    assert.deepEqual(await column(6), ["10", "200", "1,500"]);
    await page.getByRole("columnheader", { name: /^Stored/ }).click();
    assert.deepEqual(await column(6), ["1,500", "200", "10"]);
    await page.getByRole("columnheader", { name: /^Model/ }).click();
    assert.deepEqual(await column(2), ["m9.xta", "m199.xta", "m1499.xta"]);
    assert.equal(await page.getByRole("img", { name: "Cactus plot" }).locator("circle").count(), 6);
    assert.equal(await page.getByRole("img", { name: "Scatter plot" }).locator("circle").count(), 3);
  },

  /** No label of a drawing is over another, over another node, or cut off. */
  async legible(page) {
    const faults = await page.locator("svg:visible").evaluateAll((drawings) =>
      drawings.flatMap((svg) => {
        /** @type {(a: Element, b: Element) => boolean} */
        const overlap = (a, b) => {
          const [p, q] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
          const across = Math.min(p.right, q.right) - Math.max(p.left, q.left);
          return across > 1 && Math.min(p.bottom, q.bottom) - Math.max(p.top, q.top) > 1;
        };
        const labels = [...svg.querySelectorAll("text")];
        const nodes = [...svg.querySelectorAll(".node > .outline")];
        const frame = svg.getBoundingClientRect();
        const isFaulty = (/** @type {Element} */ label) =>
          label.getBoundingClientRect().left < frame.left ||
          label.getBoundingClientRect().right > frame.right ||
          labels.some((other) => other !== label && overlap(label, other)) ||
          nodes.some((node) => node.parentNode !== label.parentNode && overlap(label, node));
        return labels.filter(isFaulty).map((label) => label.textContent);
      }),
    );
    assert.ok((await page.locator("svg text").count()) > 0);
    assert.deepEqual(faults, []);
  },

  /** The names are to be read, and none became an element or an attribute. */
  async names(page) {
    for (const item of await page.locator(".item").all()) await item.click();
    assert.match(await page.locator("body").innerText(), /=1\+1<script>alert\(1\)<\/script>"; rm/);
    assert.equal(await page.locator("img, [onerror]").count(), 0);
  },
};
