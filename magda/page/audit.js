/** How magda did against the clinicians' opinions. */
const audit = (() => {
  let result = null;
  const number = (value) => value?.toFixed(1) ?? "–";
  const whole = (share) => `${Math.round(100 * share)}%`;
  const time = (minutes) => (minutes === null ? "–" : duration(minutes));

  function share({ count, of, share: value, low, high }) {
    if (!of) return "–";
    return element("span", {}, whole(value), element("small", {}, ` ${count}/${of}, ${Math.round(100 * low)}–${whole(high)}`));
  }

  function table(title, headings, rows) {
    if (!rows.length) return [];
    const cell = (content, column) => element(column ? "td" : "th", column ? {} : { scope: "row" }, typeof content === "number" ? String(content) : content);
    return [element("h2", {}, title), element("div", { className: "table", tabIndex: 0, role: "region", ariaLabel: title },
      element("table", {},
        element("thead", {}, element("tr", {}, headings.map((heading) => element("th", { scope: "col" }, heading)))),
        element("tbody", {}, rows.map((row) => element("tr", {}, row.map(cell))))))];
  }

  function show() {
    const period = result.months.find(({ month }) => month === $("month").value) ?? result.total;
    const drift = result.drift.filter(({ month }) => !period.month || month === period.month).reverse();
    const [aboutOpinions, aboutDrift] = result.notices;
    $("audit-tables").replaceChildren(element("div", {},
      element("p", { className: "notice" }, aboutOpinions),
      table("Studies", ["Month", "Studies", "Not read", "No opinion", "Alarms per 100"],
        (period.month ? [period] : [...result.months].reverse()).map((each) =>
          [each.month, each.studies, each.not_read.count, each.no_opinion, number(each.alarms_per_100)])),
      table("Diseases", ["Disease", "Alarms per 100", "No opinion", "Agreement", "Sensitivity", "Specificity", "Precision", "Alarms outside the guidelines", "Present, not assessed"],
        period.diseases.map((each) => [each.name.replaceAll("_", " "), number(each.alarms_per_100), each.no_opinion,
          ...[each.agreement, each.sensitivity, each.specificity, each.precision].map(share), each.incidental, each.present_unassessed])),
      period.diseases.length > 0 && element("p", { className: "quiet" }, "Each share is followed by its counts and its 95% interval."),
      table("Time to acknowledge", ["Kind", "Acknowledged", "Median", "90% within", "Still waiting"],
        period.waits.filter((wait) => wait.acknowledged + wait.waiting).map((wait) =>
          [ATTENTION[wait.attention], wait.acknowledged, time(wait.median_minutes), time(wait.minutes_for_90_percent), wait.waiting])),
      element("h2", {}, "Drift"),
      drift.map((each) => element("p", { className: each.unlike_first_month?.length ? "notice" : "" }, `${each.month}: ${each.summary}`)),
      element("p", { className: "quiet" }, drift.length ? aboutDrift : "No stored film was read by a tool that has a reference.")));
  }

  const showFailure = (error) => $("audit-tables").replaceChildren(element("p", { className: "notice", role: "alert" }, error.message));

  $("month").onchange = show;
  $("export").onclick = () => request("audit/opinions").then((response) => response.blob()).then((file) => save(file, "opinions.csv")).catch(showFailure);

  return {
    async open() {
      $("audit-tables").replaceChildren(element("p", { className: "quiet" }, "Counting…"));
      try {
        result = await (await request("audit")).json();
        $("month").replaceChildren(new Option("All months", ""), ...result.months.map(({ month }) => new Option(month)).reverse());
        show();
      } catch (error) {
        showFailure(error);
      }
    },
  };
})();
