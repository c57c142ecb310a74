// Starts whatever the page has of tables, plots and runs.
import { all } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenToKeys } from "./keys.js";
import { addSorting } from "./sort.js";
import { followAddress } from "./views.js";
import { addFigureZoom } from "./zoom.js";

const explorer = document.querySelector(".explorer") && new Explorer();
const roomForPlots = () => ({ width: innerWidth - 44, height: innerHeight - 200 });

for (const plot of all(".plots figure")) addFigureZoom(plot, roomForPlots, 3);
for (const table of all("table.sorted")) addSorting(/** @type {HTMLTableElement} */ (table));
listenToKeys();
followAddress((target, [drawing, part]) => {
  if (target.matches(".item")) explorer?.choose(target);
  else if (part) explorer?.pointAt(Number(drawing), part);
  else if (target.matches(".explorer")) explorer?.start();
  else if (!target.matches(".view")) target.scrollIntoView({ block: "center" });
});
