import pytest

from magda import hub
from magda.errors import SetupError
from magda.storage import DiskCache


def test_a_download_that_fails_its_checksum_is_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(tmp_path))
    with pytest.raises(SetupError, match="checksum"):
        hub.fetch(hub.DINOV2, ["model.safetensors"], DiskCache(tmp_path / "cache"))
