import pytest

from magda.history.reader import read_history

WHEN = {"effectiveDateTime": "2025-03-13T09:00:00Z"}


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": each} for each in resources]}


def observation(code, **fields):
    quantity = {"value": 140, "unit": "mmol/L"}
    return {"resourceType": "Observation", "status": "final", "code": code, "valueQuantity": quantity} | WHEN | fields


def test_a_lab_has_its_loinc_code():
    local, loinc = {"system": "urn:ward", "code": "NA"}, {"system": "http://loinc.org", "code": "2951-2"}
    labs = [observation({"text": "Na", "coding": codings}) for codings in ([local, loinc], [local])]
    assert [event.code for event in read_history(bundle(*labs)).events] == ["2951-2", None]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({}, "Sodium"),
        ({"specimen": {"display": "Serum"}}, "Sodium"),
        ({"code": {"text": "Sodium, urine"}}, "Sodium, urine"),
        ({"code": {"text": "Sodium", "coding": [{"display": "Sodium [Moles/volume] in Urine"}]}}, "Urine Sodium"),
        ({"specimen": {"display": "Spot urine"}}, "Urine Sodium"),
        ({"specimen": {"reference": "Specimen/cup"}}, "Urine Sodium"),
        ({"specimen": {"reference": "#1"}, "contained": [{"id": "1", "type": {"text": "Urine"}}]}, "Urine Sodium"),
    ],
)
def test_a_urine_test_is_named_as_one(fields, name):
    cup = {"resourceType": "Specimen", "id": "cup", "type": {"coding": [{"code": "122575003"}]}}
    (event,) = read_history(bundle(cup, observation({"text": "Sodium"}) | fields)).events
    assert event.name == name
