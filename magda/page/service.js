/** Calls to magda. A key is asked for when the service wants one. */
async function request(path, options = {}, patienceMs = 0) {
  for (;;) {
    const key = sessionStorage.getItem("key");
    const headers = { ...options.headers, ...(key && { "X-API-Key": key }) };
    const signal = patienceMs ? AbortSignal.timeout(patienceMs) : null;
    const response = await fetch(path, { ...options, headers, signal }).catch(() => {
      throw new Error("magda is not answering. Check the connection and try again.");
    });
    if (response.ok || response.status === 304) return response;
    // Another call may have asked for the key meanwhile.
    if (response.status === 401 && (key !== sessionStorage.getItem("key") || (await askForKey(Boolean(key))))) continue;
    const problem = await response.json().catch(() => ({}));
    const error = new Error(problem.detail ?? `The service answered ${response.status}.`);
    throw Object.assign(error, { type: problem.type, status: response.status });
  }
}

/** With fields, it posts them as a form. */
function call(path, fields) {
  const body = fields && new FormData();
  for (const [name, values] of Object.entries(fields ?? {})) {
    for (const value of [values].flat().filter(Boolean)) body.append(name, value);
  }
  return request(path, { method: body ? "POST" : "GET", body });
}

async function askForKey(wasWrong) {
  if (!$("key-dialog").open) {
    $("key-title").textContent = wasWrong ? "That key was not accepted" : "This site needs an API key";
    $("key-dialog").returnValue = $("key").value = "";
    $("key-dialog").showModal();
  }
  await new Promise((resolve) => $("key-dialog").addEventListener("close", resolve, { once: true }));
  sessionStorage.setItem("key", $("key").value.trim().replace(/[^ -~]/g, "?"));
  return $("key-dialog").returnValue === "go";
}

function save(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
