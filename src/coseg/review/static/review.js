// What each button and key does, and how the page follows the server.

import { Grid } from "./grid.js";
import { follow, post } from "./server.js";
import { Viewer } from "./viewer.js";

const VIEWS = ["overlay", "outline", "cut-out", "original"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, view])),
  ...{ i: "include", o: "exclude", c: "correct", a: "absent", r: "reset" },
  ...{ z: "undo", Z: "redo", y: "redo", s: "save" },
  ...{ g: "nextGroup", G: "previousGroup", f: "nextFilter", F: "previousFilter" },
  ...{ "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", Enter: "open", Escape: "close" },
};

const photos = [];
const viewer = new Viewer({ onClick: (isContrary) => point(clickIncludes !== isContrary) });
let grid;
let status = {};
let selected = null;
let clickIncludes = true;
let edits = Promise.resolve(); // Sent one at a time, so that they arrive in order.
let pending = 0;

const button = (action) => document.querySelector(`[data-action="${action}"]`);
const press = (action, among) =>
  among.forEach((each) => button(each).setAttribute("aria-pressed", each === action));

function complain(message) {
  Object.assign(document.getElementById("error"), { textContent: message, hidden: !message });
}

function select(id, isOpen = viewer.photo !== null) {
  selected = id;
  if (id === null || !isOpen) viewer.close();
  else if (viewer.photo?.id !== id) viewer.open(photos[id]);
  grid.select(id);
  history.replaceState(null, "", `#${viewer.photo?.id ?? ""}`);
  drawControls();
}

function move(steps) {
  select(grid.neighbour(steps));
  grid.focus();
}

function send(path, { reveals = false } = {}) {
  pending += 1;
  edits = edits.then(async () => {
    try {
      const { id, outline } = await post(path);
      complain(status.error);
      if (reveals) select(id);
      if (outline) viewer.draw(id, outline);
    } catch (error) {
      complain(error.message);
    }
    pending -= 1;
    refreshViewer();
  });
}

function refreshViewer() {
  // The answer to an edit brings the mask, so asking for it meanwhile would only delay it.
  if (viewer.photo && !pending) viewer.update(photos[viewer.photo.id]);
}

function point(isObject) {
  if (!viewer.photo || viewer.photo.error || !("takesClicks" in document.body.dataset)) return;
  const kind = isObject ? "include" : "exclude";
  viewer.mark(kind, viewer.pixel);
  send(`/photos/${selected}/${kind}/${viewer.pixel.join("/")}`);
}

function verdictOf(photo) {
  return photo?.frozen && (photo.status === "absent" ? "absent" : "correct");
}

function mark(kind) {
  if (selected === null || photos[selected].error) return;
  send(`/photos/${selected}/${kind === verdictOf(photos[selected]) ? "thaw" : kind}`);
}

function setClick(includes) {
  clickIncludes = includes;
  press(includes ? "clickIncludes" : "clickExcludes", ["clickIncludes", "clickExcludes"]);
}

function setView(view) {
  viewer.view = view;
  press(view, VIEWS);
}

const ACTIONS = {
  ...Object.fromEntries(VIEWS.map((view) => [view, () => setView(view)])),
  previous: () => select(grid.neighbour(-1)),
  next: () => select(grid.neighbour(1)),
  open: () => select(grid.neighbour(0), true),
  close: () => (select(selected, false), grid.focus()),
  include: () => point(true),
  exclude: () => point(false),
  clickIncludes: () => setClick(true),
  clickExcludes: () => setClick(false),
  correct: () => mark("correct"),
  absent: () => mark("absent"),
  reset: () => mark("reset"),
  undo: () => send("/undo", { reveals: true }),
  redo: () => send("/redo", { reveals: true }),
  save: () => send("/save"),
  zoomIn: () => viewer.stage.zoomBy(1.5),
  zoomOut: () => viewer.stage.zoomBy(1 / 1.5),
  fit: () => viewer.stage.fit(),
  nextGroup: () => grid.cycle("group", 1),
  previousGroup: () => grid.cycle("group", -1),
  nextFilter: () => grid.cycle("filter", 1),
  previousFilter: () => grid.cycle("filter", -1),
};

function onKey(event) {
  const { target, shiftKey } = event;
  const arrow = ARROWS[event.key];
  // Shift decides a letter's case, so that Caps Lock changes nothing.
  const letter = shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const key = event.key.length === 1 ? letter : event.key;
  const action = KEYS[key] ?? KEYS[key.toLowerCase()];
  const isForBrowser =
    event.altKey || ((event.ctrlKey || event.metaKey) && !["undo", "redo", "save"].includes(action));
  const isForControl =
    (target.matches("select") && (key === "Enter" || arrow?.[1])) ||
    (target.matches("button") && key === "Enter");
  if (isForBrowser || isForControl || !(arrow || action)) return;
  event.preventDefault();
  if (!arrow) ACTIONS[action]();
  else if (shiftKey && viewer.photo) viewer.stage.moveAim(...arrow);
  else move(arrow[0] + arrow[1] * grid.columns);
}

function describeStatus() {
  const count = (number, what) => `${number} ${number === 1 ? "photo" : "photos"} ${what}`;
  const changed = photos.filter((photo) => photo.changed && !photo.corrected).length;
  if (status.isStopped) return "Stopped";
  if (status.saving !== null) return `Saving… ${Math.round(100 * status.saving)}%`;
  if (status.updating) return "Updating the group…";
  if (!status.unsaved) return photos.some((photo) => photo.corrected) ? "Saved" : "";
  return `To save: ${count(status.unsaved, "corrected")}${changed ? `, ${changed} more changed` : ""}`;
}

function drawControls() {
  const photo = photos[selected];
  const line = document.getElementById("status");
  if (line.textContent !== describeStatus()) line.textContent = describeStatus();
  line.classList.toggle("busy", status.updating || status.saving !== null);
  button("undo").disabled = !status.canUndo;
  button("redo").disabled = !status.canRedo;
  button("save").disabled = !status.unsaved || status.saving !== null;
  button("reset").disabled = !photo?.corrected;
  button("absent").disabled = Boolean(photo?.error);
  button("correct").disabled = Boolean(photo?.error) || verdictOf(photo) === "absent";
  press(verdictOf(photo), ["correct", "absent"]);
}

function start() {
  grid = new Grid(photos, {
    onOpen: (id) => select(id, true),
    onFocus: (id) => viewer.photo || select(id),
    onFilter: select,
  });
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", ({ target }) =>
    ACTIONS[target.closest("[data-action]")?.dataset.action]?.(),
  );
  const reopened = photos[location.hash.slice(1)];
  if (reopened?.path) select(reopened.id, true);
}

follow((news) => {
  if (news.status.error !== status.error) complain(news.status.error);
  status = news.status;
  for (const photo of news.photos) photos[photo.id] = photo;
  if (grid) grid.update(news.photos);
  else start();
  if (news.photos.some((photo) => photo.id === viewer.photo?.id)) refreshViewer();
  drawControls();
}).catch((error) => {
  complain(error.message);
  status = { saving: null, isStopped: true };
  drawControls();
});
