import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sentences import diseases, labels_of, sentences
from magda.guidelines.model import DiseaseFacts
from magda.history.text.reading import TextReader

DISEASES = diseases()
ROWS = {disease.name: row for row, disease in enumerate(DISEASES)}
READER = TextReader(DISEASES)
seeded = settings(derandomize=True, max_examples=100, deadline=None)


def labels(text, is_report=True):
    return labels_of(READER.read(text, is_report), DISEASES)


def clues(text):
    return [(DISEASES[clue.disease].name, clue.kind) for clue in READER.read(text, is_report=False).clues]


def test_the_development_sentences_are_read_as_labelled():
    expected = sentences(held_out=False)
    assert {text: labels(text) for text in expected} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No edema, large left pneumothorax.", {"Edema": "absent", "Pneumothorax": "present"}),
        ("Not ventilated, large left effusion.", {"Effusion": "present"}),
        ("A woman without a drain has a large effusion.", {"Effusion": "present"}),
        ("Absent lung markings consistent with pneumothorax.", {"Pneumothorax": "present"}),
        ("Near-total resolution of the left pneumothorax.", {"Pneumothorax": "present"}),
        ("The effusion is 90% resolved.", {"Effusion": "present"}),
        ("Left effusion. This has resolved.", {"Effusion": "absent"}),
        ("Large effusion, none previously.", {"Effusion": "present"}),
        ("Free-flowing right effusion.", {"Effusion": "present"}),
        ("Smear-negative TB.", {"Tuberculosis": "present"}),
        ("No definite pneumothorax, though a small one cannot be excluded.", {"Pneumothorax": "uncertain"}),
        ("nil ptx, nil oedema. TB contact (wife).", {"Pneumothorax": "absent", "Edema": "absent"}),
        ("ptx (-), consolidation (+) L base", {"Pneumothorax": "absent", "Consolidation": "present"}),
        ("- ptx\n+ effusion", {"Pneumothorax": "absent", "Effusion": "present"}),
        ("Pneumothorax no effusion yes", {"Pneumothorax": "absent", "Effusion": "present"}),
        ("Pneumothorax [ ] Effusion [x]", {"Effusion": "present"}),
        ("Pleural effusion(s): None", {"Effusion": "absent"}),
        ("CMG. Appearances c/w CCF.", {"Cardiomegaly": "present", "Edema": "present"}),
        ("Opacity s/o PTB. # L 3rd-4th ribs.", {"Tuberculosis": "uncertain", "Fracture": "present"}),
        ("Heart size is upper limits of normal or mildly enlarged.", {"Cardiomegaly": "uncertain"}),
        ("Opacities due in part to atelectasis.", {"Atelectasis": "present"}),
        ("The concern is for a nodule.", {"Nodule": "uncertain"}),
        ("Pleural effusion or pneumothorax.", {}),
        ("No pneumothorax large effusion.", {"Pneumothorax": "absent"}),
        ("Non displaced rib fracture. Gram negative pneumonia.", {"Fracture": "present", "Pneumonia": "present"}),
        ("Known CHF.", {"Edema": "past"}),
        ("History of pneumothorax. No pneumothorax today.", {"Pneumothorax": "absent"}),
        ("Old TB. No active TB.", {"Tuberculosis": "past"}),
        ("If he worsens, consider pneumothorax.", {}),
        ("Comparison: none. Large pneumothorax.", {"Pneumothorax": "present"}),
        ("Pulmonary œdema.", {"Edema": "present"}),
        ("No free air under the diaphragm.", {"Pneumoperitoneum": "absent"}),
        ("Effusion has reaccumulated since drain removal.", {"Effusion": "present"}),
        ("Significant interval resolution of the edema.", {"Edema": "present"}),
        ("The pneumothorax has resolved, as has the effusion.", {"Pneumothorax": "absent", "Effusion": "absent"}),
        ("No effusion on the right, small one on the left.", {"Effusion": "present"}),
        ("No pneumothorax post biopsy of the mass.", {"Pneumothorax": "absent", "Mass": "present"}),
        ("No pneumothorax, nor is there an effusion.", {"Pneumothorax": "absent", "Effusion": "absent"}),
        ("Pneumothorax=false; effusion=true", {"Pneumothorax": "absent", "Effusion": "present"}),
        ("Pneumonia would explain the fever.", {"Pneumonia": "uncertain"}),
        ("Indication: trauma. Large left pneumothorax.", {"Pneumothorax": "present"}),
        ("Comparison: none. Small effusion.\nImpression: as above.", {"Effusion": "present"}),
        ("PMH: TB, on treatment.", {"Tuberculosis": "present"}),
        ("Latent TB, on treatment.", {"Tuberculosis": "past"}),
        ("Lives with a brother who has TB.", {}),
        ("TB 1.2, ALT 30. Cap omeprazole 20 mg. Edema 2+", {}),
        ("Signed: José García", {}),
        ("Seen by Dr de la Cruz, small effusion.", {"Effusion": "present"}),
    ],
)
def test_what_is_stated(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No effusion, large right pneumothorax.", {"Effusion": "absent", "Pneumothorax": "present"}),
        ("Patient without a chest tube has a large pneumothorax.", {"Pneumothorax": "present"}),
        ("Lungs clear w/o edema or pneumothorax.", {"Edema": "absent", "Pneumothorax": "absent"}),
        ("Neg for effusion.", {"Effusion": "absent"}),
        ("Atelectasis: Absent", {"Atelectasis": "absent"}),
        ("LLL PNA. B/L pl. eff.", {"Pneumonia": "present", "Effusion": "present"}),
        ("Normal cardiac size.", {"Cardiomegaly": "absent"}),
        ("Sin datos de edema pulmonar.", "foreign"),
    ],
)
def test_a_note_is_read_as_a_report_is(text, expected):
    assert labels(text, is_report=False) == labels(text, is_report=True) == expected


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Small L effusion.", "left"),
        ("Effusion: yes, right", "right"),
        ("B/L pl. eff.", "both"),
        ("Small left and large right effusions.", "both"),
        ("Left effusion. Right effusion.", "both"),
        ("No left effusion. Small right effusion.", "right"),
        ("The effusion has resolved on the left but persists on the right.", "right"),
        ("Effusion and left pneumothorax.", None),
        ("No left effusion.", "left"),
        ("No left effusion. No effusion.", None),
    ],
)
def test_the_side(text, side):
    assert READER.read(text, is_report=True).statements[ROWS["Effusion"]].side == side


