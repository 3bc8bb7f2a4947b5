from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.worklist.audit import Audit, Period, Share

KINDS = {"urgent": "Urgent", "not_read": "Not read", "soon": "Soon", "routine": "Routine", "none": "No alarm"}


@click.command()
@options.database
@click.option("--json", "as_json", is_flag=True, help="Print the audit as JSON and nothing else.")
@click.option("--opinions", type=options.OUTPUT, help="Also write every opinion to this CSV file. It names patients.")
def audit(as_json: bool, opinions: Path | None, **given: Any) -> None:
    """Show how magda did against the clinicians' feedback, by month and disease."""
    from magda.settings import load_settings
    from magda.storage import replacing
    from magda.worklist import audit as audits
    from magda.worklist.database import Database
    from magda.worklist.export import opinions_csv

    if not (setting := load_settings(**given).database):
        raise click.ClickException("There is no worklist to audit. Give --database, or set MAGDA_DATABASE.")
    if opinions and opinions.suffix.lower() != ".csv":
        raise click.ClickException("The name after --opinions must end in .csv.")
    with closing(Database(setting, create=False)) as database:
        result = audits.audit(database)
        if opinions:
            with replacing(opinions) as partial:
                partial.touch(mode=0o600)
                partial.write_bytes(opinions_csv(database))
    if as_json:
        click.echo(result.model_dump_json(indent=2).encode())
    else:
        _show(result)


def _show(result: Audit) -> None:
    for period in result.months if len(result.months) == 1 else [*result.months, result.total]:
        _show_period(period)
        for drift in result.drift:
            if drift.month == period.month:
                click.echo(f"Drift: {drift.summary}")
        click.echo()
    click.echo("\n".join([*result.notices, result.disclaimer]))


def _show_period(period: Period) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    click.echo(
        f"{period.month or 'All months'}: {period.studies} studies, {period.not_read.count} not read, "
        f"{period.no_opinion} with no opinion; {_number(period.alarms_per_100)} alarms per 100 read."
    )
    headings = "Disease", "Alarms\nper 100", "No\nopinion", "Agreement", "Sensitivity", "Precision"
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for disease in period.diseases:
        shares = map(_share, (disease.agreement, disease.sensitivity, disease.precision))
        name = "".join(filter(str.isprintable, disease.name.replace("_", " ")))
        if disease.incidental:
            name += f" (+{disease.incidental} outside the guidelines)"
        if disease.present_unassessed:
            name += f" (+{disease.present_unassessed} not assessed)"
        table.add_row(name, _number(disease.alarms_per_100), str(disease.no_opinion), *shares)
    if period.diseases:
        Console(markup=False, emoji=False, highlight=False).print(table)
    for wait in period.waits:
        if wait.acknowledged or wait.waiting:
            times = f" in a median of {wait.median_minutes} min (90% within {wait.minutes_for_90_percent})"
            click.echo(
                f"{KINDS[wait.attention]}: {wait.acknowledged} acknowledged"
                f"{times if wait.acknowledged else ''}, {wait.waiting} waiting."
            )


def _share(share: Share) -> str:
    return f"{share.count}/{share.of} ({share.low:.0%}-{share.high:.0%})" if share.of else "-"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


COMMANDS = [audit]
