/** The History dialog. It works on a copy of what is attached, which only "Use them" hands to the study. */
(() => {
  const fields = $("record").elements;
  let draft = NOTHING_ATTACHED;

  const records = () => draft.records ?? [];
  const filmTime = () => currentReport?.study?.time;
  /** People type the hospital's own time, which is the film's zone too. */
  const joined = (date, hour) => (date && hour ? `${date}T${hour}${/[+-]\d\d:\d\d$/.exec(filmTime())?.[0] ?? ""}` : date);
  const isTyping = () => ["text", "test", "result"].some((name) => !fields[name].matches(":disabled") && fields[name].value.trim());

  function change(changes) {
    draft = { ...draft, ...changes };
    draw();
  }

  function setRecords(list) {
    const newestFirst = list.toSorted((one, other) => other.time.localeCompare(one.time));
    change({ records: list.length ? newestFirst : null });
  }

  function recordRow(record) {
    const name = `${capital(record.kind)}, ${statedTime(record.time)}`;
    const remove = () => {
      setRecords(records().filter((other) => other !== record));
      fields.kind.focus();
    };
    const edit = () => {
      if (isTyping() && !addTyped()) return;
      remove();
      putInForm(record);
    };
    return element("li", {},
      element("small", {}, name),
      element("p", {}, record.text ?? `${record.name} ${record.value} ${record.unit}`),
      button("Edit", edit, `Edit ${name}`), " ", button("Remove", remove, `Remove ${name}`));
  }

  function fileRow(kind) {
    const name = attachmentName(draft, kind);
    return element("li", {}, element("p", {}, name), button("Remove", () => change({ [kind]: null }), `Remove ${name}`));
  }

  function draw() {
    const files = attachedKinds(draft).filter((kind) => kind !== "records");
    fill($("records"), records().map(recordRow), files.map(fileRow));
    $("no-records").hidden = attachedKinds(draft).length > 0;
  }

  function showKind() {
    const isLab = fields.kind.value === "lab";
    $("lab-fields").hidden = $("lab-fields").disabled = !isLab;
    $("text-fields").hidden = $("text-fields").disabled = isLab;
  }

  function putInForm({ kind, time = "", text = "", name = "", value = "", unit = "" }) {
    const values = { kind, date: time.slice(0, 10), hour: time.slice(11, 16), text, test: name, result: value, unit };
    for (const [field, typed] of Object.entries(values)) fields[field].value = typed;
    showKind();
  }

  function addTyped() {
    if (!$("record").reportValidity()) return false;
    const kind = fields.kind.value;
    const content = kind === "lab"
      ? { name: fields.test.value, value: fields.result.value, unit: fields.unit.value }
      : { text: fields.text.value };
    setRecords([...records(), { kind, time: joined(fields.date.value, fields.hour.value), ...content }]);
    putInForm({ kind });
    return true;
  }

  function open() {
    const when = current.attached.studyTime || "";
    draft = current.attached;
    putInForm({ kind: "report" });
    $("study-date").value = when.slice(0, 10);
    $("study-hour").value = when.slice(11, 16);
    $("study-time").hidden = Boolean(filmTime()) && filmTime().includes("T") && !when;
    fill($("context-title"), "History", currentReport?.patient && [" of ", patientName(currentReport)]);
    draw();
    $("context").showModal();
  }

  function use() {
    if (isTyping() && !addTyped()) return;
    // A file may state the film's time, and so may a film that has not been read yet.
    $("study-date").required = Boolean(draft.records && !draft.historyFile && currentReport && !filmTime());
    if (!$("study-date").reportValidity()) return;
    const hasHistory = draft.records || draft.historyFile;
    const attached = { ...draft, studyTime: hasHistory && joined($("study-date").value, $("study-hour").value) };
    $("context").close();
    revise({ attached, leftBehind: null });
  }

  $("open-context").onclick = open;
  fields.kind.onchange = showKind;
  $("record").onsubmit = (event) => {
    event.preventDefault();
    addTyped();
    fields.kind.focus();
  };
  $("history").onchange = ({ target }) => change({ historyFile: takeFiles(target)[0] ?? draft.historyFile });
  $("prior-image").onchange = ({ target }) => change({ earlierFilm: takeFiles(target)[0] ?? draft.earlierFilm });
  $("use-context").onclick = use;
  $("close-context").onclick = () => $("context").close();
})();
