/** Which screen the address names: the worklist, `?audit`, or `?study=` with an entry's id or a StudyInstanceUID. */
const screens = (() => {
  function show(name, isUploaded = false) {
    for (const id of ["worklist", "study", "audit"]) $(id).hidden = id !== name;
    document.body.dataset.screen = name;
    document.body.toggleAttribute("data-uploaded", isUploaded); // Only then can it be read again in another way.
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.screen === name ? "page" : null;
  }

  async function openByUid(uid) {
    const signal = leaveStudy("Opening…");
    const found = await request(`studies?${new URLSearchParams({ uid })}`).then((response) => response.json()).catch((error) => error);
    if (signal.aborted) return;
    showStatus("");
    if (found instanceof Error) return showProblem(found, button("Try again", open));
    if (found.total === 1) return review.openStored(found.studies[0].id);
    if (found.total === 0) return openFromArchive(uid);
    show("worklist"); // Several patients' studies have this UID, so the reader must choose.
    worklist.find(uid);
  }

  function open() {
    const query = new URLSearchParams(location.search), study = query.get("study")?.trim();
    show(study ? "study" : query.has("audit") ? "audit" : "worklist");
    worklist.refresh();
    if (study) return /^[0-9a-f]{32}$/.test(study) ? review.openStored(study) : openByUid(study);
    leaveStudy("");
    if (query.has("audit")) audit.open();
  }

  function go(address) {
    history.pushState(null, "", address);
    open();
  }

  function follow(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(event.currentTarget.href);
  }

  for (const link of document.querySelectorAll("nav a")) link.onclick = follow;
  addEventListener("popstate", open);
  document.addEventListener("study-sent", () => {
    history[$("study").hidden ? "pushState" : "replaceState"](null, "", "./"); // The address named another study.
    show("study", true);
  });
  document.addEventListener("study-closed", () => go("./"));
  return { open, go, follow };
})();

screens.open();
