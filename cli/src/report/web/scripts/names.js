// Finding things by the names that a reader types.

/**
 * The indices of the names that a text asks for, in any case. Commas outside brackets part its
 * terms. A term that is a whole name means only that one, and any other every name that holds it.
 * @param {string[]} names
 * @param {string} text
 */
export function matching(names, text) {
  const lower = names.map((name) => name.toLowerCase());
  const terms = text.toLowerCase().split(/,(?![^([]*[)\]])/).map((term) => term.trim());
  const found = terms.filter((term) => term !== "").flatMap((term) => {
    const isWhole = lower.includes(term);
    return lower.flatMap((name, index) => ((isWhole ? name === term : name.includes(term)) ? [index] : []));
  });
  return [...new Set(found)];
}
