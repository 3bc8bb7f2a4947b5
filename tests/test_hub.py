import shutil

import pytest

from magda.errors import SetupError
from magda.hub import DINOV2, Hub
from magda.storage import DiskCache


def test_a_download_that_fails_its_checksum_is_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(tmp_path))
    with pytest.raises(SetupError, match="checksum"):
        Hub(DiskCache(tmp_path / "cache"), tmp_path / "state").fetch(DINOV2, ["model.safetensors"])


def test_the_remedy_for_a_damaged_download_removes_the_file_and_not_only_its_link(tmp_path, monkeypatch):
    (snapshot := tmp_path / "models--dinov2" / "snapshots" / "commit").mkdir(parents=True)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(snapshot))
    with pytest.raises(SetupError, match="models--dinov2 and retry"):
        Hub(DiskCache(tmp_path / "cache"), tmp_path / "state").fetch(DINOV2, ["model.safetensors"])


def test_a_models_revision_outlives_the_cache_and_the_download(tmp_path, monkeypatch):
    latest = "first-commit"

    def download(_name, revision, **_):
        (folder := tmp_path / "downloads" / (revision or latest)).mkdir(parents=True)
        return str(folder)

    def fetch(cache):
        return Hub(DiskCache(tmp_path / cache), tmp_path / "state").fetch("someone/model", ["*"]).name

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert fetch("cache") == "first-commit"
    shutil.rmtree(tmp_path / "downloads")
    latest = "second-commit"
    assert fetch("emptied cache") == "first-commit"
