// What is typed into a field is shown wherever the use case has that field again.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLOutputElement} Field */

/** A password would be readable in the address, and so is not kept. */
export const fields = /** @type {Field[]} */ ([...document.querySelectorAll("[data-key]:not([type=password])")]);

/** @param {Field} field */
export function valueOf(field) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((it) => it.value).join("\n");
  return field instanceof HTMLInputElement && field.type === "checkbox" ? `${field.checked}` : field.value;
}

/**
 * @param {Field} field
 * @param {string} value
 */
export function fill(field, value) {
  if (field instanceof HTMLSelectElement) {
    for (const option of field.options) option.selected = value.split("\n").includes(option.value);
  } else if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === "true";
  else field.value = field instanceof HTMLOutputElement ? value.replaceAll("\n", ", ") : value;
}
