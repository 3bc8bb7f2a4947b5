/** Write a guideline, see what will be measured for it, and try it. */
(() => {
  const STARTER = `diseases:
  - name: Silicosis
    findings:
      - name: small nodules in the upper lobes
        role: decisive
      - eggshell calcification of the hilar nodes
`;
  let loaded = ""; // the text as it was before any edit
  const file = () => new File([$("source").value], "guidelines");

  function load(text) {
    $("source").value = loaded = text;
    $("source").setSelectionRange(0, 0);
    $("prompts").replaceChildren(element("p", { className: "quiet" }, "The prompts for the image model appear here."));
    $("editor-status").textContent = "";
  }

  function plannedRow(finding) {
    const measured = finding.measured || [finding.concept, finding.measure, "its prompts"].filter(Boolean).join("; ");
    return element("div", { className: "finding" },
      element("span", {}, finding.name), badge("", finding.role),
      element("small", {}, `Measured: ${measured}`),
      element("small", {}, finding.positive), element("small", {}, finding.negative));
  }

  const leftOutRow = (note) => element("p", { className: "quiet" }, `Left out: ${note}`);

  function showPlan(plan) {
    $("prompts").replaceChildren(...plan.diseases.flatMap((disease) => section(disease.name,
      disease.failure
        ? element("p", { className: "notice" }, `It will be undetermined, because ${disease.failure}. Try rewording it.`)
        : [...disease.findings.map(plannedRow), ...disease.left_out.map(leftOutRow)])));
  }

  async function compile() {
    const guidelines = file();
    $("compile").disabled = $("try").disabled = true;
    $("progress").hidden = false;
    $("progress").removeAttribute("value");
    $("editor-status").textContent = "Compiling…";
    try {
      for (;;) {
        const response = await post("plans", { guidelines_file: guidelines });
        const answer = await response.json();
        if (response.status === 200) {
          showPlan(answer);
          $("editor-status").textContent = "";
          return guidelines;
        }
        if (answer.done) Object.assign($("progress"), { max: answer.total, value: answer.done });
        $("editor-status").textContent = `Compiling: ${answer.done} of ${answer.total} answers so far`;
      }
    } catch (error) {
      $("prompts").replaceChildren(element("p", { className: "notice", role: "alert" }, error.message));
      $("editor-status").textContent = "";
    } finally {
      $("compile").disabled = $("try").disabled = false;
      $("progress").hidden = true;
    }
  }

  const mayDiscard = () => $("source").value === loaded || confirm("Discard your changes to the guidelines?");
  $("edit").onclick = async () => {
    const name = $("guidelines").value;
    try {
      if (name && $("source").value === loaded) load(await (await request(`guidelines/${encodeURIComponent(name)}`)).text());
      $("editor").showModal();
    } catch (error) {
      showProblem(error);
    }
  };
  $("blank").onclick = () => mayDiscard() && load(STARTER);
  $("source-file").onchange = async ({ target }) => {
    if (target.files.length && mayDiscard()) {
      try {
        load(new TextDecoder("utf-8", { fatal: true }).decode(await target.files[0].arrayBuffer()));
      } catch {
        $("editor-status").textContent = "That file is not UTF-8 text. Save it as such, or paste its text.";
      }
    }
    target.value = "";
  };
  $("compile").onclick = compile;
  $("try").onclick = async () => {
    const guidelines = await compile();
    if (!guidelines) return;
    $("editor").close();
    sets.keepOwn(await guidelines.text(), true);
  };
  $("download").onclick = () => save(file(), /^diseases:/m.test($("source").value) ? "guidelines.yaml" : "guidelines.md");
  $("close-editor").onclick = () => $("editor").close();
})();
