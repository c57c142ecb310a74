// Shows a page as its address says, and keeps the address up with what is typed.
import { fragment, readAddress } from "./address.js";
import { fields, fill, valueOf } from "./fields.js";
import { updateLinks } from "./labels.js";

const defaults = fields.map(valueOf);
let session = readAddress();

function show() {
  session = readAddress();
  fields.forEach((field, index) => fill(field, session.values.get(field.dataset.key ?? "") ?? defaults[index]));
  updateLinks(session);
}

for (const field of fields) {
  field.addEventListener("input", () => {
    session.values.set(field.dataset.key ?? "", valueOf(field));
    updateLinks(session);
    history.replaceState(null, "", fragment(session));
  });
}
addEventListener("hashchange", show);
show();
