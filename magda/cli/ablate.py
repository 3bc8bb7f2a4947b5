from pathlib import Path
from typing import Any

import click

from magda.cli import options


@click.command()
@options.data
@options.kind
@options.split()
@options.guidelines
@options.encoder
@options.calibration
@click.option(
    "--out", type=options.OUTPUT, required=True, help="A folder for the runs and tables.md. Repeat to resume."
)
@click.option("--long-tail", type=options.FOLDER, help="NIH-CXR-LT, for table 2.")
@click.option("--other-llm", metavar="MODEL", help="A second LLM, for table 3.")
@click.option("--llm-cases", type=click.IntRange(0), help="Run what needs the LLM on only this many cases, or none.")
def ablate(
    data: Path,
    kind: str | None,
    split: str | None,
    out: Path,
    long_tail: Path | None,
    other_llm: str | None,
    llm_cases: int | None,
    **given: Any,
) -> None:
    """Run the paper's tables 1 to 5, with the published figures beside ours. It uses the first encoder alone."""
    from magda.datasets import read_dataset
    from magda.evaluation.ablations import LONG_TAIL_VARIANTS, VARIANTS, Ablations, as_markdown
    from magda.llm import open_llm
    from magda.service import Magda
    from magda.settings import load_settings
    from magda.storage import write_atomically
    from magda.tools.loading import DEFAULT_ENCODERS, split_encoders
    from magda.tools.protocol import ToolContext

    dataset = read_dataset(data, split, kind)
    rare = read_dataset(long_tail, split, "nih-lt") if long_tail else None
    settings = load_settings(**given)
    first_encoder = split_encoders(settings.encoder)[0] if settings.encoder else DEFAULT_ENCODERS[0]
    magda = Magda(settings, encoder=first_encoder)
    hub = ToolContext.from_settings(settings).hub
    second = open_llm(load_settings(settings, llm_model=other_llm), hub) if other_llm else None
    ablations = Ablations(magda, out, llm_cases, second)
    results = ablations.run(dataset, given["guidelines"] or dataset.guidelines, tuple(VARIANTS))
    tables = as_markdown(results, ablations.run(rare, "nih-lt", LONG_TAIL_VARIANTS) if rare else {})
    write_atomically(out / "tables.md", tables)
    click.echo(tables)


COMMANDS = [ablate]
