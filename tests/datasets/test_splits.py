import shutil

import pytest

from magda.datasets import read_dataset
from magda.errors import InputError
from tests.support import datasets


def patients(root, split):
    return {case.patient for case in read_dataset(root, split).cases}


def test_nihs_own_list_is_divided_by_patient(tmp_path):
    root = datasets.as_nih_ships_it(datasets.make_nih(tmp_path))
    train, val, test = (patients(root, split) for split in ("train", "val", "test"))
    assert (len(train), len(val), len(test), len(train | val | test)) == (3, 1, 2, 6)
    both = root / "train_val_list.txt"
    both.write_text("\n".join(reversed(both.read_text().split())))
    assert patients(root, "val") == val


@pytest.mark.parametrize(("own", "other"), [("train", "val"), ("val", "train")])
def test_a_sites_own_list_leaves_the_other_patients_to_the_other_split(tmp_path, own, other):
    root = datasets.as_nih_ships_it(datasets.make_nih(tmp_path))
    (root / f"{own}_list.txt").write_text("00000002_000.png")
    assert (patients(root, own), patients(root, other)) == ({"00000002"}, {"00000001", "00000003", "00000004"})


def test_a_list_that_a_spreadsheet_saved(tmp_path):
    root = datasets.make_nih(tmp_path)
    (root / "test_list.txt").write_text('Image Index;\r\n"images\\00000005_000.PNG";\r\n', "utf-16")
    assert [case.id for case in read_dataset(root, "test").cases] == ["00000005_000"]


def test_chexpert_small_is_evaluated_on_the_one_split_that_it_can_be(cli, tmp_path):
    root = datasets.make_chexpert(tmp_path / "data" / "CheXpert-v1.0-small")
    (root / "val").rename(root / "valid")
    (root / "groundtruth.csv").unlink()
    shutil.rmtree(root / "test")
    result = cli("evaluate", root.parent, "--encoder", "compact", "--bootstrap", 0, "--out", tmp_path / "run")
    assert (result.exit_code, "so val is used" in result.stderr) == (0, True)
    with pytest.raises(InputError, match="no test split"):
        read_dataset(root, "test")


def test_other_sets_with_no_test_split(tmp_path):
    root = datasets.make_nih(tmp_path / "nih")
    assert read_dataset(root, None).split == "test"
    (root / "test_list.txt").unlink()
    assert read_dataset(root, None).split == "val"
    datasets.table(tmp_path / "own.csv", [["image", "split", "Mass"], ["a", "train", 1], ["b", "validation", 0]])
    assert read_dataset(tmp_path / "own.csv", None).split == "val"
    datasets.table(tmp_path / "own.csv", [["image", "split", "Mass"], ["a", "train", 1]])
    with pytest.raises(InputError, match="test split"):
        read_dataset(tmp_path / "own.csv", None)
