/** The worklist, which keeps itself up to date whichever screen is shown. */
const ATTENTION = { urgent: "Urgent", not_read: "Not read", soon: "Soon", routine: "Routine", none: "No alarm" };

const attentionBadge = (attention) => badge(`attention-${attention}`, ATTENTION[attention]);

/** What is likely comes first in an impression, so the reason for the alarm may stand anywhere. */
const withUrgentInBold = (text) => text.split(/(\bUrgent[:,] .*?\.)(?= |$)/).map((part, number) => (number % 2 ? element("b", {}, part) : part));

function duration(minutes) {
  if (minutes < 1) return "under 1 min";
  if (minutes < 60) return `${Math.floor(minutes)} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${Math.floor(minutes % 60)} min`;
  return `${Math.floor(minutes / 60 / 24)} days`;
}

const worklist = (() => {
  const POLL_MS = 2000, POLL_PATIENCE_SECONDS = 20, PAGE_SIZE = 50, TITLE = document.title;
  let offset = 0, version = "", latestPoll = 0, timer = 0, updated = null;
  let serverAheadMs = 0; // A ward's computer may have the wrong time.

  function row(entry) {
    const state = entry.acknowledged
      ? element("span", { className: "wait quiet" }, "Acknowledged")
      : element("time", { className: "wait", dateTime: entry.waiting_since });
    const link = element("a", { id: `study-${entry.id}`, href: `?study=${entry.id}`, onclick: screens.follow },
      element("span", { className: "attention" }, attentionBadge(entry.attention)),
      element("span", { className: "patient" }, element("strong", {}, patientName(entry)), element("small", {}, studyDetails(entry))),
      element("span", { className: "said" }, withUrgentInBold(partsOf(entry.impression).found)),
      state);
    return element("li", { className: entry.acknowledged ? "acknowledged" : entry.attention }, link);
  }

  function showWaits() {
    for (const time of document.querySelectorAll("time.wait")) {
      time.textContent = `Waiting ${duration((Date.now() + serverAheadMs - Date.parse(time.dateTime)) / 60000)}`;
    }
  }

  function show(page) {
    if (offset && !page.studies.length) return turnTo(0);
    const focused = document.activeElement.id, { urgent, not_read: notRead } = page.waiting;
    $("studies").replaceChildren(...page.studies.map(row));
    if (focused.startsWith("study-")) $(focused)?.focus();
    $("no-studies").hidden = page.total > 0;
    $("no-studies").textContent = $("search").value ? "No study matches." : "No study has come yet.";
    $("paging").hidden = page.total <= PAGE_SIZE;
    $("range").textContent = `${offset + 1}–${offset + page.studies.length} of ${page.total}`;
    [$("previous").disabled, $("next").disabled] = [offset === 0, offset + PAGE_SIZE >= page.total];
    const counts = Object.entries(page.waiting).filter(([, count]) => count);
    $("waiting").textContent = counts.length
      ? `Waiting: ${counts.map(([attention, count]) => `${count} ${ATTENTION[attention].toLowerCase()}`).join(", ")}`
      : "Nothing is waiting.";
    $("alarms").replaceChildren(...[
      urgent && badge("attention-urgent", `${urgent} urgent`),
      notRead && badge("attention-not_read", `${notRead} not read`),
    ].filter(Boolean));
    document.title = urgent ? `(${urgent} urgent) ${TITLE}` : TITLE;
    warn(page.failed_alerts && `Alerts that a channel did not take: ${page.failed_alerts}. magda keeps trying; tell your administrator.`);
  }

  function warn(text) {
    $("worklist-problem").hidden = !text;
    $("worklist-problem").textContent = text || "";
  }

  async function refresh() {
    clearTimeout(timer);
    const poll = ++latestPoll, query = new URLSearchParams({ search: $("search").value, offset, limit: PAGE_SIZE });
    try {
      const response = await request(`studies?${query}`, { headers: { "If-None-Match": version }, seconds: POLL_PATIENCE_SECONDS });
      const page = response.status === 304 ? null : await response.json();
      if (poll !== latestPoll) return;
      [version, updated] = [response.headers.get("ETag"), new Date()];
      serverAheadMs = Date.parse(response.headers.get("Date")) - Date.now() || 0;
      if (page) show(page);
    } catch (error) {
      if (poll !== latestPoll) return;
      version = "";
      // A list that has stopped must not look like a quiet night.
      warn(`The worklist is not being updated${updated ? `; it is as of ${updated.toLocaleTimeString()}` : ""}. ${error.message}`);
      if (error.status === 401) return; // The key was asked for and not given. The link to the worklist asks again.
    }
    showWaits();
    if (poll === latestPoll) timer = setTimeout(refresh, POLL_MS);
  }

  function turnTo(first) {
    [offset, version] = [first, ""];
    refresh();
  }

  $("search").oninput = () => {
    clearTimeout(timer);
    latestPoll++;
    timer = setTimeout(() => turnTo(0), 250);
  };
  $("previous").onclick = () => turnTo(offset - PAGE_SIZE);
  $("next").onclick = () => turnTo(offset + PAGE_SIZE);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());

  return {
    refresh,
    find(text) {
      $("search").value = text;
      turnTo(0);
    },
  };
})();
