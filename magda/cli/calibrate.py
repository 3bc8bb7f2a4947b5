from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.evaluation.calibrate.known import Known
    from magda.guidelines.plan import Plan
    from magda.service import Magda

SHARE = click.FloatRange(0, 1, min_open=True)
IN_100 = click.FloatRange(0, 100, min_open=True, max_open=True)
EVERY_DISEASE = ""


def _by_disease(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    """From NAME=NUMBER. A sensitivity may be a percentage, and with no name is for every disease."""
    chosen = {}
    for value in values:
        name, _, number = (part.strip() for part in value.rpartition("="))
        if option.name == "alarms" and not name:
            raise click.BadParameter("name the disease, as in Pneumothorax=5.")
        try:
            amount = float(number.removesuffix("%").replace(",", "."))
        except ValueError:
            raise click.BadParameter(f"{number!r} is not a number.") from None
        if option.name == "alarms":
            chosen[name] = IN_100.convert(amount, option, None)
        else:
            chosen[name] = SHARE.convert(amount / 100 if number.endswith("%") else amount, option, None)
    return chosen


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--database", metavar="FILE|URL", help="In place of DATA: fit to the worklist's studies and opinions.")
@options.kind
@click.option("--split", default="val", show_default=True, help="One, or several as in train,val.")
@options.guidelines
@options.encoder
@click.option("--out", type=options.OUTPUT, default="calibration.json", show_default=True)
@click.option(
    "--sensitivity",
    multiple=True,
    callback=_by_disease,
    metavar="[NAME=]SHARE",
    help="Aim for this sensitivity instead of the best F1, in one disease or in all. May be repeated.",
)
@click.option(
    "--alarms",
    multiple=True,
    callback=_by_disease,
    metavar="NAME=COUNT",
    help="Aim for this many alarms in 100 films. May be repeated.",
)
@click.option("--urgent-sensitivity", type=SHARE, help="For urgent diseases.  [default: 0.8]")
def calibrate(
    data: Path | None,
    kind: str | None,
    split: str,
    out: Path,
    sensitivity: dict[str, float],
    alarms: dict[str, float],
    urgent_sensitivity: float | None,
    **given: Any,
) -> None:
    """Fit magda to your own films.

    DATA is a table of labels, a table of reports, or a folder of films alone. Without it, magda fits to the
    measurements and the clinicians' opinions in the worklist, and needs no image.
    """
    from magda.datasets import read_dataset
    from magda.evaluation import calibrate as fitting
    from magda.evaluation.calibrate.known import measure_cases
    from magda.evaluation.calibrate.page import trade_off_page
    from magda.evaluation.calibrate.summary import summary_lines
    from magda.evaluation.calibrate.targets import Target
    from magda.evaluation.journal import check_outside
    from magda.service import Magda
    from magda.settings import load_settings
    from magda.storage import write_atomically

    settings = load_settings(**given)
    if data and given["database"]:
        raise click.UsageError("Give either DATA or --database, not both.")
    dataset = read_dataset(data, split, kind, need_labels=False) if data else None
    if data and data.is_dir():
        check_outside(out, data)
    if not (data or settings.database):
        raise click.UsageError("There is nothing to fit to. Give DATA, or the worklist's --database.")
    page = out.with_name(f"{out.name}.html")
    if out.exists():
        raise click.ClickException(f"{out} exists, and a service may be using it. Choose another --out.")
    # An outdated calibration must not stand in the way of the one that replaces it.
    magda = Magda(settings.model_copy(update={"calibration": None}))
    with options.compile_progress() as progress:
        plan = magda.plan(given["guidelines"] or (dataset.guidelines if dataset else None), fitting.METHOD, progress)
    points = [(name, Target(sensitivity=share, is_chosen=True)) for name, share in sensitivity.items() if name]
    points += [(name, Target(alarms=count, is_chosen=True)) for name, count in alarms.items()]
    targets = fitting.Targets(sensitivity.get(EVERY_DISEASE), urgent_sensitivity, points)
    targets.check(plan)
    known, cautions = (measure_cases(magda, plan, dataset), []) if dataset else _from_worklist(magda, plan)
    outcome = fitting.calibrate(magda, plan, known, targets)
    write_atomically(out, outcome.calibration.model_dump_json(indent=1) + "\n")
    lines = [*summary_lines(outcome, magda, plan), *cautions]
    write_atomically(page, trade_off_page(outcome, plan, lines))
    click.echo("\n".join(lines))
    click.echo(f"Wrote {out}, and the trade-offs in {page}. Use it with `magda serve --calibration {out}`.")


def _from_worklist(magda: Magda, plan: Plan) -> tuple[Known, list[str]]:
    """The stored studies, and what a reader of the figures must know of them."""
    from magda.datasets.cases import UNCERTAIN
    from magda.evaluation.calibrate.known import from_opinions
    from magda.worklist.database import Database
    from magda.worklist.labelled import stored_cases
    from magda.worklist.listing import page

    assert magda.settings.database
    with closing(Database(magda.settings.database, create=False)) as database:
        known = from_opinions(magda, plan, stored_cases(database, magda.digests()))
        entries = page(database, limit=1).total
    used, unjudged = len(known.measured), (known.labels == UNCERTAIN).all(axis=1).sum()
    caution = (
        f"{unjudged} of {used} studies have no opinion on a disease of {plan.name}. "
        "Those that have one are no random sample, so these figures may be far from those on all films."
    )
    return replace(known, unread=max(0, entries - used)), [caution]


COMMANDS = [calibrate]
