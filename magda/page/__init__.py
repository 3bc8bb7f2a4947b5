"""The reading page. It is one HTML document, whether it is served or saved with a report inside."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader

from magda.reporting.report import DISCLAIMER, IDENTITY, Report

FOLDER = Path(__file__).parent
READING = ("dom.js", "viewer.js", "report.js")
SERVED = ("service.js", "editor.js", "study.js")


def render_page(report: Report | None = None) -> str:
    """With a report, the page only shows that, and needs no server."""
    script = "\n".join((FOLDER / name).read_text("utf-8") for name in READING + SERVED * (report is None))
    style = (FOLDER / "style.css").read_text("utf-8")
    # Only this very script and style may run, so that no text in a report could ever become code.
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"connect-src {'none' if report else 'self'!r}; base-uri 'none'; form-action 'none'"
    )
    template = Environment(loader=PackageLoader(__name__, ""), autoescape=True).get_template("index.html")
    saved = report and report.model_dump(mode="json", exclude=IDENTITY)  # A saved page is passed around.
    return template.render(script=script, style=style, policy=policy, report=saved, disclaimer=DISCLAIMER)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
