/** Compile guidelines, and show what will be measured for each finding. */
const plan = (() => {
  const HAS_CLIP = "clip" in document.body.dataset;
  const canBeMeasured = (finding) => HAS_CLIP || Boolean(finding.concept || finding.measure);

  function measuredFor(finding) {
    if (!canBeMeasured(finding)) return "Not measured: it needs a CLIP model, and none is loaded.";
    const queries = finding.measured || [finding.concept, finding.measure, "its prompts (a CLIP model)"].filter(Boolean).join("; ");
    return `Measured: ${HAS_CLIP ? queries : queries.replace("; its prompts (a CLIP model)", "")}`;
  }

  function findingRow(finding) {
    return element("div", { className: "finding" },
      element("span", {}, capital(finding.name)), badge("", finding.role),
      element("small", { className: "measured" }, measuredFor(finding)),
      element("small", {}, `Prompts: ${finding.positive} / ${finding.negative}`));
  }

  function diseaseSection(disease) {
    if (disease.failure) {
      return section(diseaseName(disease), notice(`It will be undetermined, because ${disease.failure}. Try rewording it.`));
    }
    return section(diseaseName(disease),
      !disease.findings.some(canBeMeasured) && notice("It will read “not checked”, since no loaded tool can measure any of its findings."),
      disease.findings.map(findingRow),
      disease.left_out.map((note) => element("p", { className: "quiet" }, `Left out: ${note}`)));
  }

  function showProgress({ done, total, detail }) {
    $("editor-status").textContent = detail;
    if (done) Object.assign($("progress"), { max: total, value: done });
    else $("progress").removeAttribute("value");
  }

  return {
    showProgress,
    /** The diseases that are named in `first` lead. */
    show({ diseases, author }, first) {
      const isFirst = (disease) => first.includes(disease.name);
      const ordered = diseases.toSorted((one, other) => isFirst(other) - isFirst(one));
      fill($("prompts"), author && element("p", { className: "quiet" }, author), ordered.flatMap(diseaseSection));
    },
    /** Each request waits a second. One is not broken off by `signal`, since its answer names the job to cancel. */
    async compile(text, signal) {
      for (;;) {
        const response = await post("plans", { guidelines_file: new File([text], "guidelines") });
        const answer = await response.json();
        const isDone = response.status === 200;
        if (signal.aborted && !isDone) await request(`plans/${answer.id}`, { method: "DELETE" });
        signal.throwIfAborted();
        if (isDone) return answer;
        showProgress(answer);
      }
    },
  };
})();
