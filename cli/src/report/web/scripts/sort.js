// A click on a column's title sorts by it; another reverses the order. Empty cells stay last.

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @param {number} sign
 */
function compare(a, b, sign) {
  const [first, second] = [a.textContent, b.textContent];
  if (first === "" || second === "") return Number(first === "") - Number(second === "");
  if (a.dataset.order === undefined) return sign * collator.compare(first, second);
  return sign * (Number(a.dataset.order) - Number(b.dataset.order));
}

/** @param {HTMLTableElement} table Has a body for each row, which may hold more about it below. */
export function addSorting(table) {
  const titles = [...table.rows[0].cells];
  titles.forEach((title, column) => {
    title.addEventListener("click", () => {
      const sign = title.ariaSort === "ascending" ? -1 : 1;
      for (const other of titles) other.ariaSort = null;
      title.ariaSort = sign > 0 ? "ascending" : "descending";
      const bodies = [...table.tBodies].map((body) => ({ body, cell: body.rows[0].cells[column] }));
      for (const { body } of bodies.toReversed()) body.remove();
      for (const { body } of bodies.toSorted((a, b) => compare(a.cell, b.cell, sign))) table.append(body);
    });
  });
}
