"""The reading page. It is one HTML document, whether it is served or saved with a report inside."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader

from magda.reporting.report import DISCLAIMER, IDENTITY, Report

FOLDER = Path(__file__).parent
READING = ("dom.js", "subject.js", "viewer.js", "report.js")
STUDY = ("service.js", "question.js", "sets.js", "attachments.js", "reading.js", "study.js", "history.js", "opening.js")
EDITOR = ("editor.js",)
WORKLIST = ("worklist.js", "review.js", "audit.js", "screens.js")


def render_page(report: Report | None = None, *, has_worklist: bool = False, has_archive: bool = False) -> str:
    """With a report, the page only shows that, and needs no server."""
    scripts, styles = list(READING), ["style.css"]
    if report is None:
        scripts += STUDY + EDITOR
    if has_worklist:
        scripts += WORKLIST
        styles.append("worklist.css")
    script, style = _joined(scripts), _joined(styles)
    # Only this very script and style may run, so that no text in a report could ever become code.
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"connect-src {'none' if report else 'self'!r}; base-uri 'none'; form-action 'none'"
    )
    template = Environment(loader=PackageLoader(__name__, ""), autoescape=True).get_template("index.html")
    saved = report and report.model_dump(mode="json", exclude=IDENTITY)  # A saved page is passed around.
    return template.render(
        script=script,
        style=style,
        policy=policy,
        report=saved,
        disclaimer=DISCLAIMER,
        has_worklist=has_worklist,
        has_archive=has_archive,
    )


def _joined(names: list[str]) -> str:
    return "\n".join((FOLDER / name).read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
