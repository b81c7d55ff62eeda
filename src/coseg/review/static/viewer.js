// The large view of one photo, with its mask drawn over it as a path.

import { address, get } from "./server.js";
import { Stage, place } from "./stage.js";
import { Tools } from "./tools.js";

const MARKER = 9; // The radius of a prompt's marker on the screen.
const DWELL = 200; // A photo that is looked at for so many milliseconds may be clicked next.

const part = (id) => document.getElementById(id);
const [picture, sheet] = [part("picture"), part("sheet")];
const kindOf = (prompt) => (prompt.is_object === false ? "exclude" : "include");
const cornerOf = (prompt) => [prompt.x ?? prompt.x0, prompt.y ?? prompt.y0];

export class Viewer {
  /** The photo on show, or null. */
  photo = null;
  stage = new Stage(() => this.#layOut());
  tools;
  #drawn = -1; // The revision of the mask on show.
  #isZoomed = false;
  #dwell;

  constructor(onPrompt) {
    const onSketch = (prompt) => part("sketch").replaceChildren(...shapesOf(prompt));
    this.tools = new Tools(this.stage, { onPrompt, onSketch });
    picture.addEventListener("load", () => sheet.classList.remove("stale"));
    picture.addEventListener("error", () => this.#retry(picture.src));
  }

  open(photo) {
    const [height, width] = photo.size;
    this.close();
    this.photo = photo;
    this.#drawn = -1;
    this.#isZoomed = false;
    part("viewer").hidden = false;
    sheet.hidden = part("fault").hidden = part("change").hidden = true;
    part("name").textContent = part("name").title = photo.path;
    if (photo.error) return this.#fail(photo.error);
    sheet.classList.add("stale");
    picture.src = address(`/photos/${photo.id}/original`, { revision: photo.revision });
    part("mask").setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.stage.fit(photo.size);
    this.update(photo);
    this.#dwell = setTimeout(() => get(`/photos/${photo.id}/prepare`).catch(() => {}), DWELL);
  }

  close() {
    clearTimeout(this.#dwell);
    this.tools.cancel();
    this.photo = null;
    part("viewer").hidden = true;
  }

  /** Shows the photo's prompts with those that are `unanswered`, and then its latest mask. */
  async update(photo, unanswered = []) {
    if (photo.id !== this.photo?.id) return;
    if (photo.error !== this.photo.error) return this.open(photo);
    if (photo.error) return;
    this.photo = photo;
    part("unanswered").replaceChildren(...unanswered.flatMap(shapesOf));
    if (photo.revision < this.#drawn) return; // An answer has overtaken this news.
    this.#mark([...photo.prompts, ...unanswered.filter((prompt) => prompt.type === "point")]);
    // The answer to a prompt brings the mask, so asking for it meanwhile would only delay it.
    if (photo.revision === this.#drawn || (unanswered.length && this.#drawn >= 0)) return;
    try {
      this.draw(photo.id, await get(`/photos/${photo.id}/outline`));
    } catch (error) {
      if (photo.id === this.photo?.id) this.#fail(error.message);
    }
  }

  draw(id, { path, before, revision }) {
    if (id !== this.photo?.id || this.photo.error || revision < this.#drawn) return;
    const [height, width] = this.photo.size;
    const difference = before === null ? "" : path + before;
    const paths = { cut: path, halo: path, edge: path, now: path, before: before ?? "" };
    Object.assign(paths, { added: difference, removed: difference });
    paths.shade = `M0 0H${width}V${height}H0Z${path}`;
    for (const [name, d] of Object.entries(paths)) part(name).setAttribute("d", d);
    part("cut").setAttribute("transform", `scale(${1 / width} ${1 / height})`);
    this.#drawn = revision;
    part("change").hidden = before === null;
    sheet.hidden = false;
    part("fault").hidden = true;
  }

  /** The stored point or box whose marker lies under `point`. */
  promptUnder(point) {
    const distance = ([x, y]) => Math.hypot(x - point.x, y - point.y) * this.stage.scale;
    return this.photo.prompts.findLast((prompt) => distance(cornerOf(prompt)) <= MARKER);
  }

  set view(name) {
    part("stage").dataset.view = name;
  }

  #mark(prompts) {
    const [height, width] = this.photo.size;
    const markers = prompts.map((prompt) => {
      const [x, y] = cornerOf(prompt);
      const marker = document.createElement("i");
      marker.className = `point ${kindOf(prompt)}`;
      marker.title = `Click to take this ${prompt.type} back`;
      return place(marker, { x: (x + 0.5) / width, y: (y + 0.5) / height });
    });
    part("points").replaceChildren(...markers);
    part("boxes").replaceChildren(...prompts.flatMap(shapesOf));
  }

  #layOut() {
    this.tools?.layOut();
    if (this.stage.zoom === 1 || this.#isZoomed || !this.photo || this.photo.error) return;
    this.#isZoomed = true;
    picture.src = address(`/photos/${this.photo.id}/original`, { zoomed: 1 });
  }

  #retry(source) {
    sheet.classList.add("stale");
    setTimeout(() => {
      if (this.photo && !this.photo.error && picture.src === source) picture.src = source;
    }, 1000);
  }

  #fail(message) {
    sheet.hidden = true;
    Object.assign(part("fault"), { textContent: message, hidden: false });
  }
}

/** The SVG element that shows a box or a stroke, in a list. */
function shapesOf(prompt) {
  if (!["box", "stroke"].includes(prompt?.type)) return [];
  const { x0, y0, x1, y1, pixels } = prompt;
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "path");
  const centres = pixels?.map(([x, y]) => `${x + 0.5} ${y + 0.5}`);
  shape.setAttribute("class", `${prompt.type} ${kindOf(prompt)}`);
  shape.setAttribute("d", pixels ? `M${centres.join("L")}h0` : `M${x0} ${y0}H${x1}V${y1}H${x0}Z`);
  shape.setAttribute("stroke-width", prompt.width ?? 1.5);
  return [shape];
}
