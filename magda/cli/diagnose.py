from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.reporting.report import Report


@click.command()
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.guidelines
@options.encoder
@options.method
@options.calibration
@click.option("--history", type=options.FILE, help="Earlier reports, notes and labs: JSON, or a FHIR Bundle.")
@click.option("--study-time", help="When the study was taken, if neither the history nor the DICOM says.")
@click.option("--prior-image", type=options.FILE, help="An earlier film of the same patient, to compare with.")
@click.option("--html", type=options.OUTPUT, help="Also write the report, with film and patient, as one HTML file.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON and nothing else.")
@click.option("--all", "explain_all", is_flag=True, help="Explain every disease, and not only those that are present.")
@click.option("--heat-maps", is_flag=True, help="Add a heat map to each finding of the JSON.")
@click.option("--override-gate", is_flag=True, help="Read images that do not look like frontal chest films.")
@click.option("--out", type=options.OUTPUT, help="For a folder: the .jsonl or .csv file to write, or to resume.")
def diagnose(
    images: tuple[Path, ...],
    as_json: bool,
    explain_all: bool,
    heat_maps: bool,
    override_gate: bool,
    out: Path | None,
    html: Path | None,
    **settings: Any,
) -> None:
    """Diagnose one study from its views, or each image in a folder."""
    context = {name: settings.pop(name) for name in ("history", "study_time", "prior_image")}
    folder = len(images) == 1 and images[0].is_dir()
    if folder != bool(out):
        raise click.ClickException("A folder and --out FILE (.jsonl or .csv) go together.")
    if folder and (html or heat_maps or any(context.values())):
        raise click.ClickException("--html, --heat-maps, --history and --prior-image are for one study, not a folder.")
    if missing := [image for image in images if not image.exists()]:
        raise click.ClickException(f"There is no file {missing[0]}.")
    from magda.service import Magda

    magda = Magda(**settings)
    with options.compile_progress() as progress:
        plan = magda.plan(progress=progress)
    if out:
        from magda.evaluation.folder import diagnose_folder

        click.echo(diagnose_folder(magda, plan, images[0], out, override_gate), err=True)
        return
    pictures: dict[str, Any] = {"heat_maps": heat_maps or bool(html), "previews": bool(html)}
    report = magda.diagnose(images, plan, override_gate=override_gate, **context | pictures)
    if html:
        _write_page(html, report, images, context["history"], context["prior_image"])
    if as_json:
        click.echo(report.model_dump_json(indent=2).encode())
    else:
        from magda.cli.terminal import show

        show(report, explain_all)


def _write_page(path: Path, report: Report, images: tuple[Path, ...], history: Path | None, prior: Path | None) -> None:
    from magda.page import render_saved_page
    from magda.page.preview import preview_of
    from magda.storage import write_atomically

    parts = [f"Film: {click.format_filename(image.name)}" for image in images]
    if history:
        parts.append(f"History: {click.format_filename(history.name)}")
    if prior:
        parts.append(f"Earlier film: {click.format_filename(prior.name)}")
    # A pipe can be read only once, and the reading has done so.
    earlier = preview_of(prior.read_bytes()) if prior and prior.is_file() else None
    write_atomically(path, render_saved_page(report, parts, earlier))


COMMANDS = [diagnose]
