// Zooming, panning and aiming in the large view. Places are shares of the photo's width and height.

const MARGIN = 12;
const DRAG = 5; // A press that moves fewer pixels than this is a click.
const AIM_STEP = 16;
const MOST_ZOOM = 32;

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
  /** Where the keys put a point: under the pointer, or wherever the arrows have moved it. */
  aim = { x: 0.5, y: 0.5 };
  #aspect = 1;
  #zoom = 1;
  #centre = { x: 0.5, y: 0.5 };
  #press = null;
  #onLayout;

  constructor({ onClick, onLayout }) {
    this.#onLayout = onLayout;
    new ResizeObserver(() => this.#layOut()).observe(stage);
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#point(event);
      this.zoomBy(2 ** (-clamp(event.deltaY, -100, 100) / 250));
    });
    sheet.addEventListener("pointerdown", (event) => {
      sheet.setPointerCapture(event.pointerId);
      this.#press = { x: event.clientX, y: event.clientY, centre: this.#centre, isDrag: false };
    });
    sheet.addEventListener("pointermove", (event) => {
      if (this.#press) this.#drag(event);
      this.#point(event);
    });
    sheet.addEventListener("pointercancel", () => (this.#press = null));
    sheet.addEventListener("pointerup", (event) => {
      const isClick = this.#press && !this.#press.isDrag && event.button !== 1;
      this.#press = null;
      this.#point(event);
      // On a Mac, Control-click is a right-click.
      if (isClick) onClick(event.button === 2 || event.shiftKey || event.ctrlKey);
    });
  }

  fit(aspect = this.#aspect) {
    this.#aspect = aspect;
    this.#zoom = 1;
    this.#layOut();
  }

  /** Zooms about the aim. */
  zoomBy(factor) {
    const zoom = clamp(this.#zoom * factor, 1, MOST_ZOOM);
    const towards = (axis) =>
      this.aim[axis] + ((this.#centre[axis] - this.aim[axis]) * this.#zoom) / zoom;
    this.#centre = { x: towards("x"), y: towards("y") };
    this.#zoom = zoom;
    this.#layOut();
  }

  aimAtCentre() {
    this.aim = this.#centre;
    place(crosshair, this.aim);
  }

  moveAim(right, down) {
    this.aim = this.#centre = {
      x: clamp(this.aim.x + (right * AIM_STEP) / sheet.clientWidth, 0, 1),
      y: clamp(this.aim.y + (down * AIM_STEP) / sheet.clientHeight, 0, 1),
    };
    place(crosshair, this.aim).hidden = false;
    this.#layOut();
  }

  #point({ clientX, clientY }) {
    const box = sheet.getBoundingClientRect();
    if (!box.width) return;
    this.aim = {
      x: clamp((clientX - box.left) / box.width, 0, 1),
      y: clamp((clientY - box.top) / box.height, 0, 1),
    };
    crosshair.hidden = true;
  }

  #drag({ clientX, clientY }) {
    const press = this.#press;
    const [right, down] = [clientX - press.x, clientY - press.y];
    press.isDrag ||= Math.hypot(right, down) > DRAG;
    if (!press.isDrag) return;
    this.#centre = {
      x: press.centre.x - right / sheet.clientWidth,
      y: press.centre.y - down / sheet.clientHeight,
    };
    this.#layOut();
  }

  #layOut() {
    const room = { x: stage.clientWidth - 2 * MARGIN, y: stage.clientHeight - 2 * MARGIN };
    if (room.x <= 0 || room.y <= 0) return;
    const width = Math.min(room.x, room.y * this.#aspect) * this.#zoom;
    const size = { x: width, y: width / this.#aspect };
    const within = (axis) => {
      const half = Math.min(0.5, room[axis] / size[axis] / 2);
      return clamp(this.#centre[axis], half, 1 - half);
    };
    this.#centre = { x: within("x"), y: within("y") };
    Object.assign(sheet.style, {
      width: `${size.x}px`,
      height: `${size.y}px`,
      left: `${stage.clientWidth / 2 - this.#centre.x * size.x}px`,
      top: `${stage.clientHeight / 2 - this.#centre.y * size.y}px`,
    });
    this.#onLayout(this.#zoom);
  }
}
