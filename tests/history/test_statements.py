import pytest

from tests.support.histories import read, report


@pytest.mark.parametrize(
    ("text", "disease", "state"),
    [
        ("Small left pleural effusion.", "Effusion", "present"),
        ("SMALL PLEURAL EFFUSIONS", "Effusion", "present"),
        ("No focal consolidation, pleural effusion, or pneumothorax.", "Pneumothorax", "absent"),
        ("No focal consolidation, pleural\neffusion, or pneumothorax.", "Pneumothorax", "absent"),
        ("No consolidation\nSmall pneumothorax", "Pneumothorax", "present"),
        ("No pneumothorax, but a small effusion.", "Effusion", "present"),
        ("No pneumothorax, small left effusion.", "Effusion", "present"),
        ("Atelectasis without effusion.", "Atelectasis", "present"),
        ("No right pneumothorax. Small left pneumothorax.", "Pneumothorax", "present"),
        ("Pneumothorax is not seen.", "Pneumothorax", "absent"),
        ("Pneumothorax: none.", "Pneumothorax", "absent"),
        ("The left effusion has resolved.", "Effusion", "absent"),
        ("Interval resolution of the effusion.", "Effusion", "absent"),
        ("The effusion has not resolved.", "Effusion", "present"),
        ("Partial resolution of the effusion.", "Effusion", "present"),
        ("No change in the small pneumothorax.", "Pneumothorax", "present"),
        ("No significant interval change in cardiomegaly.", "Cardiomegaly", "present"),
        ("The heart is mildly enlarged.", "Cardiomegaly", "present"),
        ("The heart is not enlarged.", "Cardiomegaly", "absent"),
        ("Heart size is within normal limits.", "Cardiomegaly", "absent"),
        ("Possible pneumonia.", "Pneumonia", "uncertain"),
        ("The opacity may represent pneumonia.", "Pneumonia", "uncertain"),
        ("Pneumonia cannot be excluded.", "Pneumonia", "uncertain"),
        ("Cannot rule out pneumonia.", "Pneumonia", "uncertain"),
        ("Mild pulmonary oedema.", "Edema", "present"),
        ("Ankle oedema.", "Edema", "not_mentioned"),
        ("Pericardial effusion.", "Effusion", "not_mentioned"),
        ("Subcutaneous emphysema.", "Emphysema", "not_mentioned"),
        ("Her mother had lung cancer.", "Mass", "not_mentioned"),
        ("FAMILY HISTORY: emphysema.\n\nThe lungs are clear.", "Emphysema", "not_mentioned"),
        ("INDICATION: Pneumonia?\nFINDINGS: Clear lungs.", "Pneumonia", "not_mentioned"),
        ("Indication: cough.\n\nRight lower lobe pneumonia.", "Pneumonia", "present"),
        ("Evaluate for pneumothorax.", "Pneumothorax", "not_mentioned"),
        ("History of pneumonia.", "Pneumonia", "not_mentioned"),
        ("History of COPD.", "Emphysema", "present"),
    ],
)
def test_what_a_text_says(scripted, text, disease, state):
    note = read(scripted(), report(text))[disease].history
    assert note.state == state
    assert note.quote is None if state == "not_mentioned" else note.quote in text


def test_one_of_several_possible_causes_is_quoted_as_a_clue(scripted):
    text = "The opacity may represent atelectasis or pneumonia."
    assert read(scripted(), report(text))["Pneumonia"].history.clues[0].quote == text
