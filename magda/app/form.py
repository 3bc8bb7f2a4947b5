"""The fields of a request's form: how they are read, and how Swagger UI shows them."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData

from magda import limits
from magda.agents.method import METHODS
from magda.errors import InputError
from magda.service import Magda

FILE = {"type": "string", "format": "binary"}
PLACEHOLDER = "string"  # What Swagger UI's Reset puts in each file's field
_flag = TypeAdapter(bool)


def diagnose_fields(magda: Magda) -> dict[str, dict[str, Any]]:
    return {
        "image": {
            "type": "array",
            "items": FILE,
            "minItems": 1,
            "maxItems": limits.IMAGES,
            "description": "One or more views of one study, as DICOM, PNG, JPEG or TIFF. One must be frontal.",
        },
        "guidelines": {
            "type": "string",
            "enum": magda.guideline_sets,
            "default": magda.settings.guidelines,
            "description": "The diseases to look for. `GET /guidelines` describes each set.",
        },
        "guidelines_file": FILE
        | {"description": "Or your own guidelines: YAML or JSON with findings, or prose in text or Markdown."},
        "method": {
            "type": "string",
            "enum": list(METHODS),
            "default": magda.settings.method,
            "description": "`compiled` follows reasoning written in advance, at once. `live` has the LLM reason about "
            "this study. `paper` is the method as published, and `xplainer` its baseline.",
        },
        "history": FILE
        | {"description": "Earlier reports, notes and labs, as JSON or a FHIR Bundle: a file, or text. May repeat."},
        # Without an empty default, Swagger UI would send the word "string".
        "study_time": {
            "type": "string",
            "default": "",
            "description": "With a history, if neither it nor the DICOM states the study's time.",
        },
        "prior_image": FILE | {"description": "An earlier frontal film of the same patient, to compare with."},
        "study_uid": {
            "type": "string",
            "default": "",
            "description": "Instead of images: a study on this site's DICOMweb server.",
        },
        "previews": {"type": "boolean", "default": False, "description": "Add each view as a picture."},
        "heat_maps": {"type": "boolean", "default": False, "description": "Add a heat map to each assessed finding."},
        "override_gate": {
            "type": "boolean",
            "default": False,
            "description": "Read images even if they do not look like upright frontal chest films. The report says so.",
        },
    }


PROGNOSIS_FIELDS: dict[str, dict[str, Any]] = {
    "admission_time": {"type": "string", "example": "2025-03-14T09:30:00", "description": "When the stay began."},
    "history": FILE | {"description": "The stay's notes and labs, as JSON or a FHIR Bundle: a file, or text."},
    "image": {"type": "array", "items": FILE, "maxItems": limits.IMAGES, "description": "The stay's chest films."},
    "image_time": {
        "type": "string",
        "default": "",
        "description": "When each image was taken, in their order and separated by semicolons. DICOM needs none.",
    },
}

PREVIEW_FIELDS: dict[str, dict[str, Any]] = {"image": FILE | {"description": "DICOM, PNG, JPEG or TIFF."}}

DISEASE_FIELDS: dict[str, dict[str, Any]] = {
    "name": {"type": "string", "example": "Silicosis"},
    "description": {
        "type": "string",
        "example": "Small nodules in the upper zones.",
        "description": "Its look on a film.",
    },
    "urgency": {"type": "string", "enum": ["routine", "soon", "urgent"], "default": "routine"},
    "action": {"type": "string", "default": "", "description": "The next step if it is present."},
}


def request_body(fields: dict[str, dict[str, Any]], required: list[str]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": fields,
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


@dataclass(frozen=True)
class Upload:
    data: bytes
    filename: str


class Fields:
    """An empty field counts as left out, since Swagger UI and browsers send those."""

    def __init__(self, form: FormData, known: dict[str, Any]) -> None:
        if unknown := sorted(form.keys() - known.keys()):
            raise InputError(f"There is no field '{unknown[0][:40]}'. The fields are: {', '.join(known)}.")
        self._form = form
        self._read: dict[str, list[Upload]] = {}

    def files(self, name: str) -> list[Upload]:
        if name not in self._read:
            self._read[name] = self._files(name)
        return self._read[name]

    def _files(self, name: str) -> list[Upload]:
        uploads = [
            Upload(value.encode(errors="replace"), "")
            if isinstance(value, str)
            else Upload(value.file.read(), value.filename or "")
            for value in self._form.getlist(name)
            if value != PLACEHOLDER
        ]
        return [upload for upload in uploads if upload.data or upload.filename]

    def file(self, name: str) -> Upload | None:
        if len(uploads := self.files(name)) > 1:
            raise InputError(f"The field '{name}' is given {len(uploads)} times. Give it once.")
        return uploads[0] if uploads else None

    def text(self, name: str) -> str | None:
        upload = self.file(name)
        return upload.data[:200].decode(errors="replace").strip() if upload else None

    def texts(self, name: str) -> list[str]:
        """From a field that is repeated, or that lists its values between semicolons."""
        given = b";".join(upload.data[:2000] for upload in self.files(name)).decode(errors="replace")
        return [text.strip() for text in given.split(";") if text.strip()]

    def flag(self, name: str) -> bool:
        try:
            return _flag.validate_python(self.text(name) or False)
        except ValidationError:
            raise InputError(f"The field '{name}' must be true or false.") from None
