/** The guideline sets to choose from: the site's, and the clinician's own. The choice lasts as long as the tab. */
const sets = (() => {
  const OWN = ""; // No set of the site's has this name.
  let loading = null, choices = 0;
  const ownText = () => sessionStorage.getItem("own-guidelines");
  const has = (name) => [...$("guidelines").options].some((option) => option.value === name);

  function offerOwn() {
    if (ownText() && !has(OWN)) $("guidelines").append(new Option("your own", OWN));
  }

  async function fetchList() {
    const listed = await (await request("guidelines")).json();
    fill($("guidelines"), listed.map((set) => new Option(set.name, set.name, set.default, set.default)));
    offerOwn();
    const chosen = sessionStorage.getItem("guidelines");
    if (has(chosen)) $("guidelines").value = chosen;
    document.dispatchEvent(new Event("sets-loaded"));
  }

  /** After a failure, the next call asks again. */
  function load() {
    loading ??= fetchList().catch((error) => {
      loading = null;
      throw error;
    });
    return loading;
  }

  function announceChoice() {
    choices++;
    sessionStorage.setItem("guidelines", $("guidelines").value);
    document.dispatchEvent(new Event("set-chosen"));
  }

  $("guidelines").onchange = announceChoice;
  document.addEventListener("key-given", () => load().catch(() => {})); // Whatever needs the list reports its failure.

  return {
    load,
    ownText,
    /** Null for the clinician's own. */
    chosenName: () => $("guidelines").value || null,
    /** It grows with each choice, so that slow work can tell whether one was made meanwhile. */
    choicesMade: () => choices,
    fields() {
      const name = $("guidelines").value;
      return name === OWN ? { guidelines_file: new File([ownText()], "guidelines") } : { guidelines: name };
    },
    keepOwn(text, isToBeChosen) {
      sessionStorage.setItem("own-guidelines", text);
      offerOwn();
      if (isToBeChosen) $("guidelines").value = OWN;
      if ($("guidelines").value === OWN) announceChoice();
    },
  };
})();
