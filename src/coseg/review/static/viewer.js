// The large view of one photo, with its mask drawn over it as a path.

import { address, get } from "./server.js";
import { Stage, place } from "./stage.js";

const part = (id) => document.getElementById(id);
const picture = part("picture");

export class Viewer {
  /** The photo on show, or null. */
  photo = null;
  stage;
  #drawn = -1; // The revision of the mask on show.
  #isZoomed = false;

  constructor({ onClick }) {
    this.stage = new Stage({ onClick, onLayout: (zoom) => zoom > 1 && this.#sharpen() });
    picture.addEventListener("load", () => picture.classList.remove("stale"));
  }

  open(photo) {
    const [height, width] = photo.size;
    this.photo = photo;
    this.#drawn = -1;
    this.#isZoomed = false;
    part("viewer").hidden = false;
    part("sheet").hidden = part("fault").hidden = true;
    part("name").textContent = part("name").title = photo.path;
    if (photo.error) return this.#fail(`This photo has no mask: ${photo.error}`);
    picture.classList.add("stale");
    picture.src = address(`/photos/${photo.id}/original`);
    this.stage.fit(width / height);
    this.stage.aimAtCentre();
    this.update(photo);
  }

  close() {
    this.photo = null;
    part("viewer").hidden = true;
  }

  /** Shows the photo's latest points, and fetches its mask if that is out of date. */
  async update(photo) {
    if (photo.id !== this.photo?.id || photo.error) return;
    this.photo = photo;
    if (photo.revision < this.#drawn) return; // An answer has overtaken this news.
    part("points").replaceChildren();
    for (const kind of ["include", "exclude"]) for (const at of photo[kind]) this.mark(kind, at);
    if (photo.revision === this.#drawn) return;
    try {
      this.draw(photo.id, await get(`/photos/${photo.id}/outline`));
    } catch (error) {
      if (photo.id === this.photo?.id) this.#fail(error.message);
    }
  }

  draw(id, { path, size: [height, width], revision }) {
    if (id !== this.photo?.id || revision < this.#drawn) return;
    this.#drawn = revision;
    part("mask").setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
    part("shade").setAttribute("d", `M-1 -1H${width}V${height}H-1Z${path}`);
    part("cut").setAttribute("transform", `scale(${1 / width} ${1 / height}) translate(0.5 0.5)`);
    for (const name of ["cut", "halo", "edge"]) part(name).setAttribute("d", path);
    part("sheet").hidden = false;
    part("fault").hidden = true;
  }

  /** The pixel that is aimed at, as [x, y]. */
  get pixel() {
    const [height, width] = this.photo.size;
    const index = (share, side) => Math.min(Math.floor(share * side), side - 1);
    return [index(this.stage.aim.x, width), index(this.stage.aim.y, height)];
  }

  mark(kind, [x, y]) {
    const [height, width] = this.photo.size;
    const point = Object.assign(document.createElement("i"), { className: `point ${kind}` });
    part("points").append(place(point, { x: (x + 0.5) / width, y: (y + 0.5) / height }));
  }

  set view(name) {
    part("stage").dataset.view = name;
  }

  #sharpen() {
    if (this.#isZoomed || !this.photo || this.photo.error) return;
    this.#isZoomed = true;
    picture.src = address(`/photos/${this.photo.id}/original`, { zoomed: 1 });
  }

  #fail(message) {
    part("sheet").hidden = true;
    Object.assign(part("fault"), { textContent: message, hidden: false });
  }
}
