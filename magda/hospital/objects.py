"""Which DICOM objects may be films, and whether two are the same."""

import hashlib
import re
from io import BytesIO

from pydicom import Dataset, dcmread

from magda.hospital.source import MANUFACTURER

# DR and XR are not the standard's, but equipment writes them.
RADIOGRAPHS = {"CR", "DX", "RG", "DR", "XR"}
# A scanned or imported film has one of these, and so has scanned paperwork. The gate tells them apart.
UNSPECIFIC = {"OT", "SC", ""}
TRAILING_PADDING = 0xFFFCFFFC


def modality_of(tags: Dataset) -> str:
    return str(tags.get("Modality") or "").strip().upper()


def is_own(tags: Dataset) -> bool:
    return bool(tags.get("Manufacturer") == MANUFACTURER)


def why_no_film(tags: Dataset) -> str | None:
    """None for all that may be one: a film that is dropped costs more than another object that the gate refuses."""
    modality = modality_of(tags)
    if modality in RADIOGRAPHS:
        return None
    if modality in UNSPECIFIC:
        return None if "Rows" in tags else "It holds no image."
    # The reason is logged, and a malformed tag may hold anything.
    name = modality if re.fullmatch("[A-Z]{2,8}", modality) else "unknown"
    return f"Its modality, {name}, is not radiography."


def content_digest(data: bytes) -> str | None:
    """Of the pixels and public tags, so that a router's private tags and its choice of VR encoding change nothing.

    None where they cannot all be parsed.
    """
    hashed = hashlib.sha256()
    try:
        dataset = dcmread(BytesIO(data))
        dataset.remove_private_tags()
        for element in dataset.iterall():
            is_length_or_padding = element.tag.element == 0 or element.tag == TRAILING_PADDING
            if element.VR != "SQ" and not is_length_or_padding:
                value = element.value if isinstance(element.value, bytes) else str(element.value).encode()
                hashed.update(f"{element.tag} {len(value)} ".encode())
                hashed.update(value)
    except Exception:  # pydicom fails in many ways on what is damaged.
        return None
    return hashed.hexdigest()
