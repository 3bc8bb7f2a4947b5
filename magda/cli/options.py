"""Options that several commands share. Left out, each falls back on its MAGDA_* setting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT = click.Path(path_type=Path)

encoder = click.option(
    "--encoder",
    metavar="SPEC,...",
    help="One or several of biovil-t, compact, biomedclip, medsiglip, open-clip:SOURCE, transformers:SOURCE and "
    "installed tools. A source is a hub name or a folder. The default is whatever can be had of biovil-t,compact.",
)
guidelines = click.option(
    "--guidelines",
    metavar="NAME|FILE",
    help="chexpert (default), nih, nih-lt, emergency, tb, an installed set or a file.",
)
method = click.option(
    "--method", type=click.Choice(["compiled", "live", "paper", "xplainer"]), help="compiled by default."
)
calibration = click.option("--calibration", type=FILE, help="Thresholds from `magda calibrate`.")

database = click.option(
    "--database", metavar="FILE|URL", help="The worklist's SQLite file or PostgreSQL URL. Without it, none is kept."
)


@contextmanager
def compile_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar that appears only if the LLM really has work to do."""
    from tqdm import tqdm

    with tqdm(desc="Compiling the guidelines", unit=" answers", delay=0.5, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


data = click.argument("data", type=click.Path(exists=True, path_type=Path))
kind = click.option(
    "--dataset",
    "kind",
    type=click.Choice(["chexpert", "nih", "nih-lt", "mimic", "csv"]),
    help="Told by its files if left out.",
)
uncertain = click.option(
    "--uncertain",
    type=click.Choice(["ignore", "positive", "negative"]),
    default="ignore",
    show_default=True,
    help="How an uncertain label counts.",
)
resamples = click.option(
    "--bootstrap", "resamples", type=click.IntRange(0), default=200, show_default=True, help="Resamples for intervals."
)


def split(default: str | None = None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--split",
        type=click.Choice(["train", "val", "test", "full-test"]),
        default=default,
        show_default=True if default else "test, or val if there is none",
    )