@pytest.mark.parametrize(
    "text",
    [
        "Blorp pneumothorax.",
        "Pneumothorax nope",
        "The pneumothorax was gainsaid.",
        "Pneumothorax ✗",
        "Film for ptx",
        "Pneumothorax is felt to be unlikely.",
        "I am not convinced there is a pneumothorax.",
        "The apparent pneumothorax was a skin fold.",
        "No pneumothorax last week but there is one now.",
    ],
)
def test_a_clause_that_is_not_understood_is_only_a_clue(text):
    assert labels(text) == {}
    assert clues(text) == [("Pneumothorax", "unclear")]


def test_symptoms_and_possible_causes_are_clues():
    assert clues("Febrile overnight.") == [("Pneumonia", "symptom")]
    assert clues("Afebrile.") == [("Pneumonia", "denied_symptom")]
    assert clues("It may represent scarring or pulmonary edema.") == [("Edema", "listed")]


def test_a_history_is_a_question_only_in_a_report():
    assert labels("History: pneumonia.", is_report=True) == {}
    assert labels("History: pneumonia.", is_report=False) == {"Pneumonia": "present"}


def test_the_english_part_of_a_text_is_read_and_the_rest_is_reported():
    reading = READER.read("Small effusion. Kein Pneumothorax.", is_report=True)
    assert list(reading.statements) == [ROWS["Effusion"]]
    assert reading.has_foreign
    assert labels("Ein kleiner Erguss rechts.\nPneumothorax.") == "foreign"


def test_a_site_s_own_guideline_gains_the_shorthand():
    reader = TextReader([DiseaseFacts(name="Pleural effusion"), DiseaseFacts(name="Silicosis")])
    statements = reader.read("R pl. eff., neg for silicosis", is_report=True).statements
    assert {row: statement.state for row, statement in statements.items()} == {0: "present", 1: "absent"}


def test_a_sentence_too_long_to_read_states_nothing():
    text = f"No {'rash, ' * 400}pneumothorax or effusion."
    assert labels(text) == {}
    assert ("Pneumothorax", "unclear") in clues(text)


NAMES = st.sampled_from(["Effusion", "Pneumothorax", "Consolidation", "Atelectasis", "Pneumonia", "Nodule"])
DENIALS = st.sampled_from(["no {}", "nil {}", "w/o {}", "neg for {}", "{}: absent", "{} (-)", "{} is not seen"])
FINDINGS = st.sampled_from(["small {}", "large right {}", "there is {}", "{}: yes", "persistent {}", "{} is unchanged"])


@seeded
@given(st.lists(NAMES, min_size=2, max_size=2, unique=True), DENIALS, FINDINGS, st.data())
def test_a_denial_and_a_finding_leave_each_other_alone(names, denial, finding, data):
    parts = data.draw(st.permutations([denial.format(names[0]), finding.format(names[1])]))
    text = data.draw(st.sampled_from([", ", "; ", ". ", "\n", " but "])).join(parts)
    case = data.draw(st.sampled_from([str.lower, str.upper, str]))
    assert labels(case(text)) == {names[0]: "absent", names[1]: "present"}


PIECES = [
    *"#+-?:,./()[]\n\r☐☑ø0İ",
    " ",
    " ",
    "no ",
    "not ",
    "or ",
    "ptx ",
    "heart ",
    "normal ",
    "history:",
    "resolved ",
]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join), st.booleans())
def test_any_text_is_read_and_quoted_as_written(text, is_report):
    reading = READER.read(text, is_report)
    assert all(found.quote in text for found in [*reading.statements.values(), *reading.clues])
