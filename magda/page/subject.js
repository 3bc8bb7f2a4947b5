/** Whose film it is, and what was read with it. It stands above the film, and on every printed page. */
function patientName({ patient }) {
  const [family, ...others] = (patient?.name ?? "").split("=").find(Boolean)?.split("^") ?? [];
  const name = [family, others.filter(Boolean).join(" ")].filter(Boolean).join(", ");
  return element("bdi", {}, name || "No name");
}

function studyDetails({ patient, study }) {
  const parts = [
    patient?.id && `ID ${patient.id}`,
    study?.accession && `Accession ${study.accession}`,
    study?.time && statedTime(study.time),
  ];
  return parts.filter(Boolean).map((part) => element("bdi", {}, `${part} `));
}

const subject = (() => {
  function part({ text, isUnused, remove }) {
    return element("li", { className: isUnused ? "unused" : "" },
      element("bdi", {}, text),
      isUnused && element("b", {}, "not used"),
      remove && button("×", remove, `Remove ${text}`));
  }

  function readingDetails({ study, read_at: readAt }) {
    // Swedish writes a date as ISO 8601 does, and as the study's stands beside it.
    const format = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", timeZoneName: "shortOffset" };
    return [
      readAt && element("bdi", { className: "wide-only" }, `Read by magda ${new Date(readAt).toLocaleString("sv", format)} `),
      study?.uid && element("bdi", { className: "on-paper" }, `Study ${study.uid}`),
    ];
  }

  /** For a stored report, which has only itself to go by. */
  function partsNamedIn(report) {
    const parts = [];
    if (report.history) parts.push({ text: `History: ${counted(report.history.events_used, "record")}` });
    if (report.diagnoses?.some((diagnosis) => diagnosis.comparison)) parts.push({ text: "Compared with an earlier film" });
    return parts;
  }

  return {
    partsNamedIn,
    /** `named` is a report or a preview, or else words for as long as there is neither. */
    show(named, parts) {
      const name = typeof named === "string" ? named : patientName(named);
      fill($("whose"), element("strong", {}, name), element("small", {}, studyDetails(named), readingDetails(named)));
      fill($("attached"), parts.map(part));
      $("subject").hidden = false;
    },
    clear() {
      fill($("whose"));
      fill($("attached"));
      $("subject").hidden = true;
    },
  };
})();
