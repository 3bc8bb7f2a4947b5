/** The study on the screen, and asking for its report. */
let images = [], archived = "", ownGuidelines = null, overridden = false, latestRequest = 0;
const CONTEXT = ["history", "study-time", "prior-image"];

function showProblem(error) {
  const refused = error.type === "urn:magda:not-a-chest-film";
  const override = () => {
    overridden = true;
    diagnose();
  };
  $("problem").replaceChildren(element("div", {},
    element("strong", {}, refused ? "This image was not read" : "There is no report"),
    element("p", {}, error.message),
    refused
      ? element("button", { onclick: override }, "It is an upright frontal chest film: read it")
      : images.length > 0 && element("button", { onclick: diagnose }, "Try again")));
  $("problem").hidden = false;
}

/** An old report must never stand beside a new study. Returns the number of what is to come in its place. */
function clearScreen(status) {
  $("report").replaceChildren();
  viewer.load([]);
  $("problem").hidden = $("print").disabled = $("welcome").hidden = true;
  $("status").textContent = status;
  document.dispatchEvent(new Event("study-left"));
  return ++latestRequest;
}

function leaveStudy(status) {
  for (const id of CONTEXT) $(id).value = "";
  [images, archived, overridden] = [[], "", false];
  return clearScreen(status);
}

async function diagnose() {
  if (!images.length && !archived) return;
  const turn = clearScreen("Reading…");
  document.dispatchEvent(new Event("study-sent"));
  const answer = await call("diagnose", {
    image: images,
    study_uid: archived,
    guidelines: $("guidelines").value,
    guidelines_file: !$("guidelines").value && ownGuidelines,
    history: [...$("history").files],
    study_time: $("history").files.length && $("study-time").value,
    prior_image: [...$("prior-image").files],
    override_gate: overridden,
    heat_maps: true,
    previews: true,
  }).then((response) => response.json()).catch((error) => error);
  if (turn !== latestRequest) return;
  $("status").textContent = images.map((image) => image.name).join(", ");
  $("welcome").hidden = false;
  if (answer instanceof Error) return showProblem(answer);
  showReport(answer);
  document.dispatchEvent(new CustomEvent("study-read", { detail: answer }));
}

function openStudy(files) {
  if (!files.length) return;
  if (images.length || archived || document.querySelector("#review:not([hidden])")) for (const id of CONTEXT) $(id).value = ""; // They were another study's.
  [images, archived, overridden] = [[...files], "", false];
  $("images").value = "";
  diagnose();
}

function openFromArchive(uid) {
  if (!("archive" in document.body.dataset)) {
    return showProblem(new Error("magda does not have that study, and has no DICOMweb server to fetch it from."));
  }
  archived = uid;
  diagnose();
}

function useOwnGuidelines(file) {
  if (!ownGuidelines) $("guidelines").append(new Option("your own", ""));
  [ownGuidelines, $("guidelines").value] = [file, ""];
  diagnose();
}

$("images").onchange = ({ target }) => openStudy(target.files);
$("guidelines").onchange = diagnose;
$("open-context").onclick = () => $("context").showModal();
$("context").onclose = () => {
  if ($("context").returnValue === "go") diagnose();
  $("context").returnValue = "";
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (!document.querySelector("dialog[open]")) openStudy(event.dataTransfer.files);
};

call("guidelines")
  .then((response) => response.json())
  .then((sets) => $("guidelines").prepend(...sets.map((set) => new Option(set.name, set.name, set.default, set.default))))
  .then(() => {
    const linked = new URLSearchParams(location.search).get("study");
    if (linked && !$("worklist")) openFromArchive(linked.trim()); // A worklist looks among its own studies first.
  })
  .catch(showProblem);
