/** Write guidelines, see what will be measured for them, and try them. */
(() => {
  const form = $("new-disease");
  let work = null; // the AbortController of what is being compiled

  const asFile = (text) => new File([text], "guidelines");
  const typed = () => Object.fromEntries(new FormData(form));
  const chosenTitle = () => sets.chosenName() ?? "your own set";
  const say = (text) => fill($("prompts"), element("p", { className: "quiet" }, text));

  function draw() {
    const { title, text, additions, typed: values } = draft.get();
    if ($("source").value !== text) $("source").value = text;
    for (const field of form.querySelectorAll("[name]")) field.value = values[field.name] ?? (field.name === "urgency" ? "routine" : "");
    $("take-back").hidden = !additions.length;
    $("take-back").textContent = `Take back ${additions.at(-1)?.values.name}`;
    fill($("editing"),
      "You are editing ", element("strong", {}, title), draft.isChanged() ? ", with your changes. " : ". ",
      !draft.isOfChosenSet() && `The chosen set is ${chosenTitle()}. `,
      !draft.isChosenSet() && !work && button(`Start again from ${chosenTitle()}`, () => replaceWith(chosenSet)));
  }

  function change(changes) {
    draft.change(changes);
    draw();
  }

  function load(source) {
    draft.load(source);
    draw();
    say("Each finding, and what will be measured for it, appears here.");
  }

  async function chosenSet() {
    await sets.load();
    const name = sets.chosenName();
    if (!name) return { title: chosenTitle(), isOwn: true, text: sets.ownText() };
    const response = await request(`guidelines/${encodeURIComponent(name)}`);
    return { title: `a copy of ${name}`, setName: name, text: await response.text() };
  }

  async function openedFile(file) {
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
      $("as-text").open = true;
      return { title: file.name, text: text.replace(/\r\n?/g, "\n") };
    } catch {
      throw new Error("That file is not UTF-8 text. Save it as such, or paste its text.");
    }
  }

  async function replaceWith(source) {
    const wouldLose = draft.isChanged() && !draft.isInList();
    if (wouldLose && !(await ask("Discard your changes?", "Download keeps them as a file.", [["Discard them", true]]))) return;
    await Promise.try(source).then(load, showFault);
  }

  async function open() {
    try {
      await sets.load();
      if (!work && draft.isInList() && !draft.isChosenSet()) load(await chosenSet());
    } catch (error) {
      const text = `The chosen set could not be fetched. ${error.message}`;
      if (!draft.get().title) return showStatus(text, !$("cancel").hidden);
      say(text);
    }
    draw();
    $("editor").showModal();
  }

  // Faults

  function goToLine(number) {
    const lines = $("source").value.split("\n");
    const row = Math.min(number, lines.length) - 1;
    const start = lines.slice(0, row).reduce((sum, line) => sum + line.length + 1, 0);
    const lineHeight = parseFloat(getComputedStyle($("source")).lineHeight);
    $("as-text").open = true;
    $("source").focus();
    $("source").setSelectionRange(start, start + lines[row].length);
    $("source").scrollTo(0, row * lineHeight - $("source").clientHeight / 2);
    $("source").scrollIntoView({ block: "center" });
  }

  /** Plain lines under a YAML set, which are most likely a disease. */
  function proseAtTheEnd(text) {
    const lines = text.trimEnd().split("\n");
    const end = lines.findLastIndex((line) => /^(\s+\S|- |[a-z_]+:)/.test(line)) + 1;
    const prose = lines.slice(end).join("\n").trim();
    if (!end || !prose) return null;
    const [, name = "", description = prose] = /^#* *([^\n:.]{1,60})[:\n]\s*(.+)/s.exec(prose) ?? [];
    return { text: `${lines.slice(0, end).join("\n")}\n`, typed: { name: name.trim(), description } };
  }

  function showFault(error) {
    const line = isInputFault(error) && Number(/\b[Ll]ine (\d+)/.exec(error.message)?.[1]);
    const prose = line && !typed().description && proseAtTheEnd(draft.get().text);
    const moveProse = () => {
      change(prose);
      say("Check the name and the description, and add the disease.");
      form.elements.name.focus();
    };
    fill($("prompts"),
      element("p", { className: "notice", role: "alert" }, error.message),
      line && button(`Go to line ${line}`, () => goToLine(line)),
      prose && element("p", {}, "The text ends in plain words, which YAML cannot hold. ", button("Make them a new disease", moveProse)));
    $("prompts").scrollIntoView({ block: "nearest" });
    if (line && !prose) goToLine(line);
  }

  // Compiling

  function setWork(controller) {
    const hadFocus = $("editor").contains(document.activeElement);
    work = controller;
    $("writing").disabled = $("compile").disabled = $("try").disabled = Boolean(work);
    $("editor-progress").hidden = !work;
    $("edit").textContent = work ? "Edit guidelines (compiling…)" : "Edit guidelines";
    plan.showProgress({ detail: "Compiling…" });
    draw();
    if (hadFocus) $(work ? "cancel-compiling" : "prompts").focus();
  }

  async function addDisease(values, signal) {
    const { text: before, additions } = draft.get();
    const response = await post("guidelines/add", { guidelines_file: before && asFile(before), ...values }, { signal });
    change({ text: await response.text(), additions: [...additions, { before, values }], typed: {} });
  }

  /** With whatever stands in the form. Resolves to the text that was compiled, or to null. */
  async function compile() {
    const values = typed();
    const isAdding = Boolean(values.name || values.description) || !draft.get().text.trim();
    if (isAdding && !form.reportValidity()) return null;
    setWork(new AbortController());
    const { signal } = work;
    say("Each finding appears here once it is compiled.");
    try {
      if (isAdding) await addDisease(values, signal);
      const { text, additions } = draft.get();
      const compiled = await plan.compile(text, signal);
      setWork(null);
      plan.show(compiled, additions.map((addition) => addition.values.name.trim()));
      $("prompts").firstElementChild.scrollIntoView({ block: "center" });
      return text;
    } catch (error) {
      if (signal.aborted) return null;
      setWork(null);
      showFault(error);
      if (!$("editor").open) $("edit").textContent = "Edit guidelines (failed)";
      return null;
    }
  }

  async function tryOnFilm() {
    const replacesOwn = sets.ownText() && !draft.get().isOwn && sets.ownText() !== draft.get().text;
    const warning = "The list holds one set of your own. To keep the other, choose it, edit it and download it.";
    if (replacesOwn && !(await ask("Replace your own set?", warning, [["Replace it", true]]))) return;
    const choicesBefore = sets.choicesMade();
    const text = await compile();
    if (!text) return;
    const isStillWanted = sets.choicesMade() === choicesBefore;
    draft.change({ isOwn: true });
    sets.keepOwn(text, isStillWanted);
    if (isStillWanted) $("editor").close();
  }

  function takeBack() {
    const { additions } = draft.get();
    const { before, values } = additions.at(-1);
    const isTyping = typed().name || typed().description;
    change({ text: before, additions: additions.slice(0, -1), typed: isTyping ? typed() : values });
    say(`${values.name} is no longer in the set.`);
    form.elements.description.focus();
  }

  $("edit").onclick = open;
  form.oninput = () => draft.change({ typed: typed() });
  form.onsubmit = (event) => {
    event.preventDefault();
    compile();
  };
  $("take-back").onclick = takeBack;
  $("source").oninput = () => change({ text: $("source").value, additions: [] });
  $("blank").onclick = () => replaceWith(() => ({ title: "a new set", text: "" }));
  $("source-file").onchange = ({ target }) => {
    const [file] = takeFiles(target);
    if (file) replaceWith(() => openedFile(file));
  };
  $("download").onclick = () => {
    const { text } = draft.get();
    save(asFile(text), /^diseases:/m.test(text) ? "guidelines.yaml" : "guidelines.md");
  };
  $("compile").onclick = compile;
  $("try").onclick = tryOnFilm;
  $("cancel-compiling").onclick = () => {
    work.abort();
    setWork(null);
    say("The compilation was cancelled. A download that has begun goes on, and is there for the next time.");
  };
  $("close-editor").onclick = () => $("editor").close();
})();
