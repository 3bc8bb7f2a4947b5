import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from magda.errors import InputError, LimitError
from magda.guidelines.reader import read_guidelines

CLEAN = """\
diseases:
  - name: Löffler syndrome
    urgency: soon
    findings:
      - migrating opacities
      - name: a cavity
        role: against
"""


def read(text, filename=""):
    return read_guidelines(text.encode() if isinstance(text, str) else text, filename)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "---\n# ours\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("diseases", "Diseases")
        .replace("name", "NAME")
        .replace("soon", "Soon")
        .replace("against", "AGAINST"),
        CLEAN.replace("ö", "o\u0308").replace("a cavity", "a\u00a0cavity"),
        CLEAN.removeprefix("diseases:\n"),
        CLEAN.replace("- name: Löffler syndrome", "Löffler syndrome:"),
        CLEAN + "    implies:\n",
        json.dumps(yaml.safe_load(CLEAN), indent="\t"),
        json.dumps(yaml.safe_load(CLEAN)["diseases"][0]),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text file"),
        ("diseases:\n  - name: A\n   findings: [b]", "Line 3"),
        ('{"diseases": [\n}', "Line 2"),
        (CLEAN + "    urgency: urgent\n", "Line 8 repeats"),
        ('{"name": "A", "findings": ["b"], "findings": ["c"]}', "twice"),
        (CLEAN.replace("soon", "high"), r"Line \d, disease 'Löffler syndrome', field urgency: it must be 'routine'"),
        (
            "diseases:\n-\n- use: pneumothorax\n- Name: B\n  Findings:\n  - c\n  - name: d\n    Role: decisve",
            "Line 8, disease 'B', finding 'd', field role",
        ),
        (
            "diseases:\n  A: [b]\n  C:\n  - d\n  - {name: e, rol: x}",
            "Line 5, disease 'C', finding 'e', field rol: there is no such",
        ),
        ("name: A\nfindings:\n- b\n- role: against", "Line 4, disease 'A', finding 2, field name: it is missing"),
        ('[{"name": "A", "findings": "b"},\n {"name": "a", "findings": "c"}]', "Line 2, disease 'a': .* listed twice"),
        ("# Asthma\n- overinflation\n\n# Silicosis\n", "Line 4, disease 'Silicosis'"),
        ("diseases:\n- use: pneumothorax\nSome prose\n\n\n", "Line 3 is not valid YAML"),
        (CLEAN.replace("urgency", "urgnecy"), "urgnecy"),
        (CLEAN + "    implies: [Asthma]\n", "refers to 'Asthma'"),
        (CLEAN + "    asides: [{text: opacities}]\n", "asides"),
        (CLEAN + "    sufficient: 2\n", "needs 2 findings"),
        (CLEAN + CLEAN.removeprefix("diseases:\n").upper(), "listed twice"),
        (CLEAN.replace("Löffler syndrome", "No Finding"), "follows from"),
        ("diseases:\n  - name: A", "needs findings or a description"),
        ("diseases:\n  - use: scurvy", "not a built-in disease"),
        ("diseases: !!python/object/apply:os.getcwd []", "tag"),
        ("Silicosis shows nodules.\n\nAsbestosis shows plaques.", "no heading"),
        ("# Asthma\n- overinflation\n\nThese speak against it:\n- a cavity", "Line 4"),
    ],
)
def test_errors_name_the_line_or_field(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "#" * 256 * 1024,
        json.dumps([{"name": f"d{n}", "findings": ["f"]} for n in range(65)]),
        json.dumps([{"name": "d", "findings": [f"f{n}" for n in range(33)]}]),
        "diseases: " + "[" * 100_000,
        "[" * 100_000,
        "diseases: &a [*a]",
        "diseases:\n- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "diseases: [&a x, " + "*a, " * 300 + "]",
    ],
    ids=range(8),
)
def test_limits(text):
    with pytest.raises(LimitError):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "# Our guidelines\nFor the night shift.\n\n## Silicosis\nIt shows nodules.\n\n## Asthma\n"
        "### Findings\n- flat\n  diaphragms\n- cuffing\n### Treatment\n- steroids",
        "Our guidelines\n\nSilicosis\nIt shows nodules.\n\nAsthma:\n1. flat diaphragms;\n2. cuffing.\n",
        "**Silicosis**\n\nIt shows\nnodules.\n\nAsthma\n------\n\nThe findings are:\n• flat diaphragms\n• cuffing",
    ],
)
def test_prose_is_split_into_diseases(text):
    silicosis, asthma = read(text).diseases
    assert (silicosis.name, silicosis.description, silicosis.findings) == ("Silicosis", "It shows nodules.", ())
    assert (asthma.name, [finding.name for finding in asthma.findings]) == ("Asthma", ["flat diaphragms", "cuffing"])


@pytest.mark.parametrize("name", ["€0", "Ø 3 cm ± 1", "气胸", "Πνευμοθώρακας"])
def test_utf_8_is_never_taken_for_another_encoding(name):
    assert read(f"name: {name}\nfindings: [haze]").diseases[0].name == name


def test_yaml_does_not_guess_types():
    assert [finding.name for finding in read("name: A\nfindings: [no, 007, 1:30]").diseases[0].findings] == [
        "no",
        "007",
        "1:30",
    ]


