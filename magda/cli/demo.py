from importlib.util import find_spec
from pathlib import Path

import click

SAMPLE = "RG1_UNCR.dcm"


@click.command()
def demo() -> None:
    """Diagnose a real sample radiograph."""
    from magda.cli.terminal import show
    from magda.service import Magda

    samples = find_spec("data_store")
    if not samples or not samples.origin:
        raise click.ClickException("The sample radiograph is in another package. Run `pip install pydicom-data`.")
    click.echo(f"Diagnosing {SAMPLE} from pydicom-data against the nih guidelines.\n")
    show(Magda().diagnose(Path(samples.origin).with_name("data") / SAMPLE, "nih"))


COMMANDS = [demo]
