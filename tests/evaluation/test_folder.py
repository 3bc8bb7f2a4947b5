import csv
import json

import pytest

from tests.support.films import chest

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
