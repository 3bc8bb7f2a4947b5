/** Calls to magda. A key is asked for when the service wants one. */
async function call(path, fields) {
  const body = fields && new FormData();
  for (const [name, values] of Object.entries(fields ?? {})) {
    for (const value of [values].flat().filter(Boolean)) body.append(name, value);
  }
  for (;;) {
    const key = sessionStorage.getItem("key");
    const headers = key ? { "X-API-Key": key } : {};
    const response = await fetch(path, { method: body ? "POST" : "GET", body, headers }).catch(() => {
      throw new Error("magda is not answering. Check the connection and try again.");
    });
    if (response.ok) return response;
    if (response.status === 401 && (await askForKey(Boolean(key)))) continue;
    const problem = await response.json().catch(() => ({}));
    throw Object.assign(new Error(problem.detail ?? `The service answered ${response.status}.`), { type: problem.type });
  }
}

async function askForKey(wasWrong) {
  $("key-title").textContent = wasWrong ? "That key was not accepted" : "This site needs an API key";
  $("key-dialog").returnValue = $("key").value = "";
  $("key-dialog").showModal();
  await new Promise((resolve) => $("key-dialog").addEventListener("close", resolve, { once: true }));
  sessionStorage.setItem("key", $("key").value.trim().replace(/[^ -~]/g, "?"));
  return $("key-dialog").returnValue === "go";
}
