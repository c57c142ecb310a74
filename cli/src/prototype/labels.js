// @ts-check
// Carries the labels of the navigation model from page to page, as numbers after the `#`.
(() => {
  const held = new Set(location.hash.match(/\d+/g));

  /**
   * Reads `0 !2`.
   * @param {string | undefined} code
   * @returns {[label: string, isHeld: boolean][]}
   */
  const literals = (code) => [...(code ?? "").matchAll(/(!?)(\d+)/g)].map(([, not, label]) => [label, !not]);

  for (const link of document.querySelectorAll("a")) {
    const { page, pre, post } = link.dataset;
    if (!page) continue;
    const after = new Set(held);
    for (const [label, isHeld] of literals(post)) {
      if (isHeld) after.add(label);
      else after.delete(label);
    }
    if (literals(pre).every(([label, isHeld]) => held.has(label) === isHeld)) {
      link.href = `${page}#${[...after].join(",")}`;
    } else {
      link.removeAttribute("href");
      link.setAttribute("aria-disabled", "true");
    }
  }
  for (const span of document.querySelectorAll("span")) {
    if (span.dataset.label) span.hidden = !held.has(span.dataset.label);
  }
  addEventListener("hashchange", () => location.reload());
})();
