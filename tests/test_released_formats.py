"""What users stored with 0.2.0 still opens. That release wrote each file in `released/`, from generated data."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import diskcache
import pytest

from magda import Magda
from magda.calibration.reader import read_calibration
from magda.errors import SetupError
from magda.guidelines.catalogue import built_in_plans
from magda.hospital.listener import Listener
from magda.hospital.spool import Spool
from magda.imaging.reader import read_radiograph
from tests.support.cohorts import jpeg
from tests.support.films import RG1, chest
from tests.support.scripted import ScriptedClip, ScriptedLLM

RELEASED = Path(__file__).with_name("released")


def stored(name):
    return json.loads((RELEASED / name).read_text())


@pytest.mark.parametrize("name", ["dust.yaml", "dust.plan.yaml"])
def test_a_concept_on_a_sign_is_read_as_two_findings(scripted, compact, name):
    magda = scripted(tools=[ScriptedClip({"meniscus": 0.9}), *compact.tools])
    resemblance, sign, *_ = magda.diagnose(RG1, RELEASED / name)["Effusion"].findings
    assert (resemblance.name, resemblance.tool) == ("a resemblance to films with pleural effusion", "compact")
    assert (sign.name, sign.tool, sign.state) == ("a fluid level with a meniscus", "scripted", "present")


def test_a_plan_in_the_cache_is_moved_to_where_it_stays(scripted, fresh_cache):
    with diskcache.Cache(fresh_cache / "values") as cache:
        for key, plan in stored("cached-plan.json").items():
            cache[key] = plan.encode()
    assert scripted().diagnose(chest(), RELEASED / "dust.yaml").provenance.plan_llm == "served-model"
    shutil.rmtree(fresh_cache / "values")
    report = scripted().diagnose(chest(), RELEASED / "dust.yaml")
    assert (report.provenance.plan_llm, bool(report["Pneumothorax"].action)) == ("served-model", True)


def of_some_use(name, folder):
    """Those files were fitted with a model that sees nothing, and their figures say that they flag every film."""
    calibration = stored(name)
    for entry in calibration["diseases"]:
        entry["performance"]["precision"] = 0.8
    (folder / name).write_text(json.dumps(calibration))
    return folder / name


def clip_of(name, **options):
    return ScriptedClip(name="biovil-t", digest=stored(name)["encoder_digest"], **options)


def test_a_clip_calibration_keeps_its_thresholds_and_decides_beside_compact(scripted, compact, tmp_path):
    name = "biovil-t-nih.calibration.json"
    report = scripted(tools=[clip_of(name), *compact.tools], calibration=of_some_use(name, tmp_path)).diagnose(
        RG1, "nih"
    )
    old = {entry["disease"]: entry for entry in stored(name)["diseases"]}["pneumothorax"]
    counted = [finding for finding in report["Pneumothorax"].findings if finding.counted]
    assert {f"{finding.positive} / {finding.negative}": finding.threshold for finding in counted} == old["thresholds"]
    assert report["Pneumothorax"].performance is None, "Those figures were of the cases that it was fitted to."
    assert {finding.tool for finding in report["Mass"].findings if finding.counted} == {"compact"}
    assert report.calibrated


def test_a_finding_that_two_diseases_share_takes_the_lower_of_its_thresholds(scripted):
    name = "biovil-t-nih.calibration.json"
    report = scripted(tools=[clip_of(name)], calibration=RELEASED / name).diagnose(chest(), "nih")
    key = "There is a dense lobar opacity. / There is no dense lobar opacity."
    old = {entry["thresholds"][key] for entry in stored(name)["diseases"] if key in entry["thresholds"]}
    now = {
        finding.threshold for d in report.diagnoses for finding in d.findings if finding.name == "dense lobar opacity"
    }
    assert (len(old), now) == (2, {min(old)})
    assert report["Consolidation"].performance is None


def test_a_calibration_for_a_sites_own_plan_still_starts_the_listener(scripted, tmp_path):
    name = "biovil-t-dust.calibration.json"
    options = {"plans": RELEASED, "guidelines": "dust", "pacs": "PACS@127.0.0.1:104", "spool": tmp_path / "spool"}
    magda = scripted(tools=[clip_of(name)], calibration=of_some_use(name, tmp_path), **options)
    assert Listener(magda).spool.entries() == []
    assert magda.diagnose(chest()).calibrated


def test_it_ends_when_the_site_later_changes_that_plans_rules(scripted, tmp_path):
    name, plan = "biovil-t-dust.calibration.json", (RELEASED / "dust.plan.yaml").read_text()
    options = {"tools": [clip_of(name)], "plans": tmp_path, "guidelines": "dust"}
    options["calibration"] = of_some_use(name, tmp_path)
    (tmp_path / "dust.plan.yaml").write_text(plan)
    assert scripted(**options).diagnose(chest()).calibrated
    (tmp_path / "dust.plan.yaml").write_text(plan.replace("role: decisive", "role: supporting"))
    with pytest.raises(SetupError, match="other prompts or rules"):
        scripted(**options)


def test_a_calibration_for_a_sites_own_version_of_a_built_in_plan(scripted, tmp_path):
    name = "biovil-t-nih.calibration.json"
    plan = built_in_plans()["nih"].read_text().replace("sufficient: 2", "sufficient: 3")
    (tmp_path / "nih.plan.yaml").write_text(plan)
    report = scripted(tools=[clip_of(name)], calibration=RELEASED / name, plans=tmp_path).diagnose(chest(), "nih")
    assert all(finding.validated for finding in report["Pneumothorax"].findings)


def test_a_site_that_gives_its_biovil_t_calibration_and_no_encoder_starts(twin_on_the_hub, biovil, tmp_path):
    calibration = stored("biovil-t-nih.calibration.json") | {"encoder_digest": biovil.tools[0].info.digest}
    (tmp_path / "c.json").write_text(json.dumps(calibration))
    report = Magda(calibration=tmp_path / "c.json").diagnose(RG1, "nih")
    assert {finding.tool for finding in report["Effusion"].findings if finding.counted} == {"biovil-t"}
    with pytest.raises(SetupError, match=r"other weights \(biovil-t\)"):
        Magda(calibration=RELEASED / "biovil-t-dust.calibration.json", encoder="compact")


def test_it_starts_even_where_biovil_t_cannot_be_had(no_biovil_t, compact):
    report = Magda(calibration=RELEASED / "biovil-t-nih.calibration.json").diagnose(RG1, "nih")
    assert report.diagnoses == compact.diagnose(RG1).diagnoses
    assert report.notices[0].startswith("biovil-t could not be loaded")
    assert report.notices[1] == "This site's calibration of biovil-t is therefore not in force."


@pytest.fixture(scope="module")
def old_compact(tmp_path_factory):
    """By the command in CHANGELOG.md."""
    root, folder = RELEASED.parents[1], tmp_path_factory.mktemp("old")
    if subprocess.run(["git", "cat-file", "-e", "ed79dac"], cwd=root, check=False).returncode:
        pytest.skip("needs a clone with its history")
    command = re.search(r"`(git archive .*?)`", (root / "CHANGELOG.md").read_text())[1]
    subprocess.run(f"{command} -C {folder}", shell=True, cwd=root, check=True)
    return folder / "compact"


def test_a_calibration_for_earlier_weights_works_with_them_as_a_folder(old_compact):
    old, path = stored("compact.calibration.json"), RELEASED / "compact.calibration.json"
    with pytest.raises(SetupError, match=r"--encoder KIND:FOLDER\. CHANGELOG\.md says how"):
        Magda(encoder="compact", calibration=path)
    report = Magda(encoder=f"compact:{old_compact}", calibration=path, precision="float32").diagnose(RG1, "nih")
    assert (report.calibrated, report.provenance.tools[0].model) == (True, old_compact.name)
    assert tuple(dict(report.views[0].region).values()) == pytest.approx(
        read_radiograph(RG1.read_bytes()).exposed, abs=1e-3
    )
    for diagnosis, entry in zip(report.diagnoses, old["diseases"], strict=True):
        counted = {finding.concept: finding.threshold for finding in diagnosis.findings if finding.counted}
        assert (counted, diagnosis.probability) == (entry["thresholds"], None)


def test_a_calibration_that_flags_every_film_opens_but_does_not_start_the_listener(scripted, tmp_path):
    name = "biovil-t-dust.calibration.json"
    options = {"plans": RELEASED, "guidelines": "dust", "pacs": "PACS@127.0.0.1:104", "spool": tmp_path / "spool"}
    magda = scripted(tools=[clip_of(name)], calibration=RELEASED / name, **options)
    assert not magda.diagnose(chest()).calibrated
    with pytest.raises(SetupError, match="calibrated thresholds"):
        Listener(magda)


def test_a_calibration_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(stored("compact.calibration.json") | {"format": 3}))
    with pytest.raises(SetupError, match="format"):
        read_calibration(tmp_path / "c.json")


def test_a_run(cli):
    comparison = json.loads(cli("compare", RELEASED / "run", RELEASED / "run", "--json", "--bootstrap", 0).stdout)
    assert (comparison["common_cases"], comparison["first"]["macro"]["auroc"]) == (6, 0.21875)


def test_a_spool(tmp_path):
    spool = Spool(Path(shutil.copytree(RELEASED / "spool", tmp_path / "spool")))
    states = {entry.study: entry.state for entry in spool.entries()}
    assert states == {"1.2": "undelivered", "1.3": "failed", "1.4": "waiting"}
    assert (list(spool.images("1.4", 9).values()), spool.next_result()[1]) == (
        [b"waiting image"],
        b"undelivered result",
    )
    # That release kept no digest of the content, so this may be the finished image or another patient's.
    spool.receive("1.5", "1.2.1", b"finished image")
    assert [entry.state for entry in spool.entries() if entry.study == "1.5"] == ["failed"]
    spool.retry_failed()
    assert [entry.state for entry in spool.entries() if entry.study == "1.5"] == ["waiting"]


@pytest.mark.download
def test_trained_timeline_models(old_compact):
    models = {f"{task}_model": RELEASED / f"{task}.safetensors" for task in ("history", "mortality")}
    with pytest.raises(SetupError, match=r"CHANGELOG\.md says how"):
        Magda(encoder="compact", **models)
    magda = Magda(encoder=f"compact:{old_compact}", llm=ScriptedLLM(), precision="float32", **models)
    earlier = {"kind": "report", "time": "2025-03-12 10:00", "text": "IMPRESSION: Effusion."}
    report = magda.diagnose(jpeg(0, True), "nih", history={"events": [earlier]}, study_time="2025-03-14 09:30")
    opinions = [report[name].second_opinion.probability for name in ("Effusion", "Mass")]
    assert opinions == pytest.approx([0.2401, 0.2879], abs=0.02)
    sodium = {"kind": "lab", "time": "2025-03-14 12:00", "name": "Sodium", "value": 150, "unit": "mEq/L"}
    assert magda.prognose("2025-03-14 09:30", {"events": [sodium]}).risk == pytest.approx(0.5187, abs=1e-3)
