import pytest

from tests.support import datasets

pytestmark = pytest.mark.slow


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_training_writes_weights_that_load(cli, data, tmp_path, context):
    from magda.tools.compact.tool import fetch_backbone
    from magda.tools.compact.weights import load_tuned

    datasets.as_nih_ships_it(datasets.make_nih(data))
    assert cli("train", "compact", "--data", data, "--out", tmp_path / "new", "--epochs", 1).exit_code == 0
    assert load_tuned(fetch_backbone(context.hub), tmp_path / "new" / "compact.npz").network.film_head.weight.any()
    assert cli("train", "gate", "--data", data, "--out", tmp_path / "new", "--steps", 10).exit_code == 0
    assert (tmp_path / "new" / "gate.safetensors").exists()
