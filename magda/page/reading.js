/** Ask for a study's report. A faulty attachment is left out, so that it never hides what the film shows. */
const READING_SECONDS = 300;
const REFUSED = "urn:magda:not-a-chest-film";

const isFilmRefused = (error) => error.type === REFUSED && !error.message.startsWith("prior_image");
const isInputFault = (error) => error.status === 413 || error.status === 422;

/** The smallest come first. */
function subsetsOf(items) {
  const subsets = items.reduce((found, item) => [...found, ...found.map((subset) => [...subset, item])], [[]]);
  return subsets.sort((one, other) => one.length - other.length);
}

async function requestReport(study, attached, signal) {
  const fields = {
    image: study.images,
    study_uid: study.uid,
    ...sets.fields(),
    ...attachmentFields(attached),
    override_gate: study.overridesGate,
    heat_maps: true,
    previews: true,
  };
  return (await post("diagnose", fields, { signal, seconds: READING_SECONDS })).json();
}

/** Resolves to the report, and to `faults`: for each kind of attachment that was left out, why. */
async function readStudy(study, signal) {
  await sets.load();
  const errors = new Map(); // by the kinds that were left out
  for (const leftOut of subsetsOf(attachedKinds(study.attached))) {
    try {
      const report = await requestReport(study, without(study.attached, leftOut), signal);
      const faultOf = (kind) => errors.get(String(leftOut.filter((other) => other !== kind)));
      return { report, faults: Object.fromEntries(leftOut.map((kind) => [kind, faultOf(kind)])) };
    } catch (error) {
      if (!isInputFault(error) || isFilmRefused(error)) throw error;
      errors.set(String(leftOut), error);
    }
  }
  throw [...errors.values()].at(-1); // that of the film alone
}

/** Null if the image cannot be shown. The reading says why. */
function requestPreview(image, signal) {
  return post("preview", { image }, { signal }).then((response) => response.json()).catch(() => null);
}
