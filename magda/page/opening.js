/** The ways to open a study: the button, a drop, and a link. */
(() => {
  const isDicom = async (file) => (await file.slice(128, 132).text().catch(() => "")) === "DICM";

  /** The service can tell whether DICOM files belong together. Of other images, only the clinician can. */
  async function viewsOfOneStudy(files) {
    const areDicom = await Promise.all(files.map(isDicom));
    if (areDicom.every(Boolean)) return files;
    return ask(
      `Are these ${files.length} images views of one study?`,
      "Nothing in them says whose they are. Images that are read together give one report.",
      [["Yes, one patient's study", files], ...files.map((file) => [`Read only ${file.name}`, [file]])]);
  }

  async function openFiles(files) {
    const images = files.length > 1 ? await viewsOfOneStudy(files) : files;
    if (images?.length) openStudy({ images });
  }

  function loadSets() {
    sets.load().catch((error) => {
      const retry = button(error.status === 401 ? "Enter the key" : "Try again", loadSets);
      if (!hasFilm(current)) showProblem(new Error(`The guideline sets could not be listed. ${error.message}`), retry);
      document.addEventListener("sets-loaded", () => retry.isConnected && ($("problem").hidden = true), { once: true });
    });
  }

  $("images").onchange = ({ target }) => openFiles(takeFiles(target));
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (!document.querySelector("dialog[open]")) openFiles([...event.dataTransfer.files]);
  };

  loadSets();
  const linked = new URLSearchParams(location.search).get("study")?.trim();
  if (linked && !$("worklist")) openFromArchive(linked); // A worklist looks among its own studies first.
})();
