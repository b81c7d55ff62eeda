// What each button and key does, and how the page follows the server.

import { Grid } from "./grid.js";
import { Outbox, follow } from "./server.js";
import { Viewer } from "./viewer.js";

const TAKES_CLICKS = "takesClicks" in document.body.dataset;
const TOOLS = [...(TAKES_CLICKS ? ["include", "exclude", "box"] : ["pan"]), "brush", "eraser"];
const VIEWS = ["overlay", "outline", "cut-out", "original"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, view])),
  ...{ p: TOOLS[0], x: "box", b: "brush", e: "eraser", "[": "narrower", "]": "wider" },
  ...{ i: "includeAim", o: "excludeAim" },
  ...{ c: "correct", n: "correctAndNext", k: "keep", a: "absent", r: "reset" },
  ...{ z: "undo", Z: "redo", y: "redo", s: "save" },
  ...{ g: "nextGroup", G: "previousGroup", f: "nextFilter", F: "previousFilter" },
  ...{ "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", Enter: "open", Escape: "close" },
};

const photos = [];
const viewer = new Viewer(draw);
let grid;
let outbox;
let status = {};
let selected = null;
let isSilent = false;
let complaint = null;

const button = (action) => document.querySelector(`[data-action="${action}"]`);
const press = (action, among) =>
  among.forEach((each) => button(each).setAttribute("aria-pressed", each === action));
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function select(id, isOpen = viewer.photo !== null) {
  selected = id;
  if (id === null || !isOpen) viewer.close();
  else if (viewer.photo?.id !== id) viewer.open(photos[id]);
  grid.select(id);
  remember();
  refresh();
}

/** Keeps the filters and the open photo in the address. Opening is a step that Back takes back. */
function remember() {
  const isOpen = viewer.photo !== null;
  const hash = `#${new URLSearchParams({ ...grid.filters, ...(isOpen && { photo: selected }) })}`;
  if (isOpen && !history.state?.isOpen) history.pushState({ isOpen }, "", hash);
  else if (!isOpen && history.state?.isOpen) {
    history.replaceState({}, "", hash);
    history.back();
  } else history.replaceState({ isOpen }, "", hash);
}

function move(steps) {
  select(grid.neighbour(steps));
  grid.focus();
}

function send(action) {
  outbox.send(action);
  refresh();
}

function onAnswer(action, { error, id, outline }) {
  complaint = error?.message ?? status.error;
  if (action.kind === "command" && id !== undefined) select(id);
  if (outline) viewer.draw(id, outline);
  refresh();
}

function draw(prompt) {
  const marked = prompt.type === "point" && viewer.promptUnder(prompt);
  send({ kind: marked ? "withdraw" : "draw", photo: selected, prompt: marked || prompt });
}

function pointAtAim(isObject) {
  if (!viewer.photo || viewer.photo.error || !TAKES_CLICKS) return;
  const { aim } = viewer.stage;
  if (aim) draw(viewer.tools.pointAt(aim, isObject));
  else viewer.stage.moveAim(0, 0);
}

function verdictOf(photo) {
  return photo?.frozen && (photo.status === "absent" ? "absent" : "correct");
}

function mark(verdict) {
  if (selected !== null && !photos[selected].error) send({ kind: "mark", photo: selected, verdict });
}

const toggle = (verdict) => mark(verdict === verdictOf(photos[selected]) ? "thaw" : verdict);
const command = (name) => send({ kind: "command", name });

function setTool(tool) {
  viewer.tools.tool = tool;
  press(tool, TOOLS);
}

function setView(view) {
  viewer.view = view;
  press(view, VIEWS);
}

// A key zooms about the aim. A button is pressed far from it, and zooms about the view's centre.
const zoom = (factor) => () => viewer.photo && viewer.stage.zoomBy(factor, viewer.stage.aim);

const ACTIONS = {
  ...Object.fromEntries(VIEWS.map((view) => [view, () => setView(view)])),
  ...Object.fromEntries(TOOLS.map((tool) => [tool, () => setTool(tool)])),
  ...Object.fromEntries(["undo", "redo", "save"].map((name) => [name, () => command(name)])),
  previous: () => select(grid.neighbour(-1)),
  next: () => select(grid.neighbour(1)),
  open: () => select(grid.neighbour(0), true),
  close: () => (select(selected, false), grid.focus()),
  includeAim: () => pointAtAim(true),
  excludeAim: () => pointAtAim(false),
  narrower: () => viewer.tools.widen(1 / 1.3),
  wider: () => viewer.tools.widen(1.3),
  correct: () => toggle("correct"),
  correctAndNext: () => (mark("correct"), move(1)),
  keep: () => photos[selected]?.taught && mark("keep"),
  absent: () => toggle("absent"),
  reset: () => mark("reset"),
  zoomIn: zoom(1.5),
  zoomOut: zoom(1 / 1.5),
  fit: () => viewer.stage.fit(),
  nextGroup: () => grid.cycle("group", 1),
  previousGroup: () => grid.cycle("group", -1),
  nextFilter: () => grid.cycle("filter", 1),
  previousFilter: () => grid.cycle("filter", -1),
};

