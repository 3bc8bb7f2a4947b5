/** What the editor holds. It outlives a reload, and lasts as long as the tab. */
const draft = (() => {
  const BLANK = {
    title: "", // what it was loaded from, in words; empty until something is
    setName: null, // if it is a copy of one of the site's sets
    isOwn: false, // whether it grew from the set that the list calls "your own"
    original: "",
    text: "",
    additions: [], // each disease that the form added, with the text as it was before
    typed: {}, // the form's fields
  };
  let held = JSON.parse(sessionStorage.getItem("draft")) ?? BLANK;

  function change(changes) {
    held = { ...held, ...changes };
    try {
      sessionStorage.setItem("draft", JSON.stringify(held));
    } catch {
      sessionStorage.removeItem("draft"); // The storage is full, and an older draft must not come back as this one.
    }
  }

  return {
    change,
    get: () => held,
    load: (source) => change({ ...BLANK, typed: held.typed, original: source.text, ...source }),
    isChanged: () => held.text !== held.original,
    /** Whether the list of sets has this very text, so that nothing is lost if it is replaced. */
    isInList: () => !held.title || (held.setName !== null && held.text === held.original) || held.text === sets.ownText(),
    isChosenSet: () => (sets.chosenName() ? held.setName === sets.chosenName() && held.text === held.original : held.text === sets.ownText()),
    /** Whether it is the chosen set, or grew from it. */
    isOfChosenSet: () => (sets.chosenName() ? held.setName === sets.chosenName() : held.isOwn),
  };
})();
