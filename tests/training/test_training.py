from functools import partial

import pytest

from magda.training.compact.tuning import Schedule
from tests.support import datasets

pytestmark = pytest.mark.slow


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_training_writes_weights_that_load(cli, data, tmp_path, context, monkeypatch):
    from magda.tools.compact.tool import fetch_backbone
    from magda.tools.compact.weights import load_tuned

    monkeypatch.setattr("magda.training.compact.recipe.STUDENT_EPOCHS", 1)
    monkeypatch.setattr("magda.training.compact.recipe.Schedule", partial(Schedule, batch=2))
    datasets.as_nih_ships_it(datasets.make_nih(data))
    assert cli("train", "compact", "--data", data, "--out", tmp_path / "new", "--epochs", 1).exit_code == 0
    assert load_tuned(fetch_backbone(context.hub), tmp_path / "new" / "compact.npz").network.film_head.weight.any()
    for name, options in {"on": ("--start", tmp_path / "new"), "taught": ("--teachers", 2)}.items():
        assert not cli("train", "compact", "--data", data, "--out", tmp_path / name, "--epochs", 1, *options).exit_code
        assert load_tuned(fetch_backbone(context.hub), tmp_path / name / "compact.npz").network.film_head.weight.any()
    assert cli("train", "gate", "--data", data, "--out", tmp_path / "new", "--steps", 10).exit_code == 0
    assert (tmp_path / "new" / "gate.safetensors").exists()
