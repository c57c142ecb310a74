// @ts-check
// A click on a column's title sorts by it; another reverses the order. Empty cells stay last.
"use strict";

const table = /** @type {HTMLTableElement} */ (document.querySelector("table.rows"));
const titles = [...table.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @param {number} sign
 */
function compare(a, b, sign) {
  const [first, second] = [a.textContent ?? "", b.textContent ?? ""];
  if (first === "" || second === "") return Number(first === "") - Number(second === "");
  if (a.dataset.key === undefined) return sign * collator.compare(first, second);
  return sign * (Number(a.dataset.key) - Number(b.dataset.key));
}

titles.forEach((title, column) => {
  title.addEventListener("click", () => {
    const sign = title.ariaSort === "ascending" ? -1 : 1;
    for (const other of titles) other.ariaSort = null;
    title.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = table.tBodies[0];
    const rows = [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], sign));
    body.replaceChildren();
    for (const row of rows) body.append(row);
  });
});
