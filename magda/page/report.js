/** The report beside the film. */
const VERDICTS = ["present", "undetermined", "absent"];
const TRENDS = { new: "New", persisting: "Persisting", no_longer_detected: "Reported before" };
const CHANGES = { new: "New", no_longer_detected: "No longer detected", persisting: "Persisting" };
const URGENCIES = ["urgent", "soon", "routine"];

const diseaseName = ({ name }) => name.replaceAll("_", " ");
const badge = (kind, text) => element("span", { className: `badge ${kind}` }, text);
const paragraphs = (text) => text.split("\n").map((line) => element("p", {}, line));
const section = (title, ...content) => [element("h3", {}, title), ...content.flat()];

/** An impression's next steps are often longer than what was found, and would hide it. */
function partsOf(impression) {
  const [steps = ""] = / Next steps(?: \(model-written\))?: .*?(?= Undetermined: | Not checked: |$)/s.exec(impression) ?? [];
  return { found: impression.replace(steps, ""), steps };
}

function place({ side, zone }) {
  const words = side === "midline" ? [zone, "midline"] : zone ? [side, zone, "zone"] : [side, "side of the chest"];
  return words.filter(Boolean).join(" ");
}

function findingRow(finding) {
  const look = finding.counted ? finding.state : "unassessed"; // What has no say must not look like evidence.
  const head = [element("span", {}, capital(finding.name)), badge(look, finding.state_text)];
  if (finding.state === "unassessed") return element("div", { className: "finding" }, head);
  const meter = element("span", { className: `meter ${look}` },
    element("i", { style: { width: percent(finding.probability) } }),
    element("b", { style: { left: percent(finding.threshold) } }));
  const where = look === "present" && finding.location ? ` · map peaks in the ${place(finding.location)}` : "";
  const number = finding.value?.toFixed(2) ?? `${finding.probability.toFixed(2)}, threshold ${finding.threshold.toFixed(2)}`;
  const figures = `${number} · ${finding.role} · ${finding.tool}${where}`;
  const row = element("button", { className: "finding", ariaPressed: "false" }, head, meter, element("small", {}, figures));
  row.onclick = () => {
    for (const other of document.querySelectorAll("button.finding")) other.ariaPressed = String(other === row);
    viewer.highlight(finding);
  };
  return row;
}

/** On a phone the film has scrolled away by now. */
function showOnFilmButton() {
  const show = () => $("stage").scrollIntoView();
  return element("button", { className: "narrow-only", onclick: show }, "Show on the film");
}

/** The finding whose heat map says most about the disease. */
function strongestOf(findings) {
  const strength = (finding) => {
    const hasNoSay = finding.role === "against" || !finding.counted;
    return (hasNoSay ? -2 : 0) + (finding.probability ?? -9) - (finding.threshold ?? 0);
  };
  return findings.reduce((best, finding) => (strength(finding) > strength(best) ? finding : best), findings[0]);
}

/** Closing the disease above would pull this one's name out of view. */
function keepingInPlace(summary, change) {
  const top = () => summary.getBoundingClientRect().top;
  const before = top();
  change();
  const scroller = getComputedStyle($("reading")).display === "contents" ? window : $("reading");
  scroller.scrollBy(0, top() - before);
}

function diseaseRow(diagnosis, incidental) {
  const { verdict, history, comparison, findings } = diagnosis;
  const rows = findings.map(findingRow);
  const trend = history ? TRENDS[history.trend] : CHANGES[comparison?.change];
  const badges = element("span", { className: "badges" },
    diagnosis.caveats.length > 0 && badge("", "Caution"),
    trend && badge("", trend),
    (incidental ?? (verdict === "present" && diagnosis)).urgency === "urgent" && badge("urgent", "Urgent"),
    incidental && badge("present", "Likely by other evidence"),
    badge(verdict, capital(diagnosis.verdict_text)));
  const name = element("span", { className: "name" }, diseaseName(diagnosis));
  const summary = element("summary", {}, element("span", { className: "labels" }, name, badges));
  const body = element("div", {},
    verdict === "present" && diagnosis.action && element("p", { className: "action" }, `Next step: ${diagnosis.action}`),
    diagnosis.caveats.map((caveat) => element("p", { className: "notice caution" }, caveat)),
    rows,
    findings.some((finding) => finding.heat_map) && showOnFilmButton(),
    section("Reasoning", paragraphs(diagnosis.reasoning)),
    section("Refinement", paragraphs(diagnosis.refinement)),
    history && section("History", paragraphs(history.summary)),
    comparison && section("Earlier film", paragraphs(comparison.summary)),
    diagnosis.second_opinion && section("Second opinion", paragraphs(diagnosis.second_opinion.summary)),
    diagnosis.performance && section("Reliability", element("p", { className: "caution" }, diagnosis.performance.summary)));
  const details = element("details", { className: `disease ${verdict}` }, summary, body);
  summary.onclick = (event) => {
    event.preventDefault();
    const isOpening = !details.open;
    const toggle = () => {
      for (const other of document.querySelectorAll(".disease")) other.open = isOpening && other === details;
      viewer.highlight(null);
      if (isOpening) rows[findings.indexOf(strongestOf(findings))]?.click();
    };
    // The first disease opens by itself, which must not scroll the film away.
    if (event.isTrusted) keepingInPlace(summary, toggle);
    else toggle();
  };
  return details;
}

