// The overlays, the least confident first. Tiles are made as they scroll into reach.

import { address } from "./server.js";

const BATCH = 96;
const DOUBTFUL = Number(document.body.dataset.doubtful);
const FILTERS = {
  All: () => true,
  Doubtful: (photo) => photo.confidence < DOUBTFUL && !photo.corrected && !photo.error,
  Changed: (photo) => photo.taught,
  Corrected: (photo) => photo.corrected,
  Uncorrected: (photo) => !photo.corrected && photo.status !== "failed",
  Found: (photo) => photo.status === "found",
  Absent: (photo) => photo.status === "absent",
  Failed: (photo) => Boolean(photo.error),
};

const [grid, end, group, filter, template] = ["grid", "end", "group", "filter", "tile"].map((id) =>
  document.getElementById(id),
);

export class Grid {
  #photos;
  #tiles = new Map();
  #order = [];
  #selected = null;
  #nearEnd = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && this.#extend(this.#tiles.size + BATCH),
    { root: grid.parentElement, rootMargin: "600px" },
  );

  /** `photos` is indexed by id and kept current by the caller. */
  constructor(photos, filters, { onOpen, onFocus, onFilter }) {
    this.#photos = photos;
    const groups = [...new Set(photos.map((photo) => photo.group))].sort();
    group.append(new Option("All groups", ""), ...groups.map((name) => new Option(name, name)));
    group.hidden = groups.length < 2;
    filter.append(...Object.keys(FILTERS).map((name) => new Option(name, name)));
    for (const select of [group, filter]) {
      select.value = filters[select.id];
      select.selectedIndex = Math.max(select.selectedIndex, 0);
      // After a choice with the pointer, the keys belong to the photos again.
      let isPointed = false;
      select.addEventListener("pointerdown", () => (isPointed = true));
      select.addEventListener("keydown", () => (isPointed = false));
      select.addEventListener("change", () => {
        if (isPointed) select.blur();
        this.#arrange();
        onFilter(this.#order.includes(this.#selected) ? this.#selected : (this.#order[0] ?? null));
      });
    }
    for (const [type, listener] of [["click", onOpen], ["focusin", onFocus]]) {
      grid.addEventListener(type, ({ target }) => {
        const tile = target.closest(".tile");
        if (tile) listener(Number(tile.dataset.id));
      });
    }
    this.#arrange();
  }

  /** Redraws photos in place, and adds those that now match. Tiles never move under the pointer. */
  update(photos) {
    const listed = new Set(this.#order);
    for (const photo of photos) {
      if (this.#tiles.has(photo.id)) this.#draw(photo);
      else if (!listed.has(photo.id) && this.#matches(photo)) this.#order.push(photo.id);
    }
    if (this.#tiles.size === listed.size) this.#extend(listed.size + BATCH);
    this.#count();
  }

  get filters() {
    return { group: group.value, filter: filter.value };
  }

  /** Keys act on the selected photo, so it gets a tile even if the filters would hide it. */
  select(id) {
    if (id !== null && !this.#order.includes(id)) this.#order.push(id);
    this.#tiles.get(this.#selected)?.removeAttribute("aria-current");
    this.#selected = id;
    this.#extend(this.#order.indexOf(id) + 1);
    const tile = this.#tiles.get(id);
    tile?.setAttribute("aria-current", "true");
    tile?.scrollIntoView({ block: "nearest" });
  }

  focus() {
    this.#tiles.get(this.#selected)?.focus({ preventScroll: true });
  }

  /** The photo `steps` tiles from the selected one, or the first if none is selected. */
  neighbour(steps) {
    const position = this.#order.indexOf(this.#selected);
    return this.#order[position < 0 ? 0 : position + steps] ?? this.#selected;
  }

  get columns() {
    return getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  }

  cycle(which, step) {
    const select = { group, filter }[which];
    select.selectedIndex = (select.selectedIndex + step + select.length) % select.length;
    select.dispatchEvent(new Event("change"));
  }

  #matches(photo, status = filter.value) {
    return (!group.value || photo.group === group.value) && FILTERS[status](photo);
  }

  #arrange() {
    const rank = (photo) => (photo.status === "failed" ? 2 : photo.confidence);
    const shown = this.#photos.filter((photo) => this.#matches(photo));
    this.#order = shown.sort((one, other) => rank(one) - rank(other)).map((photo) => photo.id);
    this.#tiles.clear();
    grid.replaceChildren();
    grid.parentElement.scrollTop = 0;
    this.#extend(BATCH);
    this.#count();
  }

  #extend(count) {
    const added = this.#order.slice(this.#tiles.size, count);
    for (const id of added) {
      const tile = template.content.firstElementChild.cloneNode(true);
      tile.dataset.id = id;
      this.#tiles.set(id, tile);
      grid.append(tile);
      this.#draw(this.#photos[id]);
    }
    if (added.length) {
      // Observing anew reports at once if the end is still in reach.
      this.#nearEnd.disconnect();
      this.#nearEnd.observe(end);
    }
  }

  #count() {
    end.textContent = this.#order.length ? "" : "No photo matches these filters.";
    for (const option of filter.options) {
      const count = this.#photos.filter((photo) => this.#matches(photo, option.value)).length;
      const text = `${option.value} (${count})`;
      if (option.text !== text) option.text = text;
    }
  }

  #draw(photo) {
    const tile = this.#tiles.get(photo.id);
    const [image, tags, name, confidence] = ["img", ".tags", ".name", ".confidence"].map((part) =>
      tile.querySelector(part),
    );
    const hasFailed = photo.status === "failed";
    const source = address(`/photos/${photo.id}/preview`, { version: photo.preview });
    image.hidden = Boolean(photo.error);
    Object.assign(tile.querySelector(".reason"), { textContent: photo.error, hidden: !photo.error });
    if (!photo.error && image.getAttribute("src") !== source) image.src = source;
    // The group's own name would crowd out the photo's.
    name.textContent = group.value ? photo.path.replace(`${photo.group}/`, "") : photo.path;
    name.title = photo.path;
    confidence.textContent = hasFailed ? "" : photo.confidence.toFixed(2);
    confidence.classList.toggle("doubtful", photo.confidence < DOUBTFUL);
    tags.replaceChildren(...tagsOf(photo));
  }
}

function tagsOf(photo) {
  const isAbsent = photo.status === "absent";
  return [
    photo.status === "failed" && ["Failed", "failed"],
    photo.error && photo.status !== "failed" && ["Missing", "failed"],
    isAbsent && ["Absent", photo.frozen ? "corrected" : ""],
    photo.edited && ["Edited", "corrected"],
    photo.frozen && !isAbsent && ["Correct", "corrected"],
    photo.corrected && !photo.frozen && ["Corrected", "corrected"],
    photo.taught && ["Changed", "changed"],
  ]
    .filter(Boolean)
    .map(([textContent, kind]) =>
      Object.assign(document.createElement("span"), { textContent, className: `tag ${kind}` }),
    );
}
