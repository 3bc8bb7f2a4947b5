import csv
import json
import subprocess
import sys
import textwrap

import pytest

from magda.reporting.report import Report
from tests.support.films import RG1, chest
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


def run_python(code, *arguments):
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_warm_start_imports_no_heavy_library(biovil, twin):
    biovil.warm_up()
    code = """
        import sys, magda.cli
        print(sorted({"numpy", "pydantic"} & sys.modules.keys()))
        magda.Magda(encoder=sys.argv[1]).diagnose(sys.argv[2])
        print(sorted({"torch", "transformers", "scipy", "ctranslate2", "huggingface_hub"} & sys.modules.keys()))
    """
    assert run_python(code, f"biovil-t:{twin}", RG1).split() == ["[]", "[]"]


def test_nothing_reaches_for_the_network_once_the_models_are_on_disk(compact, disk_cache, tmp_path):
    """Even while the engines are built and the LLM is loaded, and with CI unset, which some telemetry heeds."""
    from magda.llm.conversion import load_model
    from magda.tools.compact.encoder import fetch_backbone

    fetch_backbone(disk_cache)
    load_model(small := "HuggingFaceTB/SmolLM2-135M-Instruct", disk_cache)
    for name in ("values", "llm"):
        (tmp_path / name).symlink_to(disk_cache.folder / name)
    code = """
        import os, sys
        os.environ.pop("CI", None)
        def forbid(event, arguments):
            if event in {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "os.fork"}:
                print("attempted", event, flush=True)
                raise OSError(event)
        sys.addaudithook(forbid)
        import magda
        from fastapi.testclient import TestClient
        from magda.app import create_app
        from magda.llm import Question
        service = magda.Magda(encoder="compact", cache=sys.argv[1], llm_model=sys.argv[3])
        with TestClient(create_app(service), base_url="http://localhost") as client:
            print(client.post("/diagnose", files={"image": open(sys.argv[2], "rb")}).status_code)
            print(client.get("/docs").status_code)
        service.llm.ask([Question(("Hello",), free_tokens=2)])
    """
    assert run_python(code, tmp_path, RG1, small).split() == ["200", "200"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "ward").mkdir(parents=True)
    for seed, name in enumerate(["a.png", "=SUM(1).png", "ward/line\nbreak"]):
        (tmp_path / "in" / name).write_bytes(chest(seed))
    (tmp_path / "in" / "notes.txt").write_text("not a film")
    return tmp_path / "in"


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_folder_resumes_with_nothing_lost_or_doubled(cli, folder, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    assert "3 diagnosed and 1 refused" in cli("diagnose", folder, *COMPACT, "--out", out).stderr
    whole = out.read_bytes()
    out.write_bytes(whole[: len(whole) * 2 // 3])
    assert "3 diagnosed and 1 refused" in cli("diagnose", folder, *COMPACT, "--out", out).stderr
    assert out.read_bytes() == whole
    lines = whole.decode().splitlines()
    rows = list(csv.DictReader(lines)) if suffix == "csv" else [json.loads(line) for line in lines]
    assert [row["status"] for row in rows] == ["ok", "ok", "refused", "ok"]
    if suffix == "csv":
        assert (rows[0]["file"], rows[2]["Mass"]) == ("'=SUM(1).png", "undetermined")
    assert "other than this run" in cli("diagnose", folder, "--encoder", "compact", "--out", out).stderr
    assert out.read_bytes() == whole


def test_a_folder_run_overwrites_nothing(cli, folder, tmp_path):
    assert "never writes into" in cli("diagnose", folder, *COMPACT, "--out", folder / "out.csv").stderr
    (tmp_path / "mine.csv").write_text("no line end")
    assert cli("diagnose", folder, *COMPACT, "--out", tmp_path / "mine.csv").exit_code == 1
    assert (tmp_path / "mine.csv").read_text() == "no line end"
