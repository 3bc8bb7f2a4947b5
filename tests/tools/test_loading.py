import json
import os
import subprocess
import sys
import textwrap

import pytest

from magda import Magda
from magda.errors import SetupError
from magda.tools.loading import split_encoders
from tests.support.films import RG1
from tests.support.processes import MAGDA
from tests.support.scripted import ScriptedLLM


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("clip", "Choose one of"),
        ("open-clip", "open-clip:SOURCE"),
        (",", "No encoder is named"),
        ("biovil-t:/no/such/folder,compact", "no model folder"),
        ("compact:./docs", "lacks compact.npz"),
        ("transformers:./docs", "config.json.*Check that its files are whole"),
    ],
)
def test_an_encoder_that_is_named_must_load(spec, cause):
    with pytest.raises(SetupError, match=cause):
        Magda(encoder=spec)


def test_a_librarys_error_is_passed_on_whole_with_a_remedy_that_fits(monkeypatch):
    def load(*_):
        raise ImportError("\nThis needs a library.\n" + "It is long. " * 30 + "\nRun pip install that-library.")

    monkeypatch.setattr("magda.tools.compact.tool.load", load)
    with pytest.raises(SetupError, match=r"This needs a library.*pip install that-library\. Install the package"):
        Magda(encoder="compact")


def test_a_folder_may_have_a_comma_in_its_name(tmp_path):
    (tmp_path / "a,b").mkdir()
    assert split_encoders(f"biovil-t:{tmp_path}/a,b, compact") == [f"biovil-t:{tmp_path}/a,b", "compact"]


def test_the_default_goes_on_without_what_cannot_be_had_and_says_so(no_biovil_t, compact):
    report = Magda().diagnose(RG1)
    assert (report.provenance.encoder, report.provenance.missing_tools) == ("compact", ["biovil-t"])
    assert "biovil-t could not be loaded" in report.notices[0]
    assert report.impression.endswith("Not checked: fracture, support devices.")
    with pytest.raises(SetupError, match="biovil-t cannot be loaded"):
        Magda(encoder=["biovil-t", "compact"])


def test_the_default_gives_both_tools_evidence(twin_on_the_hub, compact):
    magda = Magda(llm=ScriptedLLM())
    report = magda.diagnose(RG1)
    assert [(finding.tool, finding.counted) for finding in report["Pneumothorax"].findings[:2]] == [
        ("compact", True),
        ("biovil-t", False),
    ]
    assert {finding.tool for finding in report["Fracture"].findings if finding.counted} == {"biovil-t"}
    assert "biovil-t (microsoft/BiomedVLP-BioViL-T) and compact (" in report.provenance.summary
    assert report["Pneumothorax"].score == compact.diagnose(RG1)["Pneumothorax"].score
    for method in ("paper", "xplainer"):
        made = magda.diagnose(RG1, method=method).provenance
        assert (made.encoder, made.supervised) == ("biovil-t", False)


PROJECT = """
    [build-system]
    requires = ["setuptools"]
    build-backend = "setuptools.build_meta"

    [project]
    name = "brightness-tool"
    version = "1"

    [project.entry-points."magda.tools"]
    brightness = "brightness_tool:load"
"""


def test_the_docs_tool_is_installed_found_and_used(tmp_path, request, fresh_cache):
    example = (request.config.rootpath / "docs" / "tools.md").read_text().split("```python")[1].split("```")[0]
    (source := tmp_path / "source").mkdir()
    (source / "brightness_tool.py").write_text(example)
    (source / "pyproject.toml").write_text(textwrap.dedent(PROJECT))
    install = ["-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, *install, source], check=True, capture_output=True)
    finding = {"name": "a pale film", "concept": "underexposure", "role": "decisive", "means": "a", "absence": "b"}
    (tmp_path / "g.json").write_text(
        json.dumps({"name": "Pale", "findings": [finding | {"positive": "c", "negative": "d"}]})
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}

    def run(*command):
        return subprocess.run(command, env=env, check=True, capture_output=True).stdout

    report = json.loads(
        run(*MAGDA, "diagnose", RG1, "--encoder", "brightness", "--guidelines", tmp_path / "g.json", "--json")
    )
    assert report["diagnoses"][0]["findings"][0]["tool"] == "brightness"
    assert report["diagnoses"][0]["verdict"] != "undetermined"
    check = "import magda.tools as t, brightness_tool as b; t.check_tool(b.Brightness(), [t.Concept('underexposure')])"
    run(sys.executable, "-c", check)
