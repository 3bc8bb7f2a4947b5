from pathlib import Path
from typing import Any

import click

from magda.cli import options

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
        amount = click.FLOAT.convert(number.removesuffix("%").replace(",", "."), option, None)
        if option.name == "alarms":
            chosen[name] = IN_100.convert(amount, option, None)
        else:
            chosen[name] = SHARE.convert(amount / 100 if number.endswith("%") else amount, option, None)
    return chosen


@click.command()
@options.data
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
    data: Path,
    kind: str | None,
    split: str,
    out: Path,
    sensitivity: dict[str, float],
    alarms: dict[str, float],
    urgent_sensitivity: float | None,
    **given: Any,
) -> None:
    """Fit magda to your own films.

    DATA is a table of labels, a table of reports, or a folder of films alone.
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

    dataset = read_dataset(data, split, kind, need_labels=False)
    check_outside(out, dataset.root)
    page = out.with_name(f"{out.name}.html")
    if out.exists():
        raise click.ClickException(f"{out} exists, and a service may be using it. Choose another --out.")
    # An outdated calibration must not stand in the way of the one that replaces it.
    magda = Magda(load_settings(**given).model_copy(update={"calibration": None}))
    with options.compile_progress() as progress:
        plan = magda.plan(given["guidelines"] or dataset.guidelines, fitting.METHOD, progress)
    points = [(name, Target(sensitivity=share, is_chosen=True)) for name, share in sensitivity.items() if name]
    points += [(name, Target(alarms=count, is_chosen=True)) for name, count in alarms.items()]
    targets = fitting.Targets(sensitivity.get(EVERY_DISEASE), urgent_sensitivity, points)
    targets.check(plan)
    outcome = fitting.calibrate(magda, plan, measure_cases(magda, plan, dataset), targets)
    write_atomically(out, outcome.calibration.model_dump_json(indent=1) + "\n")
    lines = list(summary_lines(outcome, magda, plan))
    write_atomically(page, trade_off_page(outcome, plan, lines))
    click.echo("\n".join(lines))
    click.echo(f"Wrote {out}, and the trade-offs in {page}. Use it with `magda serve --calibration {out}`.")


COMMANDS = [calibrate]
