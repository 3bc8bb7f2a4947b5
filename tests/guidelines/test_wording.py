import pytest

from tests.guidelines.test_routing import described, listed, queries, query


@pytest.mark.parametrize(
    "text",
    [
        "The film shows a dark line across a rib. A pneumothorax or an effusion lies beside it.",
        "Gas collects above the liver. There is basal atelectasis and a left effusion.",
        "Air outlines the muscles. The emphysema tracks up into the neck. A pneumothorax is usual.",
        "The mediastinum is wide. The cardiothoracic ratio is over 0.5, and there is an effusion.",
        "The spine bends sideways, with volume loss on the inner side.",
        "Most patients have a widened mediastinum due to bleeding. An effusion is usual.",
        "An effusion is common. The hallmark is a double outline of the aorta.",
        "There is an effusion. The sternum is split, a vertebra is wedged and the soft tissues bulge.",
    ],
)
def test_a_disease_that_shows_outside_the_lungs_is_not_routed(text):
    disease = described(text)
    assert not any(finding.concept or finding.measure for finding in disease.findings)
    assert any("outside the lungs, pleura and heart" in note for note in disease.left_out)


def test_the_first_listed_finding_leads():
    assert queries(listed("a step in a rib", "an effusion")) == set()
    assert queries(listed("an effusion", "a step in a rib")) == {"pleural-effusion"}


@pytest.mark.parametrize(
    "opening",
    [
        "A cavity comes first.",
        "The trachea is central.",
        "It is a disease of the lungs, bones and joints.",
        "It may follow a fracture.",
        "There is mediastinal widening from enlarged lymph nodes.",
        "The film shows enlarged hilar and mediastinal lymph nodes.",
        "The film shows a hilar mass.",
        "It can spread to the spine, the bones and the abdomen.",
        "Patients have distended neck veins and abdominal pain.",
        "It is caused by disease of the aortic valve.",
        "The mediastinum is pushed to the other side.",
        "The ribs are normal, and there is no fracture.",
        "Below the clavicle, there is a cavity.",
    ],
)
def test_another_organ_that_is_no_leading_sign_does_not_stop_routing(opening):
    assert queries(described(f"{opening} There is consolidation.")) == {"consolidation"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Atelectasis can mimic it.",
        "The heart may look large because the patient is turned.",
        "An extrapleural opacity lies beside them.",
        "The emphysema reaches into the neck.",
    ],
)
def test_a_look_alike_gets_no_concept(sentence):
    assert queries(described(f"The film shows nodules. {sentence}")) == {"lung-nodule"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Neg for effusion, cardiomegaly.",
        "DDx: pulm. edema, lung mass; PTX.",
        "The differential diagnosis includes a mass, an effusion and fibrosis.",
        "A normal CTR is below 0.5.",
        "Measure the heart (normal cardiothoracic ratio is under 50%).",
        "A cardiothoracic ratio under 0.5 is normal.",
    ],
)
def test_what_is_denied_or_normal_or_another_disease_is_no_finding(sentence):
    assert [finding.name for finding in described(f"It shows nodules. {sentence}").findings] == ["nodules"]


@pytest.mark.parametrize("name", ["No effusion", "Bases are spared", "Normal heart size", "Heart not enlarged"])
def test_a_listed_absence_does_not_support_the_disease(name):
    disease = listed("nodules", name)
    assert [finding.name for finding in disease.findings] == ["nodules"]
    assert name in disease.left_out[0]


@pytest.mark.parametrize("name", ["no lung markings at the edge", "an absent breast shadow", "a mass without a cavity"])
def test_a_sign_that_is_worded_with_a_denial_is_kept(name):
    assert len(listed("nodules", name).findings) == 2


def test_nested_items_keep_what_stands_above_them():
    disease = described("- Lower lobes:\n  - scarring\n  - nodules\n- Not seen:\n  - effusion\n- consolidation")
    assert list(map(query, disease.findings)) == ["pulmonary-fibrosis lower", "lung-nodule lower", "consolidation"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nodules lie more often in the lower than the upper zones.", "lung-nodule lower"),
        ("Nodules lie less often in the upper than in the lower lobes.", "lung-nodule lower"),
        ("Nodules at the apices are usual, the right lung being involved less often.", "lung-nodule upper"),
    ],
)
def test_the_rarer_place_is_not_taken(text, expected):
    assert queries(described(text)) == {expected}


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("The lungs seem wet and hazy.", "fluid in the lungs", "pulmonary-edema"),
        ("Water gathers at the bottom of both lungs.", "fluid at the lung bases", "pleural-effusion both"),
        ("There is water around one lung.", "pleural fluid", "pleural-effusion one"),
        ("It leaves scars near the top.", "scars in the upper zones", "pulmonary-fibrosis upper"),
        ("The lung has holes.", "a cavity", ""),
        ("CXR: b/l effusions.", "bilateral effusions", "pleural-effusion both"),
        ("Unilat. effusion.", "unilateral effusion", "pleural-effusion one"),
        ("Small PTX.", "small pneumothorax", "pneumothorax"),
        ("Pulm edema.", "pulmonary edema", "pulmonary-edema"),
        ("Look for Kerley.", "Kerley lines", "pulmonary-edema"),
        ("It gives perihilar airspace opacities.", "perihilar airspace opacities", "pulmonary-edema perihilar"),
        ("The heart is big, filling over half of the chest.", "a cardiothoracic ratio above 0.5", "cardiomegaly"),
    ],
)
def test_lay_and_terse_wording(text, name, expected):
    assert [(finding.name, query(finding)) for finding in described(text).findings] == [(name, expected)]
