"""Model files, from a folder or from the Hugging Face hub at a pinned revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from magda.errors import SetupError, first_line
from magda.storage import DiskCache


@dataclass(frozen=True)
class Pin:
    revision: str | None = None
    sha256: Mapping[str, str] = field(default_factory=dict)


BIOVIL_T = "microsoft/BiomedVLP-BioViL-T"
DINOV2 = "facebook/dinov2-small"
SMOLLM2 = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TRANSFORMERS_FILES = ("*.safetensors", "*.json", "*.txt", "*.model")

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
    SMOLLM2: Pin(
        "31b70e2e869a7173562077fd711b654946d38674",
        {"model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"},
    ),
}


def on_disk(source: str, disk_cache: DiskCache) -> Path | None:
    """The folder of a model that needs no download."""
    if Path(source).expanduser().is_dir():
        return Path(source).expanduser()
    known = disk_cache.get("snapshot", source)
    return Path(known.decode()) if known and Path(known.decode()).is_dir() else None


def fetch(source: str, patterns: Sequence[str], disk_cache: DiskCache, needs: str = "") -> Path:
    """The folder holding `source`: a folder, a hub name, or `name@revision`.

    A model is downloaded once. After that the hub is never asked again, so it cannot change under a site. The
    exception is a download that lacks the file `needs`, because it was made for another use.
    """
    name, _, revision = source.partition("@")
    pin = Pin(revision) if revision else PINS.get(name, Pin())
    folder = on_disk(source, disk_cache)
    if not folder or not ((folder / needs).exists() or Path(source).expanduser().is_dir()):
        folder = _download(source, name, pin, patterns)
    for file, expected in pin.sha256.items():
        if not (folder / file).is_file() or disk_cache.file_digest(folder / file) != expected:
            raise SetupError(f"{folder / file} does not match its published checksum. Delete {folder} and try again.")
    if not on_disk(source, disk_cache):
        disk_cache.put("snapshot", source, value=str(folder).encode())
    return folder


def weights_digest(folder: Path, disk_cache: DiskCache) -> list[tuple[str, str]]:
    """Name and SHA-256 of each file that decides what a model computes."""
    kinds = {".safetensors", ".bin", ".pt", ".json", ".txt", ".model"}
    return [(path.name, disk_cache.file_digest(path)) for path in sorted(folder.iterdir()) if path.suffix in kinds]


def _download(source: str, name: str, pin: Pin, patterns: Sequence[str]) -> Path:
    if source.startswith((".", "/", "~")) or name.count("/") > 1:
        raise SetupError(f"There is no model folder {source}.")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=pin.revision, allow_patterns=list(patterns)))
    except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
        raise SetupError(f"{name} is not a folder and could not be downloaded ({first_line(error)})") from error
