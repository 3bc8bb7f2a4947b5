import subprocess
import sys

import pytest

from magda.evaluation.journal import appending
from magda.storage import write_atomically
from tests.support.disks import files_limited_to


def test_a_line_that_does_not_fit_is_an_error_and_leaves_nothing(tmp_path):
    with appending(tmp_path / "lines") as write:
        write("first\n")
        with files_limited_to(10), pytest.raises(OSError, match="lines"):
            write("the second\n")
        write("third\n")
    assert (tmp_path / "lines").read_text() == "first\nthird\n"


def test_a_file_that_does_not_fit_is_named_and_the_old_one_stays(tmp_path):
    write_atomically(tmp_path / "results.json", "old")
    with files_limited_to(10), pytest.raises(OSError, match=r"results\.json"):
        write_atomically(tmp_path / "results.json", "new" * 10)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "results").touch(0o600)
    write_atomically(tmp_path / "results", "new")
    assert (tmp_path / "results").stat().st_mode & 0o777 == 0o600


def test_unbuffered_output_that_does_not_fit_is_an_error(tmp_path):
    script = """
import click, resource
from magda.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
main.command("report")(lambda: click.echo(bytes(200)))
main(["report"])
"""
    with (tmp_path / "report.json").open("wb") as out:
        done = subprocess.run([sys.executable, "-Bu", "-c", script], stdout=out, stderr=subprocess.PIPE)
    assert done.returncode
    assert b"File too large" in done.stderr
