from io import BytesIO

import pytest
from pydicom import dcmread, uid

from magda.hospital.earlier_reports import current_reports, report_text
from magda.hospital.structured_report import structured_report
from tests.support.documents import DOSE_REPORT, document, tagged, text_item
from tests.support.films import chest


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
