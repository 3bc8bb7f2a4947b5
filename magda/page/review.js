/** Beside a stored study's report: its acknowledgement, and the clinician's opinions. */
const review = (() => {
  let shown = null; // the report and its entry; an answer that comes for another study is dropped
  let queue = Promise.resolve(); // Clicks are sent one by one, so that the last one stands.

  function close() {
    shown = null;
    $("review").hidden = $("review-notes").hidden = $("opinions").hidden = $("review-problem").hidden = true;
  }

  function send(action, body) {
    const study = shown;
    if (!study) return Promise.resolve(false);
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body ?? {}) };
    return (queue = queue.then(async () => {
      try {
        study.entry = await (await request(`studies/${study.entry.id}/${action}`, options)).json();
        $("review-problem").hidden = true;
        if (study === shown) draw();
        worklist.refresh();
        return true;
      } catch (error) {
        if (error.status === 409 && study === shown) await openStored(study.entry.id);
        $("review-problem").replaceChildren("Not saved for ", patientName(study.entry), `. ${error.message}`);
        $("review-problem").hidden = false;
        return false;
      }
    }));
  }

  function drawHead({ entry, report }) {
    const others = entry.readings.filter((reading) => reading.impression !== report.impression);
    $("review-attention").replaceChildren(attentionBadge(entry.attention));
    $("acknowledge").hidden = entry.acknowledged;
    $("acknowledged").textContent = entry.acknowledged
      ? `Acknowledged by ${entry.acknowledged_by}, ${clockTime(entry.acknowledged_at)}` : "";
    $("other-readings").replaceChildren(...others.map((reading) => element("p", { className: "notice" },
      `Another reading of this study, ${clockTime(reading.read_at)}: ${partsOf(reading.impression).found} `,
      element("button", { onclick: () => openStored(entry.id, reading.number) }, "Show"))));
  }

  function draw() {
    const { entry, report } = shown;
    drawHead(shown);
    for (const { name, label, button } of shown.choices) button.ariaPressed = String(entry.labels[name] === label);
    const added = Object.keys(entry.labels).filter((name) => entry.labels[name] && !diseasesOf(report).some((each) => each.name === name));
    $("added").replaceChildren(...added.map((name) => element("p", {}, `Added: ${name} `,
      element("button", { ariaLabel: `Withdraw ${name}`, onclick: () => send("feedback", { diseases: { [name]: null } }) }, "Withdraw"))));
    $("notes").replaceChildren(...entry.opinions.filter((opinion) => opinion.note).map((opinion) =>
      element("li", {}, element("small", {}, `${opinion.given_by}, ${clockTime(opinion.given_at)}`), element("p", {}, opinion.note))));
    $("agree-with-rest").hidden = !report.diagnoses.length;
    $("agree-with-rest").disabled = !unjudged().length;
    $("review").hidden = $("review-notes").hidden = $("opinions").hidden = false;
  }

  const diseasesOf = (report) => [...report.diagnoses, ...outsideTheSet(report).map(({ name }) => ({ name, verdict: "present" }))];
  const isClear = (disease) => disease.verdict === "present" || (disease.verdict === "absent" && !likelyOtherwise(shown.report, disease));
  const unjudged = () => diseasesOf(shown.report).filter((disease) => isClear(disease) && !Object.hasOwn(shown.entry.labels, disease.name));

  /** Two buttons beside each disease of the report. To press one again withdraws the opinion. */
  function addChoices(report) {
    const rows = [...$("report").querySelectorAll(".disease, .incidental")];
    return diseasesOf(report).flatMap(({ name, verdict }) => {
      const row = rows.find((each) => each.querySelector(".name").textContent === name.replaceAll("_", " "));
      const labels = verdict === "undetermined" ? { Present: true, Absent: false } : { Agree: verdict === "present", Disagree: verdict !== "present" };
      const choices = Object.entries(labels).map(([words, label]) => {
        const give = () => send("feedback", { diseases: { [name]: shown.entry.labels[name] === label ? null : label } });
        return { name, label, button: element("button", { ariaLabel: `${words}: ${name}`, onclick: give }, words) };
      });
      const both = element("div", { className: "judged" });
      row.replaceWith(both);
      both.append(row, element("span", { className: "choices" }, choices.map(({ button }) => button)));
      return choices;
    });
  }

  function open(report, entry) {
    shown = { report, entry, latestSeen: entry.readings.at(-1).number, choices: addChoices(report) };
    $("missed").value = $("note").value = "";
    $("missed-names").replaceChildren(...report.diagnoses.filter((each) => each.verdict !== "present").map((each) => new Option(each.name)));
    draw();
  }

  /** The entry is fetched first, so that no reading is acknowledged that came after what is shown. */
  async function openStored(id, number) {
    const signal = leaveStudy("Opening…");
    document.body.removeAttribute("data-uploaded"); // A history typed now would wait for the next patient's film.
    try {
      const entry = await (await request(`studies/${id}/entry`)).json();
      const query = `reading=${number ?? entry.reading}&heat_maps=true&previews=true`;
      const report = await (await request(`studies/${id}?${query}`)).json();
      if (signal.aborted) return;
      showStatus("");
      subject.show(report, subject.partsNamedIn(report));
      report.reason ? showNotRead(report) : showReport(report);
      open(report, entry);
    } catch (error) {
      if (signal.aborted) return;
      showStatus("");
      showProblem(error, button("Try again", () => openStored(id, number)));
    }
  }

  function showNotRead(report) {
    viewer.load(report.views);
    $("welcome").hidden = true;
    $("report").replaceChildren(
      element("h2", {}, "Not read"),
      element("p", { className: "impression" }, "magda has no result for this study. Read it in the PACS."),
      element("p", { className: "notice" }, report.reason));
  }

  document.addEventListener("study-left", close);
  document.addEventListener("study-read", async ({ detail: report }) => {
    const { signal } = turn;
    history.replaceState(null, "", `?study=${report.id}`);
    worklist.refresh();
    const entry = await request(`studies/${report.id}/entry`).then((response) => response.json()).catch(() => null);
    if (entry && !signal.aborted) open(report, entry);
  });
  $("acknowledge").onclick = () => send(`acknowledge?reading=${shown.latestSeen}`);
  $("agree-with-rest").onclick = () => send("feedback", {
    diseases: Object.fromEntries(unjudged().map(({ name, verdict }) => [name, verdict === "present"])),
  });
  for (const [form, input, feedback] of [
    ["add-missed", "missed", (name) => ({ diseases: { [name]: true } })],
    ["add-note", "note", (note) => ({ note })],
  ]) {
    $(form).onsubmit = async (event) => {
      event.preventDefault();
      const study = shown;
      if ((await send("feedback", feedback($(input).value))) && study === shown) $(input).value = "";
    };
  }
  $("erase").onclick = async () => {
    if (!confirm("Erase this study, with its opinions, from the worklist? This cannot be undone.")) return;
    try {
      await request(`studies/${shown.entry.id}`, { method: "DELETE" });
      screens.go("./");
    } catch (error) {
      showProblem(error);
    }
  };

  return { openStored };
})();