names = st.sampled_from(
    ["diseases", "name", "use", "findings", "implies", "explains", "role", "description", "atelectasis"]
)


@given(
    st.recursive(
        names | st.none() | st.integers() | st.text(max_size=5),
        lambda inner: st.lists(inner) | st.dictionaries(names, inner),
    )
)
def test_any_structure_is_a_guideline_or_a_clear_error(data):
    try:
        assert read(json.dumps(data), "any.json").diseases
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Silicosis\n## X-ray findings\n- nodules\n## Complications\n- cancer\n## Risk factors\n- mining\n"
            "## Compensation\n- forms",
            {"Silicosis": ["nodules"]},
        ),
        ("# Silicosis\nA dust disease.\n## What to look for on the film\n- nodules", {"Silicosis": ["nodules"]}),
        ("Silicosis\nA dust disease.\n\nRadiographic signs of silicosis:\n- nodules", {"Silicosis": ["nodules"]}),
        ("# Silicosis\nIt shows nodules.\n## Asbestosis\nIt shows plaques.", {"Silicosis": [], "Asbestosis": []}),
        ("Silicosis\n- nodules\nAsbestosis\n- plaques", {"Silicosis": ["nodules"], "Asbestosis": ["plaques"]}),
        ("silicosis:\n- nodules\nasbestosis:\n- plaques", {"silicosis": ["nodules"], "asbestosis": ["plaques"]}),
        ("Silicosis\n- small\nround nodules\n- nodes", {"Silicosis": ["small round nodules", "nodes"]}),
    ],
)
def test_a_heading_is_a_disease_or_a_part_of_one(text, expected):
    assert {each.name: [finding.name for finding in each.findings] for each in read(text).diseases} == expected


def finding_with(fields):
    return read(f"name: A\nfindings:\n  - {{name: haze, {fields}}}").diseases[0].findings[0]


@pytest.mark.parametrize(
    ("where", "zone", "side"),
    [
        ("right upper lobe", "upper", "right"),
        ("RUL", "upper", "right"),
        ("RML", "middle", "right"),
        ("apical", "upper", None),
        ("Bilateral", None, "both"),
        ("left and right", None, "both"),
        ("bibasal", "lower", "both"),
        ("L base", "lower", "left"),
        ("both lower zones", "lower", "both"),
        ("peri-hilar", "perihilar", None),
        ("left-sided", None, "left"),
        ("one", None, "one"),
        ("[left, mid]", "middle", "left"),
        ("{zone: apices, side: bilateral}", "upper", "both"),
        *((zone, zone, None) for zone in ("upper", "middle", "lower", "perihilar", "peripheral")),
    ],
)
def test_a_place_may_be_typed_as_a_clinician_would(where, zone, side):
    place = finding_with(f"where: {where}").where
    assert (place.zone, place.side) == (zone, side)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("upper and middle zones", "more than one place"),
        ("left or right", "more than one place"),
        ("apical segment of the lower lobe", "more than one place"),
        ("not apical", "no part of the lungs"),
        ("left retrocardiac", "no part of the lungs"),
        ("lungs", "leave it out"),
    ],
)
def test_an_ambiguous_place_is_refused_with_its_cause(where, cause):
    with pytest.raises(InputError, match=f"where: .*{cause}"):
        finding_with(f"where: {where}")


@pytest.mark.parametrize("measure", ["CTR", "CT ratio", "Cardio-thoracic ratio", "cardiothoracic index"])
def test_the_cardiothoracic_ratio_is_known_by_its_usual_names(measure):
    assert finding_with(f"measure: {measure}, above: 50%").measure == "cardiothoracic-ratio"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (": ", ":\xa0"),
        ("  ", "\xa0\xa0"),
        (": ", "\N{FULLWIDTH COLON}"),
        ("soon", "Soon."),
        ("soon", "\uff53\uff4f\uff4f\uff4e"),
        ("a cavity", "\x1b[32ma cavity\x1b[0m"),
        ("a cavity", "a&nbsp;<b>cavity</b>"),
        ("diseases:", "format: 1.0\ndiseases:"),
        (CLEAN, f"```yaml\n{CLEAN}```\n"),
        (CLEAN, json.dumps(yaml.safe_load(CLEAN)).replace("a cavity", r"\u001b[32ma cavity\u001b[0m")),
    ],
)
def test_what_pasting_leaves_changes_nothing(old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


def test_a_share_may_have_a_decimal_comma():
    assert read("- use: lung \uff4d\uff41\uff53\uff53\n  false_alarms: 0,2").diseases[0].false_alarms == 0.2


@pytest.mark.parametrize("bullet", ["-", "•", "● ", "\uf0b7\t", "o\t", "a) ", "- [ ] ", "\x1b[32m- "])
def test_any_bullet_makes_a_list(bullet):
    (disease,) = read(f"*Silicosis*\n{bullet}_small_ [nodules](nodules.md)\n{bullet}a cavity").diseases
    assert (disease.name, [finding.name for finding in disease.findings]) == (
        "Silicosis",
        ["small nodules", "a cavity"],
    )
