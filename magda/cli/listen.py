import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.settings import Settings

spool_option = click.option("--spool", type=options.OUTPUT, help="The folder where studies wait.")


@click.command()
@click.option("--port", "dicom_port", type=int, help="11112 by default.")
@click.option("--host", help="127.0.0.1 by default.")
@click.option("--senders", "dicom_senders", metavar="TITLE[@ADDRESS],...", help="Who may send.")
@click.option("--pacs", metavar="TITLE@HOST:PORT", help="Where results go by C-STORE; otherwise they go by STOW-RS.")
@click.option("--dicomweb-url", help="For STOW-RS, and for the patient's earlier studies.")
@spool_option
@options.guidelines
@options.encoder
@options.method
@options.calibration
@options.database
@click.option(
    "--trial", is_flag=True, help="Also start a throwaway Orthanc that forwards to magda, and a throwaway worklist."
)
def listen(trial: bool, **given: Any) -> None:
    """Receive studies by DICOM, and send a report and an overlay to the PACS."""
    from magda.hospital.listener import Listener
    from magda.service import Magda
    from magda.settings import load_settings
    from magda.storage import locked

    with ExitStack() as stack:
        if trial:
            given |= _start_trial_pacs(stack, load_settings(**given))
        listener = Listener(magda := Magda(**given))
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: listener.stopping.set())
        stack.enter_context(locked(magda.settings.spool / "listener"))
        if trial:
            from magda.app.server import serving_in_background

            stack.enter_context(serving_in_background(magda))
        listener.run()


def _start_trial_pacs(stack: ExitStack, settings: Settings) -> dict[str, Any]:
    import subprocess
    from tempfile import TemporaryDirectory

    from magda.hospital.trial_pacs import check_free, orthanc_command

    check_free(4242, 8042)
    folder = Path(stack.enter_context(TemporaryDirectory()))
    command = orthanc_command(folder, 4242, 8042, settings.dicom_port)
    orthanc = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))  # noqa: S603
    stack.callback(orthanc.terminate)
    click.echo("Upload a film at http://localhost:8042, or run `storescu localhost 4242 FILE`.")
    web = "http://127.0.0.1:8042/dicom-web"
    return {
        "dicom_senders": "ORTHANC@127.0.0.1",
        "dicomweb_url": web,
        "pacs": None,
        "spool": folder / "spool",
        "settle_seconds": 2,
        "database": settings.database or folder / "worklist.sqlite3",
    }


@click.command()
@spool_option
@click.option("--retry-failed", is_flag=True, help="Have the listener try the failed studies again.")
@click.option("--delete-failed", is_flag=True, help="Delete the failed studies' images; forget what was skipped.")
def spool(retry_failed: bool, delete_failed: bool, **given: Any) -> None:
    """Show the listener's waiting, failed, undelivered and unlisted studies, and what it skipped."""
    from magda.hospital.spool import Spool
    from magda.settings import load_settings

    if not (folder := load_settings(**given).spool).is_dir():
        raise click.ClickException(f"There is no spool at {folder}.")
    studies = Spool(folder)
    if retry_failed:
        studies.retry_failed()
    if delete_failed:
        studies.delete_failed()
    entries = [*studies.skipped(), *studies.entries()]  # What needs attention is left on the screen.
    lines = [f"{entry.state:12} {entry.study}  {entry.reason or ''}".strip() for entry in entries]
    click.echo("\n".join(lines) or "The spool is empty.")


COMMANDS = [listen, spool]
