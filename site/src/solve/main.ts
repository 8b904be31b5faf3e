// The Solve page: connects its controls to the workspace, and keeps the work in the tab's history.
import "../style/site.css";
import "./solve.css";
import "./board.css";
import "./charts.css";
import "./worksheet.css";
import { Core, preload } from "../core/core";
import { reveal } from "../ui/banner";
import { byId, h, onClick, onReturn } from "../ui/dom";
import { readFile, takeFiles } from "../ui/files";
import { startPage } from "../ui/page";
import { Task } from "../ui/task";
import { check, hint } from "./by-hand";
import { readText } from "./calls";
import { examples, findExample } from "./examples";
import { exportTask, startExports } from "./exports";
import { hasCodes, withControlPictures } from "./garbled";
import { recalled, remember, type Work } from "./history";
import { fromLink } from "./link";
import { restoreMaker, saveMaker, startMaker } from "./maker";
import { changedOptions, puzzleBox, maxPuzzleBytes, setOptions, startOptions } from "./options";
import { Puzzle } from "./puzzle";
import { hideLink, startSharing } from "./share";
import { dropStaleOptions, ifUnchanged, isCorrection, type Origin } from "./source";
import { Workspace } from "./workspace";

const exampleBox = byId("examples", HTMLSelectElement);
const fileTask = new Task(byId("file-task", HTMLElement));
/** Files are decoded by a core of their own, so that opening one does not wait for a long solve. */
const fileCore = new Core();

let origin: Origin | undefined;
let lastText = "";

const currentWork = (): Work => ({
  text: puzzleBox.value,
  options: changedOptions(),
  origin,
  workspace: workspace.save(),
  maker: saveMaker(),
});
const save = () => remember(currentWork);
const workspace = new Workspace(save);

/** Drops what was made of the old text or options, and returns the puzzle that the form now holds. */
function newPuzzle(): Puzzle {
  lastText = puzzleBox.value;
  exampleBox.value = findExample(lastText)?.name ?? "";
  exportTask.stop("the puzzle changed");
  if (!fileTask.running) fileTask.cancel();
  hideLink();
  return new Puzzle(ifUnchanged(origin));
}

function textEdited() {
  if (!isCorrection(lastText, puzzleBox.value)) workspace.pins.clearSilently();
  origin = dropStaleOptions(origin);
  workspace.open(newPuzzle(), "hand");
}

/** Opens a puzzle unsolved, so that nothing is given away. */
function open(supplied: Origin) {
  if (supplied.text !== puzzleBox.value) workspace.pins.clearSilently();
  origin = supplied;
  puzzleBox.value = supplied.text;
  setOptions(supplied.options);
  workspace.open(newPuzzle(), "hand");
}

/** Opens what the tab's history entry or its address holds, and reports whether there was anything. */
function openLocation(): boolean {
  const work = recalled();
  if (!work?.workspace) {
    const supplied = work ?? fromLink();
    if (supplied) open(supplied);
    return supplied !== undefined;
  }
  origin = work.origin;
  puzzleBox.value = work.text;
  setOptions(work.options);
  if (work.maker) restoreMaker(work.maker);
  workspace.restore(newPuzzle(), work.workspace);
  return true;
}

function openFile(file: File) {
  void fileTask.queue("Reading the file", async (signal) => {
    const text = await readText(null, { data: await readFile(file, maxPuzzleBytes), signal, core: fileCore });
    puzzleBox.value = withControlPictures(text);
    textEdited();
  });
}

function solveNow() {
  void workspace.enter(workspace.mode === "exact" ? "exact" : "solver");
  reveal(byId("solve-task", HTMLElement));
}

const refuseFile = (error: unknown) => fileTask.fail(error);

onClick("solve", solveNow);
puzzleBox.addEventListener("input", textEdited);
puzzleBox.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  if (!hasCodes(text)) return;
  event.preventDefault();
  puzzleBox.setRangeText(withControlPictures(text), puzzleBox.selectionStart, puzzleBox.selectionEnd, "end");
  textEdited();
});
byId("puzzle-zone", HTMLElement).addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) solveNow();
});
takeFiles(byId("puzzle-choose", HTMLButtonElement), byId("puzzle-zone", HTMLElement), openFile, refuseFile);
exampleBox.append(...examples.map(({ name }) => h("option", {}, name)));
exampleBox.addEventListener("change", () => {
  const example = examples.find(({ name }) => name === exampleBox.value);
  if (example) open({ text: example.text, options: {} });
});

for (const id of ["modes", "order"]) byId(id, HTMLElement).addEventListener("change", () => void workspace.enter(workspace.mode));
onClick("hint", () => hint(workspace));
onClick("check", () => check(workspace));
onClick("undo", () => workspace.pins.undo());
onClick("redo", () => workspace.pins.redo());
onClick("clear", () => workspace.pins.clear());
addEventListener("keydown", (event) => {
  if (event.target instanceof Element && event.target.closest("textarea, input:not([type=radio]), dialog")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") workspace.deselect();
  if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) workspace.pins.redo();
  else workspace.pins.undo();
});

startOptions(() => workspace.open(newPuzzle(), workspace.mode), refuseFile);
startExports(workspace);
startSharing(
  () => ({ text: puzzleBox.value, options: changedOptions(), token: ifUnchanged(origin)?.token }),
  (error) => exportTask.fail(error),
);
startMaker(open, save);
// An option or the maker's text is saved as it is typed, before its field is left.
for (const id of ["options", "maker"]) byId(id, HTMLElement).addEventListener("input", save);
addEventListener("popstate", () => {
  if (!openLocation()) save();
});
onReturn(openLocation);

startPage(preload());
if (!openLocation()) open({ text: examples[0].text, options: {} });
