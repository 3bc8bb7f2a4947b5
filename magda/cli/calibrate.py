from pathlib import Path
from typing import Any

import click

from magda.cli import options

SHARE = click.FloatRange(0, 1, min_open=True)


@click.command()
@options.data
@options.kind
@options.split("val")
@options.guidelines
@options.encoder
@click.option("--out", type=options.OUTPUT, default="calibration.json", show_default=True)
@click.option("--sensitivity", type=SHARE, help="Aim for this sensitivity in every disease, instead of the best F1.")
@click.option("--urgent-sensitivity", type=SHARE, default=0.8, show_default=True, help="For urgent diseases.")
def calibrate(
    data: Path,
    kind: str | None,
    split: str,
    out: Path,
    sensitivity: float | None,
    urgent_sensitivity: float,
    **given: Any,
) -> None:
    """Fit thresholds to your own labelled cases."""
    from magda.datasets import read_dataset
    from magda.evaluation import calibrate as fitting
    from magda.evaluation.journal import check_outside
    from magda.reporting.report import Performance
    from magda.service import Magda
    from magda.settings import load_settings
    from magda.storage import write_atomically

    dataset = read_dataset(data, split, kind)
    check_outside(out, dataset.root)
    if out.exists():
        raise click.ClickException(f"{out} exists, and a service may be using it. Choose another --out.")
    # An outdated calibration must not stand in the way of the one that replaces it.
    magda = Magda(load_settings(**given).model_copy(update={"calibration": None}))
    with options.compile_progress() as progress:
        plan = magda.plan(given["guidelines"] or dataset.guidelines, fitting.METHOD, progress)
    calibration, unread = fitting.calibrate(magda, plan, dataset, fitting.Targets(sensitivity, urgent_sensitivity))
    write_atomically(out, calibration.model_dump_json(indent=2) + "\n")
    fitted = {entry.disease: entry for entry in calibration.diseases}
    names = {encoder.digest: encoder.name for encoder in calibration.encoders}
    for disease in plan.diseases:
        entry = fitted.get(disease.clinical_name)
        if entry and entry.performance:
            figures = Performance(**dict(entry.performance)).summary
            click.echo(f"{disease.name}: by {names[entry.encoder_digest]}, for {entry.target}. {figures}")
        else:
            click.echo(f"{disease.name}: not calibrated here: too few cases, or not assessable.")
    for encoder in calibration.encoders:
        click.echo(f"psi is {encoder.psi:.3f} for {encoder.name}.")
    click.echo(f"Fitted on {calibration.data}; {unread} more were missing or refused.")
    click.echo(f"Wrote {out}. Use it with `magda serve --calibration {out}`.")


COMMANDS = [calibrate]
