"""Wording that only looks like a finding or a denial gives neither, and its plain neighbours still count."""

import pytest

from tests.history.text.test_reading import READER, clues, labels

NEITHER = {"Pneumothorax": "absent", "Effusion": "absent"}


@pytest.mark.parametrize(
    "text",
    [
        "None of the following is seen:\n- Pneumothorax\n- Effusion",
        "Negative for the following findings:\n\n1. Pneumothorax.\n2. Effusion.",
        "Unlikely:\n1. Pneumothorax\n2. Effusion",
        "Pneumothorax Effusion Consolidation\nNo No No",
        "Pneumothorax Effusion\nAbsent Present",
        "Pneumothorax Effusion\nSmall None",
        "Pneumothorax: Probably not present",
        "Pneumothorax is probably not present.",
        "The effusion has probably resolved.",
        "Pneumothorax 0/1, effusion 1/1",
        "Pneumothorax (0/1) effusion (1/1)",
        "Pneumothorax 0.02",
        "FINDINGS: Right pneumothorax.\nADDENDUM: On review there is no pneumothorax.",
        "FINDINGS: Right pneumothorax.\nADDENDUM\nIMPRESSION: No pneumothorax.",
        "ADDENDUM: No pneumothorax.\nFINDINGS: Right pneumothorax.",
        "Small pneumothorax. Correction: no pneumothorax.",
        "Small pneumothorax, correction, no pneumothorax.",
        "Right pneumothorax. Addendum: the pneumothorax is a skin fold.",
        "Echo: EF 35%, small effusion, no tamponade.",
        "Transthoracic echocardiogram\nFINDINGS: Dilated ventricle. Small effusion.",
        "TTE shows a small effusion.",
        "Small effusion without tamponade.",
        "Echo: no effusion.",
        "Failure of resolution of the right lower lobe pneumonia.",
        "Failed resolution of pneumothorax.",
        "Delayed resolution of pneumonia.",
        "Poor clearance of the consolidation.",
        "Resolution of pneumonia is delayed.",
        "Pneumothorax resolved on Monday but has now recurred.",
        "Pneumothorax resolved on Monday. Recurred today.",
        "Effusion resolved last week but recurred today.",
        "Pneumothorax had resolved, now back.",
        "Neither effusion nor pneumothorax has resolved.",
        "Neither effusion nor edema has changed.",
        "Neither effusion nor edema is new.",
        "Neither effusion nor opacity has improved.",
    ],
)
def test_a_mention_in_doubt_is_only_a_clue(text):
    assert labels(text) == {}
    assert {kind for _, kind in clues(text)} == {"unclear"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No evidence of the following:\n- Pneumothorax\n- Effusion", NEITHER),
        (
            "There is no evidence of the following:\n1. Tuberculosis\n2. Pneumoperitoneum",
            {"Tuberculosis": "absent", "Pneumoperitoneum": "absent"},
        ),
        ("No evidence of the following.\n- Pneumothorax\n- Effusion", NEITHER),
        ("No evidence of: 1. Pneumothorax 2. Effusion", NEITHER),
        ("Resolved:\n1. Pneumothorax\n2. Effusion", NEITHER),
        ("Pneumothorax\nNot seen.\n\nEffusion\nThere is none.", NEITHER),
        ("Please exclude:\n1. Pneumothorax\n2. Effusion", {}),
        ("Please exclude\n1. Pneumothorax\n2. Effusion", {}),
        ("R/O:\n1. Pneumothorax\n2. Effusion", {}),
        ("Possible:\n1. Pneumothorax\n2. Effusion", {"Pneumothorax": "uncertain", "Effusion": "uncertain"}),
        ("Problems:\n1. Pneumothorax\n2. Effusion", {"Pneumothorax": "present", "Effusion": "present"}),
        ("No change in the following:\n- Effusion", {"Effusion": "present"}),
        ("The nodule is probably not calcified.", {"Nodule": "present"}),
        ("Nodule 0.8 cm.", {"Nodule": "present"}),
        ("No pneumothorax. Addendum: small right pneumothorax.", {"Pneumothorax": "present"}),
        ("ADDENDUM: Small pneumothorax.\nFINDINGS: No pneumothorax.", {"Pneumothorax": "present"}),
        ("Right pneumothorax. Addendum: no left pneumothorax.", {"Pneumothorax": "present"}),
        ("Right pneumothorax. Addendum: discussed with Dr Lee.", {"Pneumothorax": "present"}),
        ("Echo: EF 35%, left pleural effusion.", {"Effusion": "present"}),
        ("Echo: EF 35%. CXR: small effusion.", {"Effusion": "present"}),
        ("Recommend echo. Small effusion.", {"Effusion": "present"}),
        ("Interval resolution of pneumonia.", {"Pneumonia": "absent"}),
        ("Resolution of the effusion on the delayed film.", {"Effusion": "absent"}),
        ("Neither effusion nor pneumothorax is seen.", NEITHER),
        ("No effusion or pneumothorax, the opacity has improved.", NEITHER),
    ],
)
def test_what_is_understood_still_counts(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No pneumothorax.", True),
        ("The lungs are well expanded and clear.", True),
        ("Normal chest radiograph.", True),
        ("No acute cardiopulmonary abnormality.", True),
        ("The lungs are not clear.", False),
        ("Normal lung function.", False),
        ("No acute intracranial abnormality.", False),
        ("No acute disease in the abdomen.", False),
        ("COMPARISON: Normal chest.\nReport to follow.", False),
    ],
)
def test_what_is_evidently_a_reading_of_the_chest(text, expected):
    assert READER.read(text, is_report=True).reads_the_chest == expected
