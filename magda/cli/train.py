from pathlib import Path

import click

from magda.cli import options
from magda.cli.train_anatomy import anatomy
from magda.cli.train_timeline import history, mortality

data = click.option("--data", type=options.FOLDER, required=True, help="NIH ChestX-ray14, as NIH ships it.")
more = click.option(
    "--more", type=options.FOLDER, multiple=True, help="Another data set of films to learn from. May be repeated."
)
out = click.option("--out", type=options.OUTPUT, required=True, help="The folder for the weights.")


@click.group()
def train() -> None:
    """Train one of magda's own models."""


@train.command()
@data
@more
@out
@click.option("--epochs", type=click.IntRange(1), default=8, show_default=True)
@click.option(
    "--teachers",
    type=click.IntRange(0),
    help="Larger networks to learn from the labels first. [default: 5 with a GPU, and 0 without]",
)
@click.option("--start", type=options.FOLDER, help="A trained compact to go on from.")
def compact(
    data: Path, more: tuple[Path, ...], out: Path, epochs: int, teachers: int | None, start: Path | None
) -> None:
    """Tune the compact encoder. An interrupted run goes on from its last checkpoint."""
    from magda.settings import load_settings
    from magda.tools.protocol import ToolContext
    from magda.training.compact.recipe import Recipe, train_compact

    context = ToolContext.from_settings(load_settings())
    if teachers is None:
        teachers = 5 if context.hardware.uses_cuda() else 0
    auroc = train_compact(context, data, more, out, Recipe(epochs, teachers, start))
    figure = "Too few validation images for an AUROC" if auroc is None else f"Validation macro AUROC {auroc:.4f}"
    click.echo(f"{figure}. Use it with --encoder compact:{out}")


@train.command()
@data
@more
@out
@click.option("--steps", type=click.IntRange(10), default=5000, show_default=True)
def gate(data: Path, more: tuple[Path, ...], out: Path, steps: int) -> None:
    """Train the gate that refuses what is not a frontal chest film."""
    from magda.training.gate import train_gate

    accepted, refused = train_gate(data, more, out, steps)
    click.echo(
        f"Of altered validation pictures, it accepts {accepted:.1%} of frontals and refuses {refused:.1%} of others."
    )


@train.command()
@data
@click.option("--split", default="val", show_default=True, help="Give train,val only if it learnt from teachers.")
@click.option(
    "--experts", type=options.FOLDER, help="Films that radiologists have read, and whose labels it has not seen."
)
@click.option("--out", type=options.FOLDER, required=True, help="The folder that `magda train compact` wrote.")
@click.option("--more", type=options.FOLDER, multiple=True, help="A data set whose `val` films teach what is abnormal.")
def calibration(data: Path, split: str, experts: Path | None, more: tuple[Path, ...], out: Path) -> None:
    """Fit the probabilities, thresholds and normal films that go with a trained compact."""
    from magda.service import Magda
    from magda.settings import load_settings
    from magda.storage import write_atomically
    from magda.tools.compact.tool import CALIBRATION
    from magda.training.compact.calibration import fit_calibration

    if (out / CALIBRATION).exists():
        raise click.ClickException(f"{out / CALIBRATION} exists. Move it away first.")
    magda = Magda(load_settings(encoder=f"compact:{out}").model_copy(update={"calibration": None}))
    fitted = fit_calibration(magda, data, split, experts, more)
    write_atomically(out / CALIBRATION, fitted.model_dump_json(indent=1) + "\n")
    click.echo(f"Wrote {out / CALIBRATION}, fitted on {fitted.data}.")


train.add_command(anatomy)
train.add_command(history)
train.add_command(mortality)
COMMANDS = [train]
