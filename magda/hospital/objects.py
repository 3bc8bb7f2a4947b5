"""Which DICOM objects may be films, and whether two are the same."""

import hashlib
import re
from collections.abc import Iterator
from io import BytesIO

from pydicom import DataElement, Dataset, dcmread
from pydicom.datadict import keyword_for_tag

from magda.hospital.source import MANUFACTURER
from magda.imaging.modalities import RADIOGRAPHS, UNSPECIFIC

# Whose film it is, and each tag that can change how it is read. A PACS adds and rewrites others as it forwards one.
SIGNIFICANT_TAGS = re.compile(
    r"Patient(?:ID|Name|BirthDate|Sex|Age)|IssuerOfPatientID(?:QualifiersSequence)?"
    r"|Study(?:InstanceUID|Date|Time)|AccessionNumber|TimezoneOffsetFromUTC"
    r"|Modality|BodyPartExamined|PresentationIntentType|ViewPosition|ViewCodeSequence|PatientOrientation"
    r"|(?:Float|DoubleFloat)?PixelData|Rows|Columns|NumberOfFrames|SamplesPerPixel|PlanarConfiguration"
    r"|PhotometricInterpretation|Bits(?:Allocated|Stored)|HighBit|PixelRepresentation|PixelPadding\w+"
    r"|Rescale(?:Slope|Intercept)|Window(?:Center|Width)|VOILUTFunction|PresentationLUTShape"
    r"|(?:Modality|VOI|Presentation)LUTSequence|\w+PaletteColorLookupTable(?:Data|Descriptor)"
    r"|\w*Shutter\w*|(?:Imager)?PixelSpacing|PixelAspectRatio"
)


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
    """Of the pixels and the significant tags, whatever their VR encoding. None where they cannot be parsed."""
    hashed = hashlib.sha256()
    try:
        for element in _significant(dcmread(BytesIO(data))):
            value = _plain_value(element)
            hashed.update(f"{element.tag} {len(value)} ".encode())
            hashed.update(value)
    except Exception:  # pydicom fails in many ways on what is damaged.
        return None
    return hashed.hexdigest()


def _significant(dataset: Dataset) -> Iterator[DataElement]:
    """An empty tag says no more than a missing one."""
    shutter_overlay = dataset.get("ShutterOverlayGroup")
    for tag in sorted(dataset.keys()):
        if tag.group != shutter_overlay and not SIGNIFICANT_TAGS.fullmatch(keyword_for_tag(tag)):
            continue
        for element in Dataset({tag: dataset[tag]}).iterall():
            is_group_length = element.tag.element == 0
            if not (element.VR == "SQ" or element.is_private or element.is_empty or is_group_length):
                yield element


def _plain_value(element: DataElement) -> bytes:
    """The same for 40 and 40.0, and for a name with and without its empty last parts."""
    if isinstance(element.value, bytes):
        return element.value
    values = element.value if element.VM > 1 else [element.value]
    texts = [str(float(value)) if isinstance(value, float) else str(value).rstrip("^ ") for value in values]
    return "\\".join(texts).encode()
