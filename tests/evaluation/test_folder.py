import csv
import json
import os
import shutil

import pytest

from magda.errors import UnavailableError
from magda.evaluation.folder import diagnose_folder
from tests.support.disks import files_limited_to
from tests.support.films import chest
from tests.support.scripted import ScriptedLLM, sensible
from tests.test_released_formats import RELEASED

COMPACT = ("--encoder", "compact", "--guidelines", "nih")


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


def rows_of(out):
    lines = out.read_text().splitlines()
    return list(csv.DictReader(lines)) if out.suffix == ".csv" else [json.loads(line) for line in lines]


def run(magda, folder, out):
    return diagnose_folder(magda, magda.plan("nih"), folder, out, False)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_resumed_folder_reads_again_what_was_replaced_or_refused(scripted, folder, tmp_path, suffix):
    magda, out, film = scripted(), tmp_path / f"out.{suffix}", folder / "a.png"
    run(magda, folder, out)
    status = film.stat()
    film.write_bytes(bytes(status.st_size))
    os.utime(film, ns=(status.st_atime_ns, status.st_mtime_ns))
    (folder / "notes.txt").write_bytes(chest(7))
    magda.tools[0].measured = 0
    run(magda, folder, out)
    assert [row["status"] for row in rows_of(out)] == ["ok", "refused", "ok", "ok"]
    assert magda.tools[0].measured == 1
    run(magda, folder, tmp_path / f"fresh.{suffix}")
    assert [row["sha256"] for row in rows_of(out)] == [row["sha256"] for row in rows_of(tmp_path / f"fresh.{suffix}")]


def test_the_line_of_a_file_that_was_moved_away_stays(scripted, folder, tmp_path):
    run(scripted(), folder, tmp_path / "out.csv")
    before = rows_of(tmp_path / "out.csv")
    (folder / "a.png").unlink()
    run(scripted(), folder, tmp_path / "out.csv")
    assert rows_of(tmp_path / "out.csv") == before


def test_a_film_for_which_the_llm_failed_is_tried_again(scripted, folder, tmp_path):
    magda, out = scripted(method="live", llm=ScriptedLLM(lambda *_: "")), tmp_path / "out.csv"
    assert "3 more lack an answer" in run(magda, folder, out)
    magda.llm.reply = sensible
    assert "3 diagnosed" in run(magda, folder, out)
    assert [row["Mass"] for row in rows_of(out)] == ["absent", "absent", "undetermined", "absent"]


def test_a_file_that_runs_out_of_memory_holds_up_no_other(scripted, folder, tmp_path):
    magda, out = scripted(), tmp_path / "out.jsonl"
    (folder / "0-huge.png").write_bytes(b"huge")
    diagnose = magda.diagnose

    def short_of_memory(data, *more, **options):
        if data == b"huge":
            raise UnavailableError("There is not enough memory.")
        return diagnose(data, *more, **options)

    magda.diagnose = short_of_memory
    assert "1 more lack an answer" in diagnose_folder(magda, magda.plan(), folder, out, False)
    assert '"ok"' in out.read_text()


def test_a_disease_that_no_tool_can_assess_is_no_reason_to_try_again(cli, folder, tmp_path):
    assert "3 diagnosed" in cli("diagnose", folder, "--encoder", "compact", "--out", tmp_path / "out.csv").stderr
    assert rows_of(tmp_path / "out.csv")[0]["Fracture"] == "undetermined"


def test_a_full_disk_at_the_last_line_is_no_success(scripted, folder, tmp_path):
    magda = scripted()
    run(magda, folder, tmp_path / "whole.jsonl")
    with files_limited_to((tmp_path / "whole.jsonl").stat().st_size - 100), pytest.raises(OSError, match="out"):
        run(magda, folder, tmp_path / "out.jsonl")
    assert "3 diagnosed and 1 refused" in run(magda, folder, tmp_path / "out.jsonl")


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_results_of_0_2_0_are_kept_and_the_folder_is_read_again(scripted, folder, tmp_path, suffix):
    released, out = RELEASED / f"folder.{suffix}", tmp_path / f"out.{suffix}"
    shutil.copy(released, out)
    assert "3 diagnosed and 1 refused" in run(scripted(), folder, out)
    assert (tmp_path / f"out.earlier-1.{suffix}").read_bytes() == released.read_bytes()
