import re
import subprocess

import pytest

from magda.reporting.report import Report
from tests.support import datasets
from tests.support.films import RG1
from tests.support.processes import MAGDA, free_port

COMPACT = ("--encoder", "compact", "--guidelines", "nih")


def test_json_is_all_that_is_printed_and_explains_14_diseases(compact):
    result = subprocess.run([*MAGDA, "diagnose", RG1, *COMPACT, "--json"], capture_output=True, check=True)
    report = Report.model_validate_json(result.stdout)
    assert report == compact.diagnose(RG1)
    assert [each.verdict != "undetermined" and "Verdict" in each.reasoning for each in report.diagnoses] == [True] * 14


def test_the_terminal_leads_with_the_impression_and_explains_only_what_is_present(cli):
    output = cli("diagnose", RG1, "--encoder", "compact").stdout
    assert output.startswith("Impression: ")
    assert output.casefold().count("fracture") == 1
    assert "Not checked: fracture" in output
    assert re.search(r"\nEdema: not detected \(probability (under )?\d+%\)\n\S", output)
    assert "Found: a resemblance to films with lung mass" in output
    everything = cli("diagnose", RG1, "--encoder", "compact", "--all").stdout
    assert "Not found: a resemblance to films with cardiomegaly" in everything
    assert not re.search("absent|[Ss]een:", output + everything)


def test_progress_bars_stay_out_of_pipes(compact, tmp_path):
    datasets.make_plain(tmp_path / "data", 4)
    commands = ["diagnose", tmp_path / "data" / "films"], ["evaluate", tmp_path / "data", "--bootstrap", "0"]
    for number, command in enumerate(commands):
        done = subprocess.run([*MAGDA, *command, *COMPACT, "--out", tmp_path / f"{number}.csv"], capture_output=True)
        assert (done.returncode, b"\r" in done.stderr) == (0, False)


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


def test_the_demo_and_diagnose_need_no_flags(cli, no_biovil_t):
    assert "Mass: likely, " in cli("demo").stdout
    assert "biovil-t could not be loaded" in cli("diagnose", RG1).stdout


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
