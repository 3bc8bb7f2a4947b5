from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.datasets.label_table import Summary
    from magda.datasets.labelling import Diseases

DAY = click.DateTime(["%Y-%m-%d", "%Y%m%d"])


@click.command()
@click.argument("data")
@click.option("--out", type=options.OUTPUT, required=True, help="The table of labels, a .csv file.")
@options.guidelines
@click.option("--from", "first", type=DAY, metavar="YYYY-MM-DD", help="The first day to fetch from the PACS.")
@click.option("--to", "last", type=DAY, metavar="YYYY-MM-DD", help="The last day to fetch; today by default.")
def label(data: str, out: Path, guidelines: str | None, first: datetime | None, last: datetime | None) -> None:
    """Turn radiology reports into labels, with quotes to review.

    DATA is a CSV with the columns `image` and `report`. With --from, it is a DICOMweb URL, or `pacs` for the one that
    MAGDA_DICOMWEB_URL names.
    """
    from magda.datasets.label_table import check_replaceable, write_label_table

    is_url = data.startswith(("http://", "https://"))
    is_pacs = is_url or (data.lower() == "pacs" and bool(first or not Path(data).exists()))
    if is_pacs != bool(first) or (last and not first):
        raise click.UsageError("A PACS needs --from, and a table takes neither --from nor --to.")
    if not is_pacs and not Path(data).exists():
        raise click.UsageError(f"{data} does not exist.")
    check_replaceable(out)
    diseases = guidelines_to_label(guidelines)
    source = Path(data)
    if first:
        source = _fetch(data if is_url else None, first.date(), last.date() if last else date.today(), out)
    _show(write_label_table(source, diseases, out))
    click.echo(f"Wrote {out}. Its labels are machine-read: review them by their quotes. A blank is uncertain.")


def guidelines_to_label(source: str | None) -> Diseases:
    """Labels need only the diseases' names and synonyms, so no model is loaded and nothing is compiled."""
    from magda.guidelines.catalogue import SUFFIX, Catalogue
    from magda.guidelines.model import UNNAMED
    from magda.guidelines.plan import read_plan
    from magda.guidelines.reader import read_guideline_file
    from magda.llm import open_llm
    from magda.settings import load_settings
    from magda.tools.protocol import ToolContext

    settings = load_settings()
    context = ToolContext.from_settings(settings)
    catalogue = Catalogue(settings, open_llm(settings, context.hub), context.disk_cache)
    source = source or settings.guidelines
    if catalogue.has(source) or not Path(source).is_file():
        return catalogue.named(source)
    catalogue.allow_own_guidelines()
    if source.endswith(SUFFIX):
        return read_plan(Path(source))
    guidelines = read_guideline_file(Path(source))
    found = catalogue.ready(guidelines, reasoned=True) or guidelines
    if any(disease.name == UNNAMED for disease in found.diseases):
        raise click.ClickException(f"{source} does not name its disease. Give it a heading, or run `magda compile`.")
    return found


def _fetch(url: str | None, first: date, last: date, out: Path) -> Path:
    from magda.hospital.dicomweb import Pacs
    from magda.hospital.export import Export
    from magda.imaging.gate import Gate
    from magda.settings import load_settings
    from magda.tools.protocol import ToolContext

    if first > last:
        raise click.UsageError("--from is after --to.")
    settings = load_settings(dicomweb_url=url)
    if not settings.dicomweb_url:
        raise click.UsageError("Set MAGDA_DICOMWEB_URL, or give the server's URL as DATA.")
    folder = out.with_name(f"{out.stem}-films")
    export = Export(Pacs(settings), Gate(ToolContext.from_settings(settings).disk_cache), folder)
    table, outcomes = export.run(first, last)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    click.echo(f"Studies: {counts}. The films are in {folder}.")
    if outcomes["that could not be fetched"]:
        click.echo("Repeat the command to try those again.")
    if not outcomes["with a report"]:
        raise click.ClickException(
            "No study has a radiology report as a DICOM structured report. "
            f"Fill in the column `report` of a copy of {table}, or calibrate on the films alone."
        )
    return table


def _show(summary: Summary) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN

    headings = [Column(heading, justify="right") for heading in ("Present", "Not present", "Uncertain")]
    table = Table(Column(f"{summary.studies} studies", overflow="fold"), *headings, box=box.SIMPLE_HEAD)
    for name, labels in summary.labels.items():
        values = [label.value for label in labels]
        table.add_row(name, *(str(values.count(value)) for value in (POSITIVE, NEGATIVE, UNCERTAIN)))
    Console(markup=False, emoji=False).print(table)
    if summary.kept:
        click.echo(f"The table's own labels are kept: {', '.join(summary.kept)}.")
    if summary.unmatched:
        click.echo(f"These columns are no disease of the guidelines: {', '.join(summary.unmatched)}.")


COMMANDS = [label]
