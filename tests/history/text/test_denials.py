"""A denial is never read as a finding, nor a finding as a denial, whatever its layout."""

import pytest

from magda.history.attachments import html_text
from magda.history.reader import read_history
from tests.history.text.test_reading import clues, labels

NEITHER = {"Pneumothorax": "absent", "Effusion": "absent"}
ONLY_EFFUSION = {"Pneumothorax": "absent", "Effusion": "present"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PNEUMOTHORAX\nNone.\n\nEFFUSION\nNone.", NEITHER),
        ("Pneumothorax\nNone\nEffusion\nNone", NEITHER),
        ("Pneumothorax\r\nN\r\nEffusion\r\nY", ONLY_EFFUSION),
        ("Pneumothorax\n------------\nNot seen.\n\nEffusion:\n\nAbsent", NEITHER),
        ("PNEUMOTHORAX\nThere is no pneumothorax.\n\nEFFUSION\nSmall, left.", ONLY_EFFUSION),
        ("Pneumothorax\nNot seen on this film.\nEffusion\nNo definite evidence.", NEITHER),
        ("Pneumothorax.\nNone.", {"Pneumothorax": "absent"}),
        ("Effusion\nNone on the left, small on the right", {"Effusion": "present"}),
        ("No evidence of pleural\n\neffusion.", {"Effusion": "absent"}),
        ("Pneumothorax\nNot assessed", {}),
        ("Effusion\nNo pneumothorax", ONLY_EFFUSION),
        ("Effusion\nNil else", {"Effusion": "present"}),
        ("Effusion\nNo change", {"Effusion": "present"}),
        ("No evidence of:\n\n1. Pneumothorax\n2. Effusion", NEITHER),
        ("No evidence of the following:\n- Pneumothorax.\n\n- Effusion.", NEITHER),
        ("Negative for\nPneumothorax\nEffusion", NEITHER),
        ("No evidence of:\n- pneumothorax\n\nEffusion.", ONLY_EFFUSION),
        ("No evidence of:\n\nPneumothorax\n\nEffusion", {"Pneumothorax": "absent"}),
        ("No evidence of\n\npneumothorax.", {"Pneumothorax": "absent"}),
        ("No pneumothorax\n\nor effusion.", NEITHER),
        ("Pneumothorax   Effusion\nNo   No", NEITHER),
        ("| Pneumothorax | Effusion |\n|---|---|\n| None | Small |", ONLY_EFFUSION),
        ("Pneumothorax Effusion\nNo No", {}),
        ("              Yes  No\nPneumothorax  [ ]  [x]", {}),
        ("Side\tPneumothorax\tEffusion\nLeft\tNo\tNo\nRight\tYes\tNo", {}),
        ("Lungs   effusion\nHeart   normal", {"Effusion": "present", "Cardiomegaly": "absent"}),
    ],
)
def test_an_answer_or_a_denial_on_another_line(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div>No evidence of</div><div>pneumothorax.</div>", {"Pneumothorax": "absent"}),
        ("<h3>Pneumothorax</h3><p>None.</p><h3>Effusion</h3><p>None.</p>", NEITHER),
        ("<p>No evidence of:</p><ol><li>Pneumothorax<li>Effusion</ol>", NEITHER),
        ("<table><tr><th>Pneumothorax</th><th>Effusion</th></tr><tr><td>No</td><td>No</td></tr></table>", NEITHER),
        ("<table><tr><td>Pneumothorax<td>Effusion<tr><td>No<td>Yes</table>", ONLY_EFFUSION),
        ("<table><tr><td>Pneumothorax<td>Effusion<tr><td><td>No</table>", {}),
        ("<table><tr><th>Finding<th>Present<th>Absent<tr><td>Pneumothorax<td><td>✓</table>", {}),
    ],
)
def test_the_same_in_html(html, expected):
    assert labels(html_text(html)) == expected


@pytest.mark.parametrize(
    ("text", "disease"),
    [
        ("Pneumothorax resolved then recurred after drain removal.", "Pneumothorax"),
        ("Effusion resolved, now recurred.", "Effusion"),
        ("The effusion had cleared but has since reaccumulated.", "Effusion"),
        ("No pneumothorax apart from a tiny apical one.", "Pneumothorax"),
        ("No pneumothorax but a tiny apical one.", "Pneumothorax"),
        ("No effusion except at the left base.", "Effusion"),
        ("CT chest w/o contrast pneumothorax right", "Pneumothorax"),
        ("Negative pressure pulmonary edema.", "Edema"),
        ("No new nodules. Stable nodule on the left.", "Nodule"),
    ],
)
def test_a_finding_beside_a_denial_is_present(text, disease):
    assert labels(text) == {disease: "present"}


