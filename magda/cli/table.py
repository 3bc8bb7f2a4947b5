"""A report for the terminal."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from magda.agents.summary import by_importance
from magda.reporting.report import SPOKEN, Diagnosis, Report

STYLES = {"present": "bold red", "undetermined": "yellow", "absent": "", "unassessed": "dim"}


def show(report: Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)  # A guideline's words stay words.
    for notice in report.notices:
        console.print(notice, style="bold yellow")
    table = Table("Disease", "Verdict", "Score", "Findings seen", "Assessed", box=box.SIMPLE_HEAD)
    diagnoses = by_importance(report.diagnoses)
    for each in diagnoses:
        assessed = sum(finding.state != "unassessed" for finding in each.findings)
        table.add_row(
            Text(each.name),
            _verdict(each),
            "" if each.score is None else f"{each.score:.2f}",
            Text("; ".join(finding.name for finding in each.seen())),
            f"{assessed} of {len(each.findings)}",
        )
    console.print(table)
    for each in diagnoses:
        console.print(Text.assemble((f"{each.name}: ", "bold"), _verdict(each)))
        console.print(Padding(Text("\n".join(_details(each))), (0, 0, 1, 2), expand=False))
    console.print(Text.assemble(("Findings: ", "bold"), report.findings_text))
    console.print(Text.assemble(("Impression: ", "bold"), report.impression))
    made = report.provenance
    kind = " (supervised, not zero-shot)" if made.supervised else ""
    console.print(f"\nEncoder {made.encoder}{kind}; guidelines {made.guidelines}; method {made.method}.", style="dim")
    console.print(report.disclaimer, style="dim")


def _verdict(diagnosis: Diagnosis) -> Text:
    urgent = diagnosis.verdict == "present" and diagnosis.urgency == "urgent"
    return Text(SPOKEN[diagnosis.verdict] + ", URGENT" * urgent, STYLES[diagnosis.verdict])


def _details(diagnosis: Diagnosis) -> list[str]:
    lines = [*diagnosis.reasoning.splitlines(), f"Refinement: {diagnosis.refinement}"]
    for each in diagnosis.findings:
        if each.state == "present":
            place = f", {each.location}" if each.location else ""
            lines.append(
                f"Measured: {each.name}, {each.probability:.2f} against a threshold of {each.threshold:.2f}{place}."
            )
    lines += [" ".join(remark.split()) for remark in diagnosis.remarks()]
    return ["".join(filter(str.isprintable, line)) for line in lines]
