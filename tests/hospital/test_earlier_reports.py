from io import BytesIO

import pytest
from pydicom import dcmread, uid

from magda.hospital.earlier_reports import current_reports
from magda.hospital.report_text import report_text
from magda.hospital.structured_report import structured_report
from tests.support.documents import DOSE_REPORT, concept, document, tagged, text_item
from tests.support.films import chest
from tests.support.histories import read, report


@pytest.mark.parametrize(
    ("tags", "is_read"),
    [
        ({}, True),
        ({"SOPClassUID": uid.BasicTextSRStorage, "title": ("7", "99RIS", "Befund")}, True),
        ({"SOPClassUID": uid.XRayRadiationDoseSRStorage, "title": DOSE_REPORT}, False),
        ({"title": DOSE_REPORT}, False),
        ({"title": ("7", "99VENDOR", "Dose Summary")}, False),
        ({"title": ("125200", "DCM", "Adult Echocardiography Procedure Report")}, False),
        ({"SOPClassUID": uid.ChestCADSRStorage}, False),
        ({"SOPClassUID": uid.ProcedureLogStorage}, False),
    ],
)
def test_only_radiology_reports_are_read(tags, is_read):
    assert bool(current_reports([document(text_item("Pneumothorax."), **tags)])) == is_read


def test_magdas_own_is_not_read_even_under_another_manufacturer(scripted):
    magda = scripted()
    study = magda.measure(chest())
    own = dcmread(BytesIO(structured_report(magda.interpret(study), study)))
    own.Manufacturer = "Router"
    assert current_reports([own]) == []


def test_a_protocols_name_is_no_finding():
    protocol = text_item("Chest pneumothorax", "Acquisition Protocol")
    context = text_item("Effusion clinic", "Institution", "HAS OBS CONTEXT")
    assert report_text(document(protocol, context, text_item("Clear lungs."))) == "Impression:\nClear lungs."


@pytest.mark.parametrize(("later", "count"), [("No pneumothorax.", 1), ("Addendum: the ward was told.", 2)])
def test_a_report_replaces_its_draft_but_an_addendum_does_not(later, count):
    draft = document(text_item("Pneumothorax."))
    series = tagged(ReferencedSOPSequence=[tagged(ReferencedSOPInstanceUID=draft.SOPInstanceUID)])
    final = document(text_item(later), PredecessorDocumentsSequence=[tagged(ReferencedSeriesSequence=[series])])
    assert current_reports([draft, final]) == [draft, final][-count:]


def coded(name, value, relationship="HAS CONCEPT MOD"):
    codes = {
        "ConceptNameCodeSequence": concept("1", "99TEST", name),
        "ConceptCodeSequence": concept("2", "99TEST", value),
    }
    return tagged(RelationshipType=relationship, ValueType="CODE", **codes)


def container(heading, *items):
    name = concept("1", "99TEST", heading)
    return tagged(
        RelationshipType="CONTAINS", ValueType="CONTAINER", ConceptNameCodeSequence=name, ContentSequence=list(items)
    )


def finding(text, *children):
    item = text_item(text, "Finding")
    item.ContentSequence = list(children)
    return item


@pytest.mark.parametrize(
    ("item", "state"),
    [
        (finding("Pneumothorax", coded("Presence", "Absent")), "absent"),
        (finding("Pneumothorax. Mass.", coded("Modifier", "Not detected")), "absent"),
        (finding("Pneumothorax", coded("Negation", "Yes")), "absent"),
        (finding("Pneumothorax", coded("Negation", "No")), "present"),
        (finding("Pneumothorax", coded("Presence", "Present"), coded("Laterality", "Left")), "present"),
        (finding("Pneumothorax", coded("Certainty of Finding", "Probably not present", "HAS PROPERTIES")), "uncertain"),
        (finding("Pneumothorax", coded("Presence", "Nicht vorhanden")), "not_mentioned"),
        (finding("Pneumothorax", coded("Tension", "Absent")), "not_mentioned"),
        (finding("Pneumothorax", coded("Tension", "Absent", "HAS PROPERTIES")), "present"),
        (container("Group", finding("Pneumothorax"), coded("Presence", "Absent", "CONTAINS")), "absent"),
        (container("Findings", finding("Pneumothorax"), coded("Mass", "Absent", "CONTAINS")), "present"),
        (container("History", finding("Pneumothorax")), "not_mentioned"),
        (container("Patient Presentation", container("Findings", finding("Fall.\n\nPneumothorax."))), "not_mentioned"),
        (container("Previous Findings", finding("Pneumothorax")), "not_mentioned"),
        (container("Family history", finding("Pneumothorax")), "not_mentioned"),
        (container("History", finding("Known pneumothorax.")), "present"),
    ],
)
def test_a_finding_keeps_its_negation_and_its_section(scripted, item, state):
    for items in ([item, text_item("Effusion.", "Pleura")], [text_item("Effusion.", "Pleura"), item]):
        found = read(scripted(), report(report_text(document(*items))))
        assert (found["Pneumothorax"].history.state, found["Effusion"].history.state) == (state, "present")


def test_a_history_beside_coded_findings_is_no_report_that_was_read():
    assert report_text(document(text_item("Cough.", "History"), coded("Finding", "Mass", "CONTAINS"))) == ""
