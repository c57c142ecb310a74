// Zooming: by the buttons of a drawing, or by the wheel with Ctrl held.
import { all, clamp, copyOf, one } from "./dom.js";

const ZOOM_FACTOR = 1.25;

/** A drawing starts no smaller than this, as its text would be too small to read. */
const LEAST_LEGIBLE = 0.7;

/**
 * Gives a drawing its buttons.
 * @param {HTMLElement} frame Has a `.tools` for them.
 * @param {(factor: number) => void} zoom
 * @param {() => void} fit
 */
export function addZoom(frame, zoom, fit) {
  const buttons = copyOf(one("template.zoom"));
  const actions = [() => zoom(1 / ZOOM_FACTOR), () => zoom(ZOOM_FACTOR), fit];
  all("button", buttons).forEach((button, index) => button.addEventListener("click", actions[index]));
  one(".tools", frame).append(buttons);
  frame.classList.add("zoomable");
  /** @param {WheelEvent} event */
  const turn = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(ZOOM_FACTOR ** -clamp(event.deltaY / 50, -1, 1));
  };
  frame.addEventListener("wheel", turn, { passive: false });
}

/**
 * Lets a figure with an SVG zoom, and gives it its first size.
 * @param {HTMLElement} figure
 * @param {() => {width: number, height: number}} room What the SVG has to fit into.
 * @param {number} abreast How many figures should stand side by side, if they stay legible.
 */
export function addFigureZoom(figure, room, abreast) {
  const [canvas, svg] = [one(".canvas", figure), /** @type {SVGSVGElement} */ (figure.querySelector("svg"))];
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;
  /** @param {number} wanted */
  const resize = (wanted) => {
    scale = clamp(wanted, 0.002, 8);
    figure.style.setProperty("--width", `${Math.floor(width * scale)}px`);
  };
  /** @param {number} factor */
  const zoom = (factor) => {
    const [middle, before] = [canvas.scrollLeft + canvas.clientWidth / 2, scale];
    resize(scale * factor);
    canvas.scrollLeft = (middle * scale) / before - canvas.clientWidth / 2;
  };
  const fit = () => {
    resize(Math.min(room().width / width, room().height / height, 2));
    figure.scrollIntoView({ block: "nearest" });
  };
  addZoom(figure, zoom, fit);
  const shared = (room().width - 16 * (abreast - 1)) / abreast / width;
  resize(clamp(shared >= LEAST_LEGIBLE ? shared : room().width / width, LEAST_LEGIBLE, 1));
}
