"""The text of a report that comes as a FHIR attachment or as HTML."""

import base64
import re
import warnings
from collections.abc import Iterator
from email.message import EmailMessage
from typing import TYPE_CHECKING, Any

from magda import limits
from magda.errors import InputError
from magda.history.text.forms import is_header, is_row_of_answers
from magda.storage import decode_text

if TYPE_CHECKING:
    from bs4 import Tag

HTML_TYPES = {"text/html", "application/xhtml+xml"}
# Text that is struck out has been withdrawn.
NOT_SHOWN = {"title", "script", "style", "template", "del", "s", "strike"}
NOT_SHOWN_STYLE = re.compile(r"display\s*:\s*none|line-through", re.IGNORECASE)
PARAGRAPHS = {"p", "div", "section", "table", "ul", "ol", "dl", "pre", "blockquote", "hr"}
PARAGRAPHS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
CELLS = {"td", "th"}
CELL_START = "\0"  # No text has it.
# Emphasis alone does not make a text HTML, in which its line breaks would not count.
HTML_TAG = re.compile(
    r"</(?:html|body|div|span|font|p|li|td|h\d|s|del|strike)>|<br ?/?>|<(?:b|i|u|em|strong) \w+=", re.I
)
# How HL7, JSON and Excel's own format leave a line break in an export
ESCAPED_LINE_BREAK = re.compile(r"\\\.br\\|(?:\\r)?\\n|_x000D_\n?")
# Only after these, since "ptx-" at a line's end is a denial.
BROKEN_WORD = re.compile(
    r"-(?:(?<=pneumo-)|(?<=pneu-)|(?<=cardio-)|(?<=consoli-)|(?<=atelec-)|(?<=effu-)|(?<=pleu-)|(?<=evi-))\r?\n", re.I
)

# Beautiful Soup warns of XHTML, and of a short text that could be a file's name.
warnings.filterwarnings("ignore", module=r"bs4|magda\.history\.attachments")


def attachment_text(attachment: dict[str, Any]) -> str:
    """Empty for what cannot be read: another format, a link, or damaged data."""
    header = EmailMessage()
    try:
        header["Content-Type"] = attachment.get("contentType", "application/octet-stream")
        kind, charset = header.get_content_type(), header.get_content_charset()
        if kind != "text/plain" and kind not in HTML_TYPES:
            return ""
        data = base64.b64decode(attachment.get("data", ""))
        # UTF-8 is often declared by habit, so there the bytes decide.
        is_declared = charset not in {None, "utf-8", "us-ascii"}
        text = data.decode(str(charset)) if is_declared else decode_text(data, "An attachment")
    except InputError, LookupError, ValueError:
        return ""
    return html_text(text) if kind in HTML_TYPES else field_text(text)


def field_text(field: str) -> str:
    """The text of a field or a cell, which may hold HTML or an export's line breaks."""
    text = BROKEN_WORD.sub("", ESCAPED_LINE_BREAK.sub("\n", field))
    return html_text(text) if HTML_TAG.search(text) else text


def html_text(html: str) -> str:
    """Laid out as the plain report would be: a line for each item, and for each row of a table."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    # Tags that are never closed take the parser a time that grows with their square.
    if html.count("<") > limits.HTML_TAGS:
        return ""
    try:
        page = BeautifulSoup(html, "html.parser")
    except ParserRejectedMarkup:
        return ""
    lines = _lines([_cells(line) for line in "".join(_pieces(page)).split("\n")])
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _cells(line: str) -> list[str]:
    return [" ".join(cell.split()) for cell in line.split(CELL_START) if cell.strip()]


def _lines(rows: list[list[str]]) -> Iterator[str]:
    """A row is "label: value", but a header and the answers under it keep their columns."""
    in_columns = False
    for cells, below in zip(rows, [*rows[1:], []], strict=True):
        in_columns = is_header(cells, below) or (in_columns and is_row_of_answers(cells))
        labels = [cell.removesuffix(":") for cell in cells[:-1]]
        yield "\t".join(cells) if in_columns else ": ".join([*labels, *cells[-1:]])


def _pieces(page: Tag) -> Iterator[str]:
    """Without recursion, since tags that are never closed nest without end."""
    from bs4.element import NavigableString, Tag

    # Each with whether it lies in preformatted text, and in a table's cell
    pending: list[tuple[object, bool, bool]] = [(page, False, False)]
    while pending:
        node, in_pre, in_cell = pending.pop()
        if type(node) is str:
            yield node
        elif type(node) is NavigableString:  # Comments and declarations are subclasses.
            yield node if in_pre else re.sub(r"\s+", " ", node)
        elif isinstance(node, Tag) and _is_shown(node):
            before, after = _separators(node, in_cell)
            yield before
            inside = (in_pre or node.name == "pre", node.name in CELLS)
            pending.append((after, False, False))
            pending += [(child, *inside) for child in reversed(node.contents)]


def _is_shown(tag: Tag) -> bool:
    is_hidden = tag.has_attr("hidden") or NOT_SHOWN_STYLE.search(str(tag.get("style", "")))
    return tag.name not in NOT_SHOWN and not is_hidden


def _separators(tag: Tag, in_cell: bool) -> tuple[str, str]:
    """What stands before and after its text."""
    if tag.name in CELLS or tag.name == "dd":
        return CELL_START, ""
    if tag.name == "input" and tag.get("type") in {"checkbox", "radio"}:
        return "[x] " if tag.has_attr("checked") else "[ ] ", ""
    if tag.name == "li":
        return "\n\N{BULLET} ", ""
    if tag.name in {"br", "tr", "dt"}:
        return "\n", ""
    if tag.name in {"p", "div"} and in_cell and not tag.find_previous_sibling():  # Word wraps each cell's text in one.
        return "", ""
    return ("\n\n", "\n\n") if tag.name in PARAGRAPHS else ("", "")
