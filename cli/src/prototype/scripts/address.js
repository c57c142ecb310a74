// All that a page knows stands in its address, after the `#`. So Reload and Back show a page as it
// was, and nothing is left over from another way through the prototype.

/**
 * @typedef {object} Session
 * @property {Set<string>} held The numbers of the navigation model's labels that are held.
 * @property {URLSearchParams} values What was typed in this use case, by the keys of the fields.
 */

/** @returns {Session} */
export function readAddress() {
  const values = new URLSearchParams(location.hash.slice(1));
  const held = new Set(values.get("held")?.match(/\d+/g));
  values.delete("held");
  return { held, values };
}

/** @param {Session} session */
export function fragment({ held, values }) {
  return `#${new URLSearchParams([["held", [...held].join(" ")], ...values])}`;
}
