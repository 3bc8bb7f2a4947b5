/** What may come with a film: typed records, a history file and an earlier film. */
const NOTHING_ATTACHED = Object.freeze({ records: null, historyFile: null, earlierFilm: null, studyTime: null });
const ATTACHMENT_NAMES = {
  records: (records) => `History: ${counted(records.length, "record")}`,
  historyFile: (file) => `History: ${file.name}`,
  earlierFilm: (file) => `Earlier film: ${file.name}`,
};

const attachedKinds = (attached) => Object.keys(ATTACHMENT_NAMES).filter((kind) => attached[kind]);
const attachmentName = (attached, kind) => ATTACHMENT_NAMES[kind](attached[kind]);
const without = (attached, kinds) => ({ ...attached, ...Object.fromEntries(kinds.map((kind) => [kind, null])) });

function attachmentFields({ records, historyFile, earlierFilm, studyTime }) {
  const typed = records && new File([JSON.stringify({ events: records })], "records.json");
  return { history: [typed, historyFile], study_time: (typed || historyFile) && studyTime, prior_image: earlierFilm };
}

/** The service names a fault by its place in the request, which the clinician has never seen. */
function inPlainWords(message, records) {
  const record = (_, row) => {
    const typed = records?.[row];
    return typed ? `the ${typed.kind} of ${statedTime(typed.time)}` : `record ${Number(row) + 1}`;
  };
  const plain = message
    .replace(/history\.(?:events|entry)\.(\d+)(?:\.\w+)*/g, record)
    .replace(/^prior_image: |^history: /, "")
    .replace(/(?:history\.)?study_time/g, "this film's date")
    .replace("Write it as", records ? "A time is written as" : "$&");
  return capital(plain);
}
