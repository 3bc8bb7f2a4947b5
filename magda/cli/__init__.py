"""The command line. Commands import what they need only when they run, so that `--help` is instant."""

import logging
import os
import sys
from io import FileIO, TextIOWrapper
from typing import Any

import click

from magda import __version__
from magda.cli import ablate, audit, calibrate, compile, demo, diagnose, doctor, evaluate, label, listen, serve, train


class _OneLineErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            from magda.errors import MagdaError, is_out_of_memory

            if isinstance(error, ModuleNotFoundError):
                raise click.ClickException(f"This needs {error.name}. Install magda with its extra `all`.") from None
            if is_out_of_memory(error):
                raise click.ClickException("magda ran out of memory. Free some, or lower MAGDA_WORKERS.") from None
            if isinstance(error, MagdaError | OSError):
                raise click.ClickException(" ".join(str(error).split())) from None
            raise


@click.group(cls=_OneLineErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="magda")
def main() -> None:
    """Read a chest X-ray against written guidelines. Decision support for research, not a medical device."""
    if isinstance(getattr(sys.stdout, "buffer", None), FileIO):
        # PYTHONUNBUFFERED takes away the buffer, which is what notices that a full disk took only part of a write.
        sys.stdout = open(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)  # noqa: SIM115
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The terminal may lack a guideline's letters.
    if not sys.stderr.isatty():  # The hub client and transformers would draw their progress bars into the pipe.
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logger = logging.getLogger("magda")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False


for _module in (ablate, audit, calibrate, compile, demo, diagnose, doctor, evaluate, label, listen, serve, train):
    for _command in _module.COMMANDS:
        main.add_command(_command)
