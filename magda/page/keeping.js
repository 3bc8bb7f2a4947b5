/** A report to keep: printed, or saved as this page with the report inside. */
(() => {
  let openedForPrint = [];

  function showSaved({ report, parts, earlier }) {
    subject.show(report, parts.map((text) => ({ text })));
    showReport(report);
    if (earlier) viewer.showEarlier(earlier);
  }

  $("print").onclick = () => print();
  // Paper cannot be unfolded. Of a disease that is not present, the style then keeps only the cautions.
  addEventListener("beforeprint", () => {
    openedForPrint = [...document.querySelectorAll(".disease:not([open])")];
    for (const details of openedForPrint) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of openedForPrint) details.open = false;
  });
  if ($("saved")) showSaved(JSON.parse($("saved").textContent));
})();
