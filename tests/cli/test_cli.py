import subprocess

import pytest

from magda.reporting.report import Report
from tests.support.films import RG1
from tests.support.processes import MAGDA, free_port

COMPACT = ("--encoder", "compact", "--guidelines", "nih")


def test_json_is_all_that_is_printed_and_explains_14_diseases(compact):
    result = subprocess.run([*MAGDA, "diagnose", RG1, *COMPACT, "--json"], capture_output=True, check=True)
    report = Report.model_validate_json(result.stdout)
    assert report == compact.diagnose(RG1)
    assert [each.verdict != "undetermined" and "Verdict" in each.reasoning for each in report.diagnoses] == [True] * 14


def test_the_table_never_says_absent(cli):
    output = cli("diagnose", RG1, "--encoder", "compact").stdout
    assert all(
        phrase in output
        for phrase in ("not detected", "undetermined", "Seen:", "Not assessed:", "Not a medical device")
    )
    assert "absent" not in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["diagnose", "nothing.png", *COMPACT], "no file nothing.png"),
        (["diagnose", "pyproject.toml", *COMPACT], "not a PNG"),
        (["diagnose", RG1, "--encoder", "compact", "--guidelines", RG1], "256 KB"),
        (["diagnose", RG1, "--encoder", "compact", "--guidelines", "nhi"], "Choose from"),
        (["diagnose", RG1, "--encoder", "biovil-t:./docs"], "lacks biovil_t_image_model"),
        (["serve", "--host", "0.0.0.0"], "API keys"),
        (["compile", "nothing.yaml"], "cannot be read"),
    ],
)
def test_errors_are_one_line(cli, arguments, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]
    assert result.stderr.splitlines()[-1].startswith("Error: ")


def test_only_the_demo_goes_on_with_compact_and_says_so(cli):
    output = cli("demo", MAGDA_ENCODER="biovil-t:/no/such/folder").stdout
    assert "goes on with `compact`" in output
    assert "Mass: present" in output


def test_doctor_says_how_to_mend(cli):
    assert cli("doctor", "--encoder", "compact").exit_code == 0
    result = cli(
        "doctor",
        MAGDA_ENCODER="biovil-t:/none",
        MAGDA_LLM_URL=f"http://127.0.0.1:{free_port()}",
        MAGDA_LLM_ATTEMPTS="1",
    )
    assert result.exit_code == 1
    assert all(
        phrase in result.stdout
        for phrase in ("PROBLEM  Encoder biovil-t", "Check MAGDA_LLM_URL", "ok       Encoder compact")
    )
