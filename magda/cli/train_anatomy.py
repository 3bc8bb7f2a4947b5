from pathlib import Path

import click

from magda.cli import options


@click.command()
@click.option("--data", type=options.FOLDER, required=True, help="Films in images/, and their outlines in masks/.")
@click.option(
    "--films",
    "plain",
    type=options.FOLDER,
    multiple=True,
    help="A data set without outlines, whose training split is learnt from too. May be repeated.",
)
@click.option("--out", type=options.OUTPUT, required=True, help="The folder for the weights.")
@click.option("--steps", type=click.IntRange(6), default=6000, show_default=True)
def anatomy(data: Path, plain: tuple[Path, ...], out: Path, steps: int) -> None:
    """Train the network that outlines the lungs and heart. An interrupted run goes on from its last round."""
    from magda.training.anatomy import train_anatomy

    lungs, heart = train_anatomy(data, plain, out, steps)
    click.echo(f"Dice on the validation films: lungs {lungs:.3f}, heart {heart:.3f}. The weights are in {out}.")
