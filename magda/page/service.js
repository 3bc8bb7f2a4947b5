/** Calls to magda. Each has a time limit, and a key is asked for when the service wants one. */
const PATIENCE_SECONDS = 60;

async function request(path, { seconds = PATIENCE_SECONDS, ...options } = {}) {
  for (;;) {
    const key = sessionStorage.getItem("key");
    const headers = { ...options.headers, ...(key && { "X-API-Key": key }) };
    const response = await fetchWithin(seconds, path, { ...options, headers });
    if (response.ok || response.status === 304) return response;
    // Another call may have asked for the key meanwhile.
    if (response.status === 401 && (key !== sessionStorage.getItem("key") || (await askForKey(Boolean(key))))) continue;
    const problem = await response.json().catch(() => ({}));
    const error = new Error(problem.detail ?? `The service answered ${response.status}.`);
    throw Object.assign(error, { type: problem.type, status: response.status });
  }
}

async function fetchWithin(seconds, path, options) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), 1000 * seconds);
  const signal = AbortSignal.any([deadline.signal, options.signal].filter(Boolean));
  try {
    const response = await fetch(path, { ...options, signal });
    await response.clone().arrayBuffer(); // An answer can also stall halfway.
    return response;
  } catch {
    const limit = seconds > 60 ? `${seconds / 60} minutes` : `${seconds} seconds`;
    const cause = deadline.signal.aborted ? `magda did not answer within ${limit}.` : "magda is not answering.";
    throw new Error(`${cause} Check the connection and try again.`);
  } finally {
    clearTimeout(timer);
  }
}

/** Posts the fields as a form. A list repeats its field, and what is false is left out. */
function post(path, fields, options) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat().filter(Boolean)) body.append(name, value);
  }
  return request(path, { ...options, method: "POST", body });
}

async function askForKey(wasWrong) {
  if (!$("key-dialog").open) {
    $("key-title").textContent = wasWrong ? "That key was not accepted" : "This site needs an API key";
    $("key-dialog").returnValue = $("key").value = "";
    $("key-dialog").showModal();
  }
  await new Promise((resolve) => $("key-dialog").addEventListener("close", resolve, { once: true }));
  if ($("key-dialog").returnValue !== "go") return false;
  sessionStorage.setItem("key", $("key").value.trim().replace(/[^ -~]/g, "?"));
  document.dispatchEvent(new Event("key-given"));
  return true;
}

function save(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** A browser refills a form on Back, so no input may keep a file. */
function takeFiles(input) {
  const files = [...input.files];
  input.value = "";
  return files;
}
