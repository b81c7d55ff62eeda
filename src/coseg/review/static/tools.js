// Turns presses of the pointer in the large view into prompts: points, boxes and strokes.

import { place } from "./stage.js";

const DRAG = 5; // A press that moves fewer pixels than this is a click.
const WIDEST = 1000;

const [sheet, nib, widthInput] = ["sheet", "nib", "width"].map((id) => document.getElementById(id));

export class Tools {
  #stage;
  #handlers;
  #tool;
  #press = null;

  /** `onSketch` gets a prompt as it is drawn, or null, and `onPrompt` gets the finished one. */
  constructor(stage, handlers) {
    this.#stage = stage;
    this.#handlers = handlers;
    sheet.addEventListener("pointerdown", (event) => this.#begin(event));
    sheet.addEventListener("pointermove", (event) => this.#move(event));
    sheet.addEventListener("pointerup", (event) => this.#end(event));
    sheet.addEventListener("pointercancel", () => this.cancel());
    widthInput.addEventListener("input", () => this.layOut());
  }

  set tool(name) {
    this.#tool = document.body.dataset.tool = name;
  }

  /** The brush's width in the photo's pixels. */
  get width() {
    return Math.min(Math.max(Math.round(widthInput.valueAsNumber) || 1, 1), WIDEST);
  }

  widen(factor) {
    widthInput.value = (factor > 1 ? Math.ceil : Math.floor)(this.width * factor);
    widthInput.value = this.width;
    this.layOut();
  }

  layOut() {
    nib.style.width = `${this.width * this.#stage.scale}px`;
  }

  /** A point at a place, at the detail of the current zoom. */
  pointAt(at, isObject) {
    const [x, y] = this.#stage.pixelAt(at);
    return { type: "point", x, y, is_object: isObject, zoom: Number(this.#stage.zoom.toFixed(2)) };
  }

  cancel() {
    this.#press = null;
    this.#handlers.onSketch(null);
  }

  #begin(event) {
    if (this.#press) return this.cancel(); // A second finger.
    sheet.setPointerCapture(event.pointerId);
    document.activeElement.blur();
    // On a Mac, Control-click is a right-click.
    const isContrary = event.button === 2 || event.shiftKey || event.ctrlKey;
    const tool = event.button === 1 || event.altKey ? "pan" : this.#tool;
    const isObject = !isContrary && !["exclude", "eraser"].includes(tool);
    this.#press = { tool, isObject, first: event, last: event, isDrag: false, pixels: [] };
    this.#move(event);
  }

  #move(event) {
    place(nib, this.#stage.placeOf(event));
    const press = this.#press;
    if (!press) return;
    const { clientX, clientY } = event;
    press.isDrag ||= Math.hypot(clientX - press.first.clientX, clientY - press.first.clientY) > DRAG;
    if (["box", "brush", "eraser"].includes(press.tool)) {
      const pixel = this.#stage.pixelAt(this.#stage.placeOf(event));
      if (String(pixel) !== String(press.pixels.at(-1))) press.pixels.push(pixel);
      this.#handlers.onSketch(this.#drawn(press));
    } else if (press.isDrag) {
      this.#stage.pan(clientX - press.last.clientX, clientY - press.last.clientY);
      press.last = event;
    }
  }

  #end(event) {
    const press = this.#press;
    this.cancel();
    if (!press || press.tool === "pan") return;
    const drawn = this.#drawn(press);
    if (drawn) this.#handlers.onPrompt(drawn);
    else if (!press.isDrag) {
      this.#handlers.onPrompt(this.pointAt(this.#stage.placeOf(event), press.isObject));
    }
  }

  #drawn({ tool, pixels, isDrag, isObject: is_object }) {
    if (!pixels.length) return null;
    if (tool !== "box") return { type: "stroke", pixels, width: this.width, is_object };
    const [[x0, x1], [y0, y1]] = [0, 1].map((axis) =>
      [pixels[0][axis], pixels.at(-1)[axis]].sort((one, other) => one - other),
    );
    return isDrag ? { type: "box", x0, y0, x1: x1 + 1, y1: y1 + 1, is_object } : null;
  }
}
