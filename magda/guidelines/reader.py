"""Read a guideline file: YAML, JSON, Markdown or plain text."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from magda import limits
from magda.errors import InputError, LimitError
from magda.guidelines.faults import explain_faults
from magda.guidelines.model import Disease, Finding, GuidelineSet, name_key
from magda.guidelines.pasted import plain_spacing, plain_text
from magda.guidelines.prose import read_prose
from magda.guidelines.safe_yaml import load_yaml
from magda.storage import decode_text, load_json, read_file

BUILT_IN = Path(__file__).with_name("builtin")
STRUCTURED = re.compile(r"""\A\s*[{\[]|^[- ]*["']?(diseases|name|use)["']? *:""", re.I | re.M)
CODE_FENCE = re.compile(r"^```\w* *$", re.M)  # as around a chat's answer
WIDE_COLON_AFTER_FIELD = re.compile(r"^([- ]*[a-z_]+)\N{FULLWIDTH COLON}", re.I | re.M)


def read_guidelines(data: bytes, filename: str = "") -> GuidelineSet:
    if len(data) > limits.GUIDELINE_BYTES:
        raise LimitError(f"The guidelines are past the limit of {limits.GUIDELINE_BYTES // limits.KB} KB. Split them.")
    text = CODE_FENCE.sub("", plain_spacing(decode_text(data, "The guideline file")))
    text = WIDE_COLON_AFTER_FIELD.sub(r"\1: ", text)
    if not text.strip():
        raise InputError("The guideline file is empty.")
    if text.startswith(("%PDF", "{\\rtf")):
        raise InputError("The guideline file is a PDF or RTF document. Save it as plain text.")
    is_structured = filename.lower().endswith((".yaml", ".yml", ".json")) or bool(STRUCTURED.search(text))
    fields = _as_set(_parse(text) if is_structured else read_prose(plain_text(text)))
    try:
        return GuidelineSet.model_validate(fields)
    except ValidationError as error:
        kind = LimitError if error.errors()[0]["type"] == "too_long" else InputError
        raise kind(f"Invalid guidelines: {explain_faults(error, fields, text, is_structured)}") from None


def read_guideline_file(path: Path) -> GuidelineSet:
    return read_guidelines(read_file(path, limits.GUIDELINE_BYTES), path.name)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml") if path.stem != "diseases")


def built_in(name: str) -> GuidelineSet:
    return read_guideline_file(BUILT_IN / f"{name}.yaml")


def built_in_disease_names() -> list[str]:
    return list(_library())


def built_in_disease(name: str) -> Disease:
    """As `use:` gives it in a set of its own."""
    return Disease.model_validate(_with_library([{"use": name}])[0])


@cache
def built_in_actions() -> frozenset[str]:
    return frozenset(disease["action"] for disease in _library().values())


def is_built_in(disease: Disease) -> bool:
    """Whether its findings are those that a `use:` gives."""
    return disease.findings in _library_findings()


def _parse(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return load_yaml(text)
    # Written out again, JSON passes the same checks as YAML, from which it differs only in escapes and tabs.
    plain = json.dumps(load_json(text, "the guidelines"), ensure_ascii=False)
    return load_yaml(plain.encode(errors="replace").decode())


def _as_set(data: Any) -> dict[str, Any]:
    """Accept the shapes that people write: a set, a list of diseases, diseases by name, or one disease."""
    if not isinstance(data, dict | list):
        raise InputError("Invalid guidelines: expected `diseases:` with a list. Save prose as .txt or .md.")
    fields = _fields(data) if isinstance(data, dict) else {"diseases": data}
    if "diseases" not in fields and fields.keys() & {"findings", "description", "use"}:
        fields = {"diseases": [data]}
    diseases = fields.get("diseases")
    if isinstance(diseases, dict):
        diseases = [{"name": name} | _body(body) for name, body in diseases.items()]
    if not isinstance(diseases, list):
        return fields
    if len(diseases) > limits.DISEASES:
        raise LimitError(f"The guidelines have {len(diseases)} diseases; the limit is {limits.DISEASES}. Split them.")
    return fields | {"diseases": _with_library([_fields(each) for each in diseases if each is not None])}


def _body(body: Any) -> dict[str, Any]:
    return body if isinstance(body, dict) else {"findings" if isinstance(body, list) else "description": body}


def _fields(data: Any, keep_keys: bool = False) -> Any:
    """Field names in any case or spacing; empty values count as left out."""
    if isinstance(data, list):
        return [_fields(item) for item in data if item is not None]
    if not isinstance(data, dict):
        return data
    named = {key if keep_keys else name_key(key).replace(" ", "_"): value for key, value in data.items()}
    if len(named) < len(data):
        raise InputError(f"A field is given twice, in different spellings, among: {', '.join(data)[:200]}.")
    return {
        key: value if key == "diseases" else _fields(value, key == "explains")
        for key, value in named.items()
        if value not in (None, "")
    }


def _with_library(diseases: list[Any]) -> list[Any]:
    """Fill in each `use:` from the built-in diseases. Their relations hold as far as the set has both ends."""
    uses = {row: name_key(str(d["use"])) for row, d in enumerate(diseases) if isinstance(d, dict) and "use" in d}
    if unknown := [use for use in uses.values() if use not in _library()]:
        raise InputError(f"'{unknown[0][:80]}' is not a built-in disease. Use one of: {', '.join(_library())}.")
    names = {use: diseases[row].get("name", use.capitalize()) for row, use in uses.items()}
    for row, use in uses.items():
        entry = _library()[use]
        related = {
            "implies": [names[other] for other in entry.get("implies", ()) if other in names],
            "explains": {str(names[other]): why for other, why in entry.get("explains", {}).items() if other in names},
        }
        own = {key: value for key, value in diseases[row].items() if key != "use"}
        diseases[row] = {"name": names[use], "term": use} | entry | related | own
    return diseases


@cache
def _library() -> dict[str, dict[str, Any]]:
    library: dict[str, dict[str, Any]] = load_yaml((BUILT_IN / "diseases.yaml").read_text("utf-8"))
    return library


@cache
def _library_findings() -> set[tuple[Finding, ...]]:
    return {tuple(map(Finding.model_validate, entry["findings"])) for entry in _library().values()}
