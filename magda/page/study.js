/**
 * The study on the screen. It is one object that is replaced whole, and all that is sent comes from it, never from
 * a form. So nothing of one patient can stay behind for the next.
 */
const NO_STUDY = Object.freeze({ images: [], uid: "", overridesGate: false, attached: NOTHING_ATTACHED, leftBehind: null });
let current = NO_STUDY;
let currentReport = null;
let readFilms = null; // the `images` of the last study that got a report
let turn = new AbortController(); // It is aborted when what it was to show is no longer wanted.

const hasFilm = (study) => study.images.length > 0 || study.uid !== "";

function showProblem(error, ...actions) {
  fill($("problem"),
    element("strong", {}, isFilmRefused(error) ? "This image was not read" : "There is no report"),
    element("p", {}, error.message),
    actions);
  $("problem").hidden = false;
}

function showStatus(text, mayCancel = false) {
  $("status").textContent = text;
  $("cancel").hidden = !mayCancel;
}

/** An old report must never stand beside a new study. Returns the signal of what is to come in its place. */
function clearScreen(status) {
  turn.abort();
  turn = new AbortController();
  currentReport = null;
  fill($("report"));
  fill($("unused"));
  fill($("limits"));
  subject.clear();
  viewer.load([]);
  $("problem").hidden = $("print").disabled = $("welcome").hidden = true;
  showStatus(status);
  document.dispatchEvent(new Event("study-left"));
  return turn.signal;
}

function leaveStudy(status) {
  current = NO_STUDY;
  $("context").close();
  return clearScreen(status);
}

/** The same study with these changes, read again. */
const revise = (changes) => showStudy({ ...current, ...changes });

async function showStudy(study) {
  current = Object.freeze(study);
  const signal = clearScreen("");
  if (!hasFilm(study)) return showWelcome(study);
  showStatus("Reading…", true);
  subject.show("Not read yet", partsOfStudy(study));
  showUnused(study);
  document.dispatchEvent(new Event("study-sent"));
  const answer = await readStudy(study, signal).catch((error) => error);
  if (signal.aborted) return;
  showStatus("");
  await (answer instanceof Error ? showFailure(study, answer, signal) : showAnswer(study, answer, signal));
}

function showWelcome(study) {
  $("welcome").hidden = false;
  if (attachedKinds(study.attached).length) subject.show("For the next film that you open", partsOfStudy(study));
}

async function showAnswer(study, { report, faults }, signal) {
  currentReport = report;
  readFilms = study.images;
  subject.show(report, partsOfStudy(study, faults));
  showUnused(study, faults);
  showReport(report);
  document.dispatchEvent(new CustomEvent("study-read", { detail: report }));
  if (!study.attached.earlierFilm || faults.earlierFilm) return;
  const earlier = await requestPreview(study.attached.earlierFilm, signal);
  if (earlier && !signal.aborted) viewer.showEarlier(earlier);
}

async function showFailure(study, error, signal) {
  const override = button("It is an upright frontal chest film: read it", () => revise({ overridesGate: true }));
  showProblem(error, isFilmRefused(error) ? override : button("Try again", () => revise({})));
  subject.show("Not read", partsOfStudy(study));
  if (!isFilmRefused(error) || study.images.length !== 1) return;
  const film = await requestPreview(study.images[0], signal); // Nobody can vouch for a film unseen.
  if (!film || signal.aborted) return;
  subject.show(film, partsOfStudy(study));
  viewer.load([{ ...film, number: 1, objection: "it was not read" }]);
}

function partsOfStudy(study, faults = {}) {
  const removing = (change) => () => {
    change();
    $("images").focus(); // The button that had it is gone.
  };
  const closeStudy = () => {
    showStudy(NO_STUDY);
    document.dispatchEvent(new Event("study-closed"));
  };
  const removeImage = (image) => revise({ images: study.images.filter((other) => other !== image) });
  const films = study.images.map((image) => ({
    text: `Film: ${image.name}`,
    remove: removing(study.images.length > 1 ? () => removeImage(image) : closeStudy),
  }));
  if (study.uid) films.push({ text: "Film: from the PACS", remove: removing(closeStudy) });
  const attachments = attachedKinds(study.attached).map((kind) => ({
    text: attachmentName(study.attached, kind),
    isUnused: kind in faults,
    remove: removing(() => revise({ attached: without(study.attached, [kind]) })),
  }));
  const { studyTime } = study.attached;
  if (studyTime) {
    const remove = removing(() => revise({ attached: without(study.attached, ["studyTime"]) }));
    films.push({ text: `Film's date: ${statedTime(studyTime)}`, remove });
  }
  return [...films, ...attachments];
}

/** Whatever the clinician added and the report did not use. */
function showUnused({ attached, leftBehind }, faults = {}) {
  const faulty = Object.entries(faults).map(([kind, error]) => notice(
    element("strong", {}, `Read without “${attachmentName(attached, kind)}”. `),
    inPlainWords(error.message, kind === "records" ? attached.records : null), " ",
    button("Correct it", () => $("open-context").click())));
  const names = leftBehind && attachedKinds(leftBehind).map((kind) => `“${attachmentName(leftBehind, kind)}”`).join(" and ");
  fill($("unused"), faulty, leftBehind && notice(
    element("strong", {}, `Read without ${names}, `), "which you added for a film that was not read. ",
    button("It is this patient's: use it", () => revise({ attached: leftBehind, leftBehind: null }))));
}

/** What was added before any film is for this one. What belonged to another film never is, unless the clinician says so. */
function openStudy(film) {
  const { attached, leftBehind } = current;
  const isAnyAttached = attachedKinds(attached).length > 0;
  $("context").close();
  if (!hasFilm(current)) return showStudy({ ...NO_STUDY, ...film, attached: isAnyAttached ? attached : NOTHING_ATTACHED });
  const wasRead = currentReport || current.images.some((image) => readFilms?.includes(image));
  const neverUsed = isAnyAttached ? without(attached, ["studyTime"]) : leftBehind;
  return showStudy({ ...NO_STUDY, ...film, leftBehind: wasRead ? null : neverUsed });
}

function openFromArchive(uid) {
  if ("archive" in document.body.dataset) return openStudy({ uid });
  showProblem(new Error("magda does not have that study, and has no DICOMweb server to fetch it from."));
}

$("cancel").onclick = () => {
  turn.abort();
  showStatus("");
  showFailure(current, new Error("You cancelled the reading."));
  $("problem").querySelector("button").focus();
};
document.addEventListener("set-chosen", () => hasFilm(current) && revise({}));
