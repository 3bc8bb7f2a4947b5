/** Resolves to the value of the answer that is chosen, or to undefined. `answers` are pairs of words and a value. */
function ask(title, text, answers) {
  const { promise, resolve } = Promise.withResolvers();
  const answerButton = ([words, value]) => button(words, () => {
    resolve(value);
    $("question").close();
  });
  const cancel = answerButton(["Cancel"]);
  $("question-title").textContent = title;
  $("question-text").textContent = text;
  fill($("answers"), answers.map(answerButton), cancel);
  $("question").oncancel = () => resolve();
  $("question").showModal();
  cancel.focus(); // A stray Enter must choose nothing.
  return promise;
}
