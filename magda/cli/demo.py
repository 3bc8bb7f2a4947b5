from importlib.util import find_spec
from pathlib import Path

import click

SAMPLE = "RG1_UNCR.dcm"


@click.command()
def demo() -> None:
    """Diagnose a real sample radiograph."""
    from magda.cli.table import show
    from magda.errors import SetupError
    from magda.pipeline import Magda

    samples = find_spec("data_store")
    if not samples or not samples.origin:
        raise click.ClickException("The sample radiograph is in another package. Run `pip install pydicom-data`.")
    click.echo(f"Diagnosing {SAMPLE} from pydicom-data against the nih guidelines.\n")
    try:
        magda = Magda()
    except SetupError as error:
        click.echo(f"{error}\n\nThe demo goes on with `compact`, magda's own small supervised encoder.\n")
        magda = Magda(encoder="compact")
    show(magda.diagnose(Path(samples.origin).with_name("data") / SAMPLE, "nih"))


COMMANDS = [demo]
