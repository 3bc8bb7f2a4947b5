"""Say where a guideline file is wrong as its author sees it: by the line, the disease and the finding."""

import re
from collections.abc import Sequence
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from magda.errors import cause_of, main_faults
from magda.guidelines.model import name_key

type Path = Sequence[str | int]  # as pydantic gives it: ("diseases", 6, "findings", 0, "role")

QUOTED = re.compile(r"'(.+?)'(?: |$)")
LONGEST_NAME = 80
PLAIN_CAUSES = {"extra_forbidden": "there is no such field; check its spelling and indent", "missing": "it is missing"}


def explain_faults(error: ValidationError, fields: dict[str, Any], text: str, is_structured: bool) -> str:
    """`fields` are what was read from `text`, and failed to validate."""
    sentences = []
    for fault in main_faults(error):
        path = fault["loc"] or _path_of_quoted_disease(fault, fields)
        line = _line_in_yaml(text, path) if is_structured else _line_in_prose(text, _name_at(fields, path[:2]))
        place = ", ".join([f"line {line}", *_names(fields, path)] if line else _names(fields, path))
        cause = PLAIN_CAUSES.get(fault["type"]) or cause_of(fault).replace("Input should be", "it must be")
        sentence = f"{place[0].upper()}{place[1:]}: {cause}" if place else cause
        sentences.append(f"{sentence.rstrip('.')}.")
    return " ".join(sentences)


def _path_of_quoted_disease(fault: ErrorDetails, fields: dict[str, Any]) -> Path:
    """A fault of the whole set has no path, but quotes a disease. Of two with one name, the later is at fault."""
    if quoted := QUOTED.search(fault["msg"]):
        for row in reversed(range(len(fields["diseases"]))):
            if name_key(_name_at(fields, ("diseases", row))) == name_key(quoted[1]):
                return "diseases", row
    return ()


def _name_at(fields: dict[str, Any], path: Path) -> str:
    """Empty where that disease or finding has none."""
    part: Any = fields
    try:
        for step in path:
            part = part[step]
    except LookupError, TypeError:
        return ""
    name = part.get("name") if isinstance(part, dict) and path else None
    return name if isinstance(name, str) else ""


def _names(fields: dict[str, Any], path: Path) -> list[str]:
    names, done = [], 0
    for kind in ("disease", "finding"):
        match path[done : done + 2]:
            case (str(plural), int(row)) if plural == f"{kind}s":
                done += 2
                name = _name_at(fields, path[:done])[:LONGEST_NAME]
                names.append(f"{kind} '{name}'" if name else f"{kind} {row + 1}")
    rest = [f"field {step[:LONGEST_NAME]}" if isinstance(step, str) else f"item {step + 1}" for step in path[done:]]
    return names + rest


def _line_in_prose(text: str, disease: str) -> int | None:
    headings = (number for number, line in enumerate(text.split("\n"), 1) if name_key(line) == name_key(disease))
    return next(headings, None) if disease else None


def _line_in_yaml(text: str, path: Path) -> int | None:
    """A step that the file leaves out is passed over, as `diseases` is in a file of one disease."""
    try:
        node = yaml.compose(text, yaml.CSafeLoader)
    except yaml.YAMLError:  # JSON may hold tabs and escapes that YAML does not.
        return None
    line, taken = None, None
    for step in path:
        if child := _child(node, step, lists_diseases=taken == "diseases"):
            start, node = child
            line, taken = start.start_mark.line + 1, step
    return line


def _child(node: yaml.Node | None, step: str | int, lists_diseases: bool) -> tuple[yaml.Node, yaml.Node] | None:
    """The node where it starts, and its value."""
    if isinstance(node, yaml.SequenceNode):
        children = [(item, item) for item in node.value if not item.tag.endswith(":null")]
    elif isinstance(node, yaml.MappingNode) and (isinstance(step, str) or lists_diseases):
        children = node.value
    else:
        return None
    if isinstance(step, int):
        return children[step] if step < len(children) else None
    return next((child for child in children if _is_key(child, step)), None)


def _is_key(child: tuple[yaml.Node, yaml.Node], name: str) -> bool:
    key, value = child
    return key is not value and isinstance(key.value, str) and name_key(key.value) == name_key(name)
