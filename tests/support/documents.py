"""Structured reports as other systems write them."""

from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

RADIOLOGY_REPORT = ("11528-7", "LN", "Radiology Report")
DOSE_REPORT = ("113701", "DCM", "X-Ray Radiation Dose Report")


def tagged(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def concept(value, scheme, meaning):
    return [tagged(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning)]


def text_item(text, heading="Impression", relationship="CONTAINS"):
    name = concept("1", "99TEST", heading)
    return tagged(RelationshipType=relationship, ValueType="TEXT", ConceptNameCodeSequence=name, TextValue=text)


def document(*items, title=RADIOLOGY_REPORT, beside=(), **tags):
    """In the study of the image `beside`."""
    made = tagged(SOPClassUID=uid.EnhancedSRStorage, Modality="SR", ValueType="CONTAINER", ContentSequence=list(items))
    made.SOPInstanceUID, made.SeriesInstanceUID = uid.generate_uid(), uid.generate_uid()
    made.ConceptNameCodeSequence = concept(*title)
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    made.update({each.keyword: each.value for each in beside if "Patient" in each.keyword or "Study" in each.keyword})
    made.update(tags)
    return made