function onKey(event) {
  const { target, shiftKey } = event;
  if (target.matches("select, input")) {
    // What is typed into a control belongs to it, until Escape leaves it.
    if (event.key === "Escape") target.blur();
    return;
  }
  const arrow = ARROWS[event.key];
  // Shift decides a letter's case, so that Caps Lock changes nothing.
  const letter = shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const key = event.key.length === 1 ? letter : event.key;
  const action = KEYS[key] ?? KEYS[key.toLowerCase()];
  // Many keyboards give brackets only with Alt or AltGr.
  const hasModifier = !"[]".includes(key) && (event.altKey || event.ctrlKey || event.metaKey);
  const isForBrowser = hasModifier && (event.altKey || !["undo", "redo", "save"].includes(action));
  const isForButton = target.matches("button") && key === "Enter";
  if (isForBrowser || isForButton || !(arrow || ACTIONS[action])) return;
  event.preventDefault();
  if (!arrow) ACTIONS[action]();
  else if (shiftKey && viewer.photo) viewer.stage.moveAim(...arrow);
  else move(arrow[0] + arrow[1] * grid.columns);
}

function describeStatus() {
  const changed = photos.filter((photo) => photo.taught).length;
  if (isSilent) return "Not connected";
  if (status.saving !== null) return `Saving… ${Math.round(100 * status.saving)}%`;
  if (status.updating) return "Updating the group…";
  if (!status.unsaved) return photos.some((photo) => photo.corrected) ? "Saved" : "";
  const others = changed ? `, ${changed} more changed` : "";
  return `To save: ${count(status.unsaved, "photo")} corrected${others}`;
}

function describeSilence() {
  const { length } = outbox.waiting;
  const stored = length
    ? `Not stored: your last ${count(length, "action")}. All before that is stored.`
    : "All that you did is stored.";
  return `coseg review does not answer. ${stored} If it has stopped, start it again and open the new address.`;
}

function refresh() {
  const photo = photos[selected];
  const [line, notice] = ["status", "error"].map((id) => document.getElementById(id));
  const [state, fault] = [describeStatus(), (isSilent ? describeSilence() : complaint) ?? ""];
  // Screen readers repeat any text that is set.
  if (line.textContent !== state) line.textContent = state;
  if (notice.textContent !== fault) Object.assign(notice, { textContent: fault, hidden: !fault });
  line.classList.toggle("busy", status.updating || status.saving !== null);
  button("undo").disabled = !status.canUndo;
  button("redo").disabled = !status.canRedo;
  button("save").disabled = isSilent || !status.unsaved || status.saving !== null;
  button("reset").disabled = !photo?.corrected;
  button("absent").disabled = Boolean(photo?.error);
  button("correct").disabled = Boolean(photo?.error) || verdictOf(photo) === "absent";
  press(verdictOf(photo), ["correct", "absent"]);
  const unanswered = outbox.waiting.filter((each) => each.kind === "draw" && each.photo === selected);
  if (viewer.photo) viewer.update(photo, unanswered.map((each) => each.prompt));
}

function start() {
  const wanted = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { photo, ...filters } = wanted();
  grid = new Grid(photos, filters, {
    onOpen: (id) => select(id, true),
    onFocus: (id) => viewer.photo || select(id),
    onFilter: select,
  });
  outbox = new Outbox(onAnswer);
  setTool(TOOLS[0]);
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", ({ target }) =>
    ACTIONS[target.closest("[data-action]")?.dataset.action]?.(),
  );
  addEventListener("popstate", () => {
    const reopened = photos[wanted().photo];
    select(reopened?.id ?? selected, Boolean(reopened));
  });
  if (!history.state?.isOpen) remember();
  if (photos[photo]?.path) select(Number(photo), true);
}

follow(
  (news) => {
    if (news.status.error !== status.error) complaint = news.status.error;
    [status, isSilent] = [news.status, false];
    for (const photo of news.photos) photos[photo.id] = photo;
    if (grid) grid.update(news.photos);
    else start();
    refresh();
  },
  () => {
    isSilent = true;
    if (grid) refresh();
  },
).catch((error) => {
  complaint = `${error.message} Reload the page.`;
  refresh();
});