const isSameDisease = (one, other) => diseaseName(one).toLowerCase() === diseaseName(other).toLowerCase();

/** The incidental diseases that have no row of their own. */
const outsideTheSet = ({ incidental = [], diagnoses }) => incidental.filter((each) => !diagnoses.some((row) => isSameDisease(row, each)));

/** A disease that the set's own findings did not show may still be likely by the calibrated tool. */
const likelyOtherwise = ({ incidental = [] }, diagnosis) => incidental.find((each) => isSameDisease(each, diagnosis));

function incidentalRow({ name, urgency }) {
  return element("div", { className: "incidental" },
    element("span", { className: "name" }, name),
    urgency === "urgent" && badge("urgent", "Urgent"),
    badge("present", "Likely"));
}

function timeline(diagnoses) {
  const quotes = new Map();
  for (const { name, history } of diagnoses) {
    for (const { time, quote } of [...(history?.quote ? [history] : []), ...(history?.clues ?? [])]) {
      const key = `${time} ${quote}`;
      quotes.set(key, { time, quote, names: new Set(quotes.get(key)?.names).add(name) });
    }
  }
  const items = [...quotes.keys()].sort().reverse().map((key) => quotes.get(key)).map(({ time, quote, names }) =>
    element("li", {}, element("small", {}, `${statedTime(time)} · ${[...names].join(", ")}`), element("q", {}, quote)));
  return items.length > 0 && [element("h2", {}, "Timeline"), element("ol", { className: "timeline" }, items)];
}

/** For the foot of each printed page, which may be read without the first. */
function limitsOf({ calibrated, notices }) {
  const calibration = calibrated ? "" : "Not every verdict is calibrated.";
  return notices.length ? `${calibration} Read the ${counted(notices.length, "notice")} above the impression.` : calibration;
}

function showReport(report) {
  const rank = (each) => 3 * VERDICTS.indexOf(each.verdict) + URGENCIES.indexOf(each.urgency) - (each.probability ?? (each.score ?? 0) / 100) / 2;
  const diagnoses = [...report.diagnoses].sort((one, other) => rank(one) - rank(other));
  const made = report.provenance, outside = outsideTheSet(report), { found, steps } = partsOf(report.impression);
  $("report").replaceChildren(element("div", {},
    report.notices.map((text) => notice(text)),
    element("h2", {}, "Impression"),
    element("p", { className: "impression" }, found),
    steps && element("p", { id: "next-steps" }, steps),
    element("p", { className: "quiet" }, report.findings_text),
    element("p", { id: "measurements" }, report.measurements.summary),
    report.abnormal?.summary && element("p", { id: "abnormal" }, report.abnormal.summary),
    outside.length > 0 && [element("h2", {}, "Outside these guidelines"), ...outside.map(incidentalRow)],
    element("h2", {}, "Diseases"),
    diagnoses.map((diagnosis) => diseaseRow(diagnosis, likelyOtherwise(report, diagnosis))),
    timeline(diagnoses),
    element("h2", {}, "Made with"),
    element("p", { className: "quiet" }, `${made.summary} `, made.guidelines_author)));
  $("limits").textContent = limitsOf(report);
  $("print").disabled = false;
  viewer.load(report.views);
  document.querySelector(".disease.present summary")?.click();
}
