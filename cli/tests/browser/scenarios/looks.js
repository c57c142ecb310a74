// What holds for every page.
import assert from "node:assert/strict";

/** @import { Reader } from "../reader.js" */

/**
 * No label of a drawing is over another, over another node, or cut off.
 * @param {Reader} reader
 */
export async function legible(reader) {
  if ((await reader.texts(".views a")).includes("Plots")) await reader.follow(".views a", "Plots");
  const faults = await reader.page.$$eval("svg", (drawings) =>
    drawings.flatMap((svg) => {
      /** @param {Element} part Without the width of its line, which browsers count differently. */
      const box = (part) => {
        const { x, y, width, height } = /** @type {SVGGraphicsElement} */ (part).getBBox();
        const matrix = /** @type {SVGGraphicsElement} */ (part).getScreenCTM() ?? undefined;
        const [p, q] = [new DOMPoint(x, y), new DOMPoint(x + width, y + height)].map((it) => it.matrixTransform(matrix));
        return { left: Math.min(p.x, q.x), right: Math.max(p.x, q.x), top: Math.min(p.y, q.y), bottom: Math.max(p.y, q.y) };
      };
      /** @type {(a: Element, b: Element) => boolean} */
      const overlap = (a, b) => {
        const [p, q] = [box(a), box(b)];
        return Math.min(p.right, q.right) - Math.max(p.left, q.left) > 2 && Math.min(p.bottom, q.bottom) - Math.max(p.top, q.top) > 2;
      };
      const labels = svg.checkVisibility() ? [...svg.querySelectorAll("text")] : [];
      const [nodes, frame] = [[...svg.querySelectorAll(".node > .outline")], svg.getBoundingClientRect()];
      const isFaulty = (/** @type {Element} */ label) =>
        box(label).left < frame.left ||
        box(label).right > frame.right ||
        labels.some((other) => other !== label && overlap(label, other)) ||
        nodes.some((node) => node.parentNode !== label.parentNode && overlap(label, node));
      return labels.filter(isFaulty).map((label) => label.textContent);
    }),
  );
  assert.ok((await reader.texts("svg text")).length > 0);
  assert.deepEqual(faults, []);
}

/**
 * The names are to be read, and none became an element or an attribute.
 * @param {Reader} reader
 */
export async function names(reader) {
  for (const tab of (await reader.texts(".views a")).toReversed()) await reader.follow(".views a", tab);
  for (const item of await reader.texts(".item")) await reader.click(".item", item);
  assert.match(await reader.page.evaluate(() => document.body.innerText), /=1\+1<script>alert\(1\)<\/script>"; rm/);
  assert.equal((await reader.page.$$("img, [onerror]")).length, 0);
}
