from pathlib import Path

import click

from magda.cli import options
from magda.cli.train_anatomy import anatomy
from magda.cli.train_timeline import history, mortality

data = click.option("--data", type=options.FOLDER, required=True, help="NIH ChestX-ray14, as NIH ships it.")
out = click.option("--out", type=options.OUTPUT, required=True, help="The folder for the weights.")


@click.group()
def train() -> None:
    """Train one of magda's own models."""


@train.command()
@data
@out
@click.option("--epochs", type=click.IntRange(1), default=8, show_default=True)
def compact(data: Path, out: Path, epochs: int) -> None:
    """Tune the compact encoder. An interrupted run goes on from its last epoch."""
    from magda.settings import load_settings
    from magda.tools.compact.tool import fetch_backbone
    from magda.tools.protocol import ToolContext
    from magda.training.compact import train_compact

    auroc = train_compact(data, fetch_backbone(ToolContext.from_settings(load_settings()).hub), out, epochs)
    click.echo(f"Validation macro AUROC {auroc:.4f}. Use it with --encoder compact:{out}")


@train.command()
@data
@out
@click.option("--steps", type=click.IntRange(10), default=3500, show_default=True)
def gate(data: Path, out: Path, steps: int) -> None:
    """Train the gate that refuses what is not a frontal chest film."""
    from magda.training.gate import train_gate

    accepted, refused = train_gate(data, out, steps)
    click.echo(
        f"Of altered validation pictures, it accepts {accepted:.1%} of frontals and refuses {refused:.1%} of others."
    )


@train.command()
@data
@click.option("--out", type=options.FOLDER, required=True, help="The folder that `magda train compact` wrote.")
def reference(data: Path, out: Path) -> None:
    """Measure normal films, which give a threshold to any disease that a guideline describes."""
    from magda.settings import load_settings
    from magda.tools.compact.tool import REFERENCE, Compact
    from magda.tools.protocol import ToolContext
    from magda.training.reference import make_reference

    context = ToolContext.from_settings(load_settings())
    films = make_reference(data, Compact(out, out.name, context), context, out / REFERENCE)
    click.echo(f"Wrote {out / REFERENCE}, of {films} normal films.")


train.add_command(anatomy)
train.add_command(history)
train.add_command(mortality)
COMMANDS = [train]
