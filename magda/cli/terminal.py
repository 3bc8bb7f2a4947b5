"""A report for the terminal: the impression, the reasons for what is present, and a line for each other disease."""

import textwrap

from rich.console import Console
from rich.text import Text

from magda.reporting.report import Diagnosis, Report, by_importance, percent
from magda.verdicts import FindingState, Verdict

INDENT = "  "
STYLES = {Verdict.PRESENT: "bold red", Verdict.UNDETERMINED: "yellow", Verdict.ABSENT: ""}


def show(report: Report, explain_all: bool = False) -> None:
    console = Console(markup=False, emoji=False, highlight=False)  # A guideline's words stay words.
    console.soft_wrap = not console.is_terminal  # In a pipe, a sentence stays on one line.
    console.print(Text(f"Impression: {report.impression}", "bold"))
    console.print(" ".join(filter(None, [report.measurements.summary, report.abnormal.summary])))
    for notice in report.notices:
        console.print(notice, style="yellow")
    console.print()
    for diagnosis in by_importance(report.diagnoses):
        if not (diagnosis.checked or explain_all or _reasons_to_look_closer(diagnosis)):
            continue  # The impression lists it.
        console.print(_heading(diagnosis))
        # An undetermined disease that was checked is a failure, whose cause the reader needs.
        if explain_all or (diagnosis.checked and diagnosis.verdict is not Verdict.ABSENT):
            for line in _details(diagnosis):
                wrapped = line if console.soft_wrap else textwrap.fill(line, max(console.width - len(INDENT), 1))
                console.print(textwrap.indent(wrapped, INDENT))
            console.print()
    console.print(f"\n{report.provenance.summary}", style="dim")
    console.print(report.disclaimer, style="dim")


def _heading(diagnosis: Diagnosis) -> Text:
    verdict = diagnosis.verdict_text
    if diagnosis.verdict is Verdict.PRESENT and diagnosis.urgency == "urgent":
        verdict += ", URGENT"
    remarks = [] if diagnosis.score is None else [f"score {diagnosis.score:.2f}"]
    if diagnosis.probability is not None:
        remarks = [] if diagnosis.certainty else [f"probability {percent(diagnosis.probability)}"]
    if diagnosis.verdict is not Verdict.PRESENT:
        remarks += _reasons_to_look_closer(diagnosis)
    aside = f" ({'; '.join(remarks)})" if remarks else ""
    return Text.assemble((f"{diagnosis.name}: ", "bold"), (verdict, STYLES[diagnosis.verdict]), (aside, "dim"))


def _reasons_to_look_closer(diagnosis: Diagnosis) -> list[str]:
    reasons = []
    overruled = [finding for finding in diagnosis.findings if finding.role == "decisive" and not finding.counted]
    if any(finding.state is FindingState.PRESENT for finding in overruled):
        reasons.append("a decisive finding was flagged but not counted: see --all")
    if diagnosis.history and diagnosis.history.state in {"present", "uncertain"}:
        reasons.append("reported before")
    if diagnosis.comparison and diagnosis.comparison.prior_verdict is Verdict.PRESENT:
        reasons.append("present on the earlier image")
    if diagnosis.second_opinion:
        reasons.append(f"the history model gives it {diagnosis.second_opinion.probability:.0%}")
    if diagnosis.caveats:
        reasons.append("with a caution: see --all")
    return reasons


def _details(diagnosis: Diagnosis) -> list[str]:
    lines = [*diagnosis.reasoning.splitlines(), *f"Refinement: {diagnosis.refinement}".splitlines()]
    found = [finding for finding in diagnosis.findings if finding.state is FindingState.PRESENT and finding.counted]
    for finding in found:
        # For a measure, and against normal films, the reasoning has given the number that means something.
        if finding.value is None and diagnosis.false_alarms is None:
            figures = f"{finding.probability:.2f} against a threshold of {finding.threshold:.2f}"
            place = f"; its heat map peaks in the {finding.location}" if finding.location else ""
            lines.append(f"Measured by {finding.tool}: {finding.name}, {figures}{place}.")
    lines += [" ".join(remark.split()) for remark in diagnosis.remarks()]
    if action := diagnosis.next_step():
        lines.append(f"Next step: {' '.join(action.split())}")
    return ["".join(filter(str.isprintable, line)) for line in lines]
