"""The reading page. It is one HTML document, whether it is served or saved with a report inside."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from magda.page.preview import Preview
from magda.reporting.report import DISCLAIMER, Report

FOLDER = Path(__file__).parent
READING = ("dom.js", "subject.js", "viewer.js", "report.js", "keeping.js")
STUDY = ("service.js", "question.js", "sets.js", "attachments.js", "reading.js", "study.js", "history.js", "opening.js")
EDITOR = ("draft.js", "plan.js", "editor.js")
STYLES = ("style.css", "phone.css", "print.css")
WORKLIST = ("worklist.js", "review.js", "audit.js", "screens.js")


def render_page(*, has_worklist: bool = False, has_archive: bool = False, has_clip: bool = False) -> str:
    scripts, styles = [*READING, *STUDY, *EDITOR], [*STYLES]
    if has_worklist:
        scripts += WORKLIST
        styles.append("worklist.css")
    return _render(scripts, styles, has_worklist=has_worklist, has_archive=has_archive, has_clip=has_clip)


def render_saved_page(report: Report, parts: Sequence[str], earlier: Preview | None = None) -> str:
    """It only shows the report, and needs no server. `parts` name the files that were read."""
    saved = {
        "report": report.model_dump(mode="json"),
        "parts": parts,
        "earlier": earlier and earlier.model_dump(mode="json"),
    }
    return _render(READING, STYLES, saved=saved)


def _render(scripts: Sequence[str], styles: Sequence[str], **values: Any) -> str:
    script, style = _joined(scripts), _joined(styles)
    # Only this very script and style may run, so that no text in a report could ever become code.
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"connect-src {'none' if 'saved' in values else 'self'!r}; base-uri 'none'; form-action 'none'"
    )
    template = Environment(loader=PackageLoader(__name__, ""), autoescape=True).get_template("index.html")
    return template.render(script=script, style=style, policy=policy, disclaimer=DISCLAIMER, **values)


def _joined(names: Sequence[str]) -> str:
    return "\n".join((FOLDER / name).read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
