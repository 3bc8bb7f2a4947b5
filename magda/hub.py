"""Model files, from a folder or from the Hugging Face hub at a pinned revision."""

import errno
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from magda.errors import SetupError, whole_message
from magda.storage import DiskCache, digest, write_state


@dataclass(frozen=True)
class Pin:
    revision: str | None = None
    sha256: Mapping[str, str] = field(default_factory=dict)


BIOVIL_T = "microsoft/BiomedVLP-BioViL-T"
DINOV2 = "facebook/dinov2-small"
DINOV2_BASE = "facebook/dinov2-base"
SMOLLM2 = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TRANSFORMERS_FILES = ("*.safetensors", "*.json", "*.txt", "*.model")
LONGEST_WAIT_SECONDS = 86_400
MODEL_SUFFIXES = {".safetensors", ".bin", ".pt", ".json", ".txt", ".model"}

PINS = {
    BIOVIL_T: Pin(
        "692f09e9be1bfe5fdd5f3efdd0e1eca7d2c10b23",
        {
            "biovil_t_image_model_proj_size_128.pt": "b2399d73dc2a68b9f3a1950e864ae0ecd24093fb07aa459d7e65807ebdc0fb77",
            "model.safetensors": "70bed344872e0a4f4dca2352564c44f44cb7a9cfcac3d878be2dd08a5fff9aba",
        },
    ),
    DINOV2: Pin(
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        {"model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    ),
    DINOV2_BASE: Pin(
        "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
        {"model.safetensors": "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841"},
    ),
    SMOLLM2: Pin(
        "31b70e2e869a7173562077fd711b654946d38674",
        {"model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"},
    ),
}


class Hub:
    """A model is downloaded once. After that the hub is never asked again, so it cannot change under a site."""

    def __init__(self, disk_cache: DiskCache, state: Path) -> None:
        self.disk_cache = disk_cache
        self._revisions = state / "revisions"  # Not in the cache: downloading again would not give them back.

    def on_disk(self, source: str) -> Path | None:
        """The folder of a model that needs no download."""
        if _is_folder(source):
            return Path(source).expanduser()
        known = self.disk_cache.get("snapshot", source) or self.disk_cache.get_unchecked("snapshot", source)
        return Path(os.fsdecode(known)) if known and os.path.isdir(known) else None  # noqa: PTH112

    def fetch(self, source: str, patterns: Sequence[str], needs: str = "") -> Path:
        """The folder holding `source`: a folder, a hub name, or `name@revision`.

        A download that lacks the file `needs`, because it was made for another use, is completed.
        """
        name, _, revision = source.partition("@")
        pin = Pin(revision) if revision else PINS.get(name, Pin())
        folder = self.on_disk(source)
        if not _is_folder(source):
            if not folder or not (folder / needs).exists():
                folder = _download(source, name, self._first_revision(source) or pin.revision, patterns)
                self.disk_cache.put("snapshot", source, value=str(folder).encode())
            if not pin.sha256 and not self._first_revision(source):
                write_state(self._revisions / digest(source), folder.name)  # The hub names a snapshot by its commit.
        assert folder
        for file, expected in pin.sha256.items():
            if not (folder / file).is_file() or self.disk_cache.file_digest(folder / file) != expected:
                # A snapshot holds only links, and the hub client would link the same damaged file again.
                download = folder.parents[1] if folder.parent.name == "snapshots" else folder
                raise SetupError(f"{folder / file} does not match its published checksum. Delete {download} and retry.")
        return folder

    def weights_digest(self, folder: Path) -> list[tuple[str, str]]:
        """Name and SHA-256 of each file that decides what a model computes."""
        files = [path for path in sorted(folder.iterdir()) if path.suffix in MODEL_SUFFIXES]
        return [(path.name, self.disk_cache.file_digest(path)) for path in files]

    def _first_revision(self, source: str) -> str | None:
        path = self._revisions / digest(source)
        return path.read_text() if path.exists() else None


def model_name(source: str) -> str:
    """How a report names it. A folder's path stays private."""
    return Path(source).expanduser().resolve().name if _is_folder(source) else source


def _is_folder(source: str) -> bool:
    return Path(source).expanduser().is_dir()


def _download(source: str, name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    if source.startswith((".", "/", "~")) or name.count("/") > 1:
        raise SetupError(f"There is no model folder {source}. Check the path.")
    from huggingface_hub import constants, errors, snapshot_download

    # The client overflows on a longer wait than the system can poll for.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_SECONDS)
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
        if isinstance(error, errors.GatedRepoError):
            remedy = "Accept its terms on the hub, and set HF_TOKEN."
        elif isinstance(
            error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError | errors.HFValidationError
        ):
            remedy = "Check its name, and set HF_TOKEN if it is private."
        elif getattr(error, "errno", None) in {errno.ENOSPC, errno.EACCES, errno.EROFS}:
            remedy = "Set HF_HOME to a folder with room that magda may write to."
        else:
            remedy = "Check this machine's access to the hub, or download the model elsewhere and name its folder."
        raise SetupError(f"{name} could not be downloaded ({whole_message(error)}). {remedy}") from error