@pytest.mark.parametrize(
    ("text", "disease"),
    [
        ("Left lung fully re-expanded after pneumothorax.", "Pneumothorax"),
        ("No ptx/ large R effusion", "Effusion"),
        ("no ptx / small effusion", "Effusion"),
        ("No consolidation, cardiomegaly and emphysema noted.", "Cardiomegaly"),
        ("No consolidation, cardiomegaly and emphysema noted.", "Emphysema"),
        ("No acute findings, cardiomegaly and emphysema.", "Cardiomegaly"),
        ("No acute findings, cardiomegaly and emphysema.", "Emphysema"),
        ("No fever, cough, pneumonia on CXR.", "Pneumonia"),
        ("Denies fever, cough, pneumonia on CXR.", "Pneumonia"),
        ("No edema or effusion, except at the left base.", "Edema"),
        ("Without drain pneumothorax right", "Pneumothorax"),
        ("No new nodules.", "Nodule"),
        ("No new consolidation or effusion.", "Effusion"),
        ("New nodules: none", "Nodule"),
        ("No additional nodules.", "Nodule"),
        ("No other fractures.", "Fracture"),
        ("No tension pneumothorax.", "Pneumothorax"),
    ],
)
def test_what_can_be_read_both_ways_is_only_a_clue(text, disease):
    assert disease not in labels(text)
    assert (disease, "unclear") in clues(text)


@pytest.mark.parametrize(
    "text",
    [
        "No consolidation, effusion or pneumothorax",
        "No focal airspace opacity, pleural effusion, pneumothorax.",
        "No effusion/pneumothorax",
        "No focal consolidation, pleural effusion, pneumothorax.",
        "No evidence of consolidation, effusion and pneumothorax.",
        "No pneumothorax, effusion or other new abnormality.",
        "New film shows no pneumothorax or effusion.",
        "The tension pneumothorax and effusion have resolved and have not recurred.",
    ],
)
def test_a_plain_denial_stays_one(text):
    assert NEITHER.items() <= labels(text).items()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No large effusion.", {}),
        ("No sizeable pleural effusion or pneumothorax.", {}),
        ("No moderate to large effusion.", {}),
        ("Large effusion: no", {}),
        ("No displaced fracture or pneumothorax.", {"Pneumothorax": "absent"}),
        ("No pneumothorax or large effusion.", {"Pneumothorax": "absent"}),
        ("The large effusion has resolved.", {"Effusion": "absent"}),
        ("The large effusion is no longer seen.", {"Effusion": "absent"}),
    ],
)
def test_denying_a_large_one_leaves_room_for_a_small_one(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "No&nbsp;pneumothorax. Effusion &lt; 1 cm.",
        "N\u200bo pneumo\xadthorax. Effusion.",
        "Pneumothorax: <b>No</b>\nEffusion: <b>Yes</b>",
        "No pneumothorax\\.br\\Large effusion",
        "No evidence of pneumo-\nthorax. Small effu-\nsion.",
        "PTX\uff08\uff0d\uff09, effusion\uff08\uff0b\uff09",
    ],
)
def test_what_an_export_leaves_in_a_text(text):
    (event,) = read_history({"events": [{"kind": "Report.", "time": "2025-03-14", "text": text}]}).events
    assert labels(event.text) == ONLY_EFFUSION


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("There isn\xb4t an effusion. There isn`t a pneumothorax.", NEITHER),
        ("I don\xb4t think there's an effusion.", {"Effusion": "absent"}),
        ("No.effusion. No. pneumothorax", NEITHER),
        ("Pneumothorax: No. effusion: yes", ONLY_EFFUSION),
        ("No increase in the effusion or new pneumothorax.", {"Effusion": "present"}),
        ("No change in the effusion or the mass.", {"Effusion": "present", "Mass": "present"}),
    ],
)
def test_slips_of_the_keys_and_a_denied_change(text, expected):
    assert labels(text) == expected
