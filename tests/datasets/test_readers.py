import pytest

from magda.datasets import read_dataset
from magda.datasets.histories import with_histories
from magda.errors import InputError
from tests.support import datasets


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_chexpert_is_read_by_study(data):
    validation, test = (read_dataset(datasets.make_chexpert(data), split) for split in ("val", "test"))
    assert [len(case.images) for case in validation.cases + test.cases] == [2, 1, 1, 1, 1, 2]
    assert [case.labels["Edema"] for case in validation.cases[:2] + test.cases] == [0, -1, 1]


def test_nih_is_read_by_image_with_earlier_labels_as_history(data):
    first, second, *_ = with_histories(read_dataset(datasets.make_nih(data), "test")).cases
    assert [label for label, value in first.labels.items() if value] == ["Effusion", "Pleural_Thickening"]
    assert first.images[0].is_file()
    assert (first.history["events"], [event["text"] for event in second.history["events"]]) == (
        [],
        ["Effusion. Pleural Thickening."],
    )


def test_an_empty_or_leaking_split_is_an_error(data):
    (datasets.make_nih(data) / "val_list.txt").write_text("\n")
    with pytest.raises(InputError, match="empty"):
        read_dataset(data, "val")
    (data / "val_list.txt").write_text("00000005_000.png")
    with pytest.raises(InputError, match="leaks: 1 of its patients"):
        read_dataset(data, "test")


CLEAN = "image,patient,Effusion,Mass\na.png,p1,1,0\nb.png,p2,0,-1\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(";1;", ";1,0;").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        (CLEAN + "Total,,1,-1\n").replace("\n", ",checked\n").replace("checked", "Remarks", 1).encode(),
        f"Cases of 2024,,,\n\n{CLEAN},,,\n\n".encode(),
        CLEAN.replace("image,patient", " Image , Patient ID").replace(",1,0", ",Yes,no").replace("-1", "").encode(),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_cases(tmp_path, saved):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_bytes(saved)
    assert read_dataset(tmp_path / "saved.csv", "test").cases == read_dataset(tmp_path / "clean.csv", "test").cases


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "c.png,p3,2,0", "line 4: '2' under Effusion"),
        (CLEAN + "c.png,p3", "line 4: it has 2 cells"),
        (CLEAN + "a.png,p1,0,0", "other labels"),
        ("a,b\n1,2", "no header"),
    ],
)
def test_a_faulty_table_names_the_line(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path, "test")
