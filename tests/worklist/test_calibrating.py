"""`magda calibrate` on a simulated site's worklist."""

from contextlib import closing

import pytest
from pydantic import SecretStr

from magda import Magda
from magda.calibration.reader import read_calibration
from magda.tools.loading import given_tools
from magda.worklist.actions import Caller, give_feedback
from magda.worklist.database import Database
from magda.worklist.entries import Feedback
from magda.worklist.intake import add
from magda.worklist.measurements import pack
from tests.support.sites import EFFUSION, Classifier, patients
from tests.support.worklists import film
from tests.worklist.readings import reading, study_id


def test_calibrate_fits_to_the_opinions_with_no_image(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("magda.service.load_tools", lambda *_: given_tools([Classifier()]))
    magda, path, out = Magda(), tmp_path / "w.db", tmp_path / "site.json"
    known = patients(magda.measure(film()).measured.views[0], 0, 70, classifier=4)
    truth = known.labels[:60, EFFUSION]
    with closing(Database(SecretStr(str(path)))) as database:
        for study, measured in enumerate(known.measured):
            add(database, reading(study, measurements=pack(measured.views), digests=magda.digests()))
        for study, label in enumerate(truth):
            give_feedback(database, study_id(study), Feedback(diseases={"effusion": bool(label)}), Caller("ward"))
        add(database, reading(100))  # measured by other weights

    printed = cli("calibrate", "--database", path, "--guidelines", "nih", "--out", out).output
    assert "1 more were missing or refused" in printed
    assert "10 of 70 studies have no opinion" in printed
    (fitted,) = read_calibration(out).diseases
    figures = fitted.performance
    assert (fitted.disease, figures.cases, figures.positives) == ("pleural effusion", 60, truth.sum())
    assert min(figures.sensitivity.value, figures.specificity.value) > 0.7
    assert Magda(calibration=out).diagnose(film(), "nih")["Effusion"].probability is not None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "nothing to fit to"),
        ([".", "--database", "w.db"], "not both"),
        (["--database", "typo.db"], "no database file"),
        (["--database", "w.db"], "holds no study"),
    ],
)
def test_calibrate_says_what_it_lacks(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr("magda.service.load_tools", lambda *_: given_tools([Classifier()]))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.db").touch()
    assert cause in cli("calibrate", *arguments).stderr
    assert not (tmp_path / "calibration.json").exists()
