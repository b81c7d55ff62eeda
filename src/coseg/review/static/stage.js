// Zooming, panning and aiming in the large view. Places are shares of the photo's width and height.

const MARGIN = 12;
const AIM_STEP = 16;
const LEAST_ZOOM_LIMIT = 32;
const LARGEST_PIXEL = 8; // On the screen, of a photo so large that the limit above gives less.

const [stage, sheet, crosshair] = ["stage", "sheet", "crosshair"].map((id) =>
  document.getElementById(id),
);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function place(element, { x, y }) {
  element.style.left = `${100 * x}%`;
  element.style.top = `${100 * y}%`;
  return element;
}

export class Stage {
  zoom = 1;
  #size = [1, 1];
  #centre = { x: 0.5, y: 0.5 };
  #pointer = null;
  #steered = null; // Where the arrows have moved the aim, until the pointer moves.
  #onLayout;

  constructor(onLayout) {
    this.#onLayout = onLayout;
    new ResizeObserver(() => this.#layOut()).observe(stage);
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const lines = event.deltaMode ? 33 : 1;
      this.zoomBy(2 ** (-clamp(lines * event.deltaY, -100, 100) / 250), this.placeOf(event));
    });
    addEventListener("pointermove", ({ clientX, clientY }) => {
      // A browser also reports a pointer that lies still while the page changes under it.
      if (clientX !== this.#pointer?.clientX || clientY !== this.#pointer.clientY) this.#steer(null);
      this.#pointer = { clientX, clientY };
    });
  }

  /** Where the keys act: under the crosshair, or else under the pointer if that is on the photo. */
  get aim() {
    if (this.#steered || !this.#pointer) return this.#steered;
    const under = document.elementFromPoint(this.#pointer.clientX, this.#pointer.clientY);
    return sheet.contains(under) ? this.placeOf(this.#pointer) : null;
  }

  /** The screen's pixels for each of the photo's. */
  get scale() {
    return parseFloat(sheet.style.width) / this.#size[1];
  }

  placeOf({ clientX, clientY }) {
    const box = sheet.getBoundingClientRect();
    return {
      x: clamp((clientX - box.left) / (box.width || 1), 0, 1),
      y: clamp((clientY - box.top) / (box.height || 1), 0, 1),
    };
  }

  /** The pixel at a place, as [x, y]. */
  pixelAt({ x, y }) {
    const index = (share, side) => Math.min(Math.floor(share * side), side - 1);
    return [index(x, this.#size[1]), index(y, this.#size[0])];
  }

  /** Shows the whole of a photo whose `size` is [height, width]. */
  fit(size = this.#size) {
    this.#size = size;
    this.zoom = 1;
    this.#steer(null);
    this.#layOut();
  }

  /** Zooms so that the place `about` stays where it is on the screen. */
  zoomBy(factor, about) {
    about ??= this.#centre;
    const most = Math.max(LEAST_ZOOM_LIMIT, (LARGEST_PIXEL * this.zoom) / this.scale);
    const zoom = clamp(this.zoom * factor, 1, most);
    const towards = (axis) => about[axis] + ((this.#centre[axis] - about[axis]) * this.zoom) / zoom;
    this.#centre = { x: towards("x"), y: towards("y") };
    this.zoom = zoom;
    this.#layOut();
  }

  /** Moves the photo by so many pixels of the screen. */
  pan(right, down) {
    const { x, y } = this.#centre;
    this.#centre = { x: x - right / sheet.clientWidth, y: y - down / sheet.clientHeight };
    this.#layOut();
  }

  moveAim(right, down) {
    const { x, y } = this.aim ?? this.#centre;
    this.#centre = {
      x: clamp(x + (right * AIM_STEP) / sheet.clientWidth, 0, 1),
      y: clamp(y + (down * AIM_STEP) / sheet.clientHeight, 0, 1),
    };
    this.#steer(this.#centre);
    this.#layOut();
  }

  #steer(aim) {
    this.#steered = aim;
    crosshair.hidden = !aim;
    if (aim) place(crosshair, aim);
  }

  #layOut() {
    const room = { x: stage.clientWidth - 2 * MARGIN, y: stage.clientHeight - 2 * MARGIN };
    if (room.x <= 0 || room.y <= 0) return;
    const aspect = this.#size[1] / this.#size[0];
    const width = Math.min(room.x, room.y * aspect) * this.zoom;
    // This leaves just the room that zooming about any place of the whole photo needs.
    const within = (axis) => clamp(this.#centre[axis], 0.5 / this.zoom, 1 - 0.5 / this.zoom);
    this.#centre = { x: within("x"), y: within("y") };
    Object.assign(sheet.style, {
      width: `${width}px`,
      height: `${width / aspect}px`,
      left: `${stage.clientWidth / 2 - this.#centre.x * width}px`,
      top: `${stage.clientHeight / 2 - (this.#centre.y * width) / aspect}px`,
    });
    sheet.classList.toggle("pixels", this.zoom > 1 && this.scale > 4);
    this.#onLayout();
  }
}
