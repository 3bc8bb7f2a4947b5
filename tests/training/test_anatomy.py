import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

from magda.cli import main
from magda.errors import InputError
from magda.tools.anatomy.network import load_network
from magda.training import anatomy
from magda.training.anatomy_changes import altered, reframe, sicken
from magda.training.anatomy_films import outlined_films, outlined_paths
from tests.support import datasets

pytestmark = pytest.mark.slow


@pytest.fixture
def data(tmp_path):
    mask = np.zeros((256, 256, 3), np.uint8)
    mask[30:180, 40:110, 0] = mask[30:190, 146:216, 1] = mask[120:190, 110:190, 2] = 255
    (tmp_path / "data" / "masks").mkdir(parents=True)
    for number in range(10):
        datasets.film(tmp_path / "data" / "images" / f"{number}.png", number)
        Image.fromarray(mask).save(tmp_path / "data" / "masks" / f"{number}.png")
    return tmp_path / "data"


def test_an_interrupted_run_ends_with_the_same_weights(data, tmp_path, monkeypatch):
    monkeypatch.setattr(anatomy, "TRUSTED_SHARES", (0.0, 0.5))
    # The test film does not exist, so reading it would fail.
    rows = [["image", "split", "Pneumonia"], ["images/0.png", "train", 0], ["missing.png", "test", 1]]
    datasets.table(data / "labels.csv", rows)

    def train(out):
        arguments = ["train", "anatomy", "--data", data, "--films", data, "--out", tmp_path / out, "--steps", 6]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    assert "Dice on the validation films" in train("whole").output
    self_taught, shares = anatomy._self_taught, []

    def interrupted_once(network, plain_sets, share):
        shares.append(share)
        if len(shares) == 2:
            raise KeyboardInterrupt
        return self_taught(network, plain_sets, share)

    monkeypatch.setattr(anatomy, "_self_taught", interrupted_once)
    assert train("resumed").exit_code != 0
    assert train("resumed").exit_code == 0
    assert shares == [0.0, 0.5, 0.5]
    whole, resumed = (load_network(tmp_path / out / "anatomy.safetensors") for out in ("whole", "resumed"))
    torch.testing.assert_close(whole.state_dict(), resumed.state_dict(), rtol=0, atol=0)


def test_the_splits_share_no_film(data):
    splits = [outlined_paths(data, split) for split in ("train", "val", "test")]
    assert list(map(len, splits)) == [7, 1, 2]
    assert len(set().union(*splits)) == 10


def test_missing_files_are_named(data):
    (data / "masks" / "0.png").unlink()
    with pytest.raises(InputError, match=r"0\.png is missing"):
        outlined_films(data, "train")
    with pytest.raises(InputError, match="10 films or more"):
        outlined_films(data / "masks", "train")


def test_a_mask_in_black_and_white_is_refused(data):
    path = data / "masks" / "0.png"
    Image.open(path).convert("L").point(lambda level: 255 * (level > 0)).save(path)
    with pytest.raises(InputError, match=r"0\.png lacks an organ"):
        outlined_films(data, "train")


def test_a_broken_film_is_named_and_a_hidden_file_is_passed_over(data):
    before = outlined_paths(data, "train")
    (data / "images" / ".DS_Store").write_text("settings")
    assert outlined_paths(data, "train") == before
    (data / "images" / "0.png").write_text("no film")
    with pytest.raises(InputError, match=r"0\.png cannot be read"):
        outlined_films(data, "train")


def test_masks_move_with_their_films(data):
    torch.manual_seed(0)
    masks = outlined_films(data, "train")[1] / 255
    films, moved = reframe(masks[:, 2:], masks)
    inside = moved[:, 2:] > 0.99
    assert torch.nn.functional.avg_pool2d(films, 2)[inside].min() > 0.8


def test_a_mirrored_film_keeps_each_lungs_channel_on_its_side_of_the_picture(data):
    torch.manual_seed(0)
    films, masks = (torch.cat([part / 255] * 3) for part in outlined_films(data, "train"))
    _, masks, mirrored = altered(films, masks)
    on_left, on_right, heart = ((masks.sum(2) * torch.arange(masks.shape[3])).sum(2) / masks.sum((2, 3))).T
    assert 0 < mirrored.sum() < len(mirrored)
    assert (on_left < on_right).all()
    assert torch.equal(heart < (on_left + on_right) / 2, mirrored)


def test_painted_disease_whitens_the_lungs_and_spares_the_belly(data):
    torch.manual_seed(0)
    films, masks = (torch.cat([part / 255] * 3) for part in outlined_films(data, "train"))
    change = sicken(films, masks) - films
    assert change[masks[:, :1] > 0.5].mean() > 0.02
    assert change[..., -8:, :].abs().max() < 0.01
