"""Each image and text as the network takes it. Frozen vectors are made once, and kept in the experiment's folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from torchvision.transforms import InterpolationMode, v2
from tqdm import tqdm

from magda import limits
from magda.cache.values import CheckedValues
from magda.errors import InputError
from magda.imaging.gate import Gate
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph
from magda.parallel import in_parallel
from magda.storage import digest, read_file
from magda.timeline.cohorts.cohort import Cohort, Example
from magda.timeline.model.batches import Lookup
from magda.timeline.model.encoders import ImageEncoder, TextEncoder
from magda.timeline.model.events import TimelineEvent
from magda.tools.protocol import Vectors

REFUSED = b""


class Features:
    def __init__(self, folder: Path, gate: Gate, workers: int) -> None:
        self._kept = CheckedValues(folder)
        self._gate, self._workers = gate, workers
        self._vectors: dict[Path | str, Vectors] = {}

    def with_images(self, cohort: Cohort, encoder: ImageEncoder, needs_one: bool) -> Cohort:
        """Embed the films, and leave out those that the service's gate would refuse."""
        paths = sorted({e.content for each in cohort.examples for e in each.timeline if e.modality == "image"})
        if missing := [path for path in paths if not path.is_file()]:
            raise InputError(f"{len(missing)} of {len(paths)} images are missing, such as {missing[0]}.")

        def vector(path: Path) -> bytes:
            key = digest([encoder.digest, str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns])
            if (stored := self._kept.get(key)) is None:
                film = _film(path)
                stored = REFUSED if self._gate.objection(film) else encoder.embed(film).tobytes()
                self._kept.put(key, stored)
            return stored

        made = tqdm(in_parallel(vector, paths, self._workers), "Embedding images", len(paths), delay=1, disable=None)
        self._vectors |= {path: np.frombuffer(v, np.float32) for v, path in zip(made, paths, strict=True) if v}
        examples = [
            Example(each.case, tuple(e for e in each.timeline if e.modality != "image" or e.content in self._vectors))
            for each in cohort.examples
        ]
        kept = [each for each in examples if not needs_one or any(e.modality == "image" for e in each.timeline)]
        left_out = {
            "images that the gate refused": sum(path not in self._vectors for path in paths),
            "studies with no image left": len(examples) - len(kept),
        }
        return replace(cohort, examples=kept, left_out={**cohort.left_out, **left_out})

    def add_texts(self, examples: Sequence[Example], encoder: TextEncoder) -> None:
        texts = {e.content for each in examples for e in each.timeline if e.modality == "text"} - self._vectors.keys()
        keys = {text: digest([encoder.digest, text]) for text in texts}
        stored = {text: value for text, key in keys.items() if (value := self._kept.get(key))}
        new = [text for text in keys if text not in stored]
        for text, vector in tqdm(encoder.embed(new), "Embedding texts", len(new), delay=1, disable=None):
            stored[text] = vector.tobytes()
            self._kept.put(keys[text], stored[text])
        self._vectors |= {text: np.frombuffer(value, np.float32) for text, value in stored.items()}

    def frozen(self, event: TimelineEvent) -> Vectors:
        return self._vectors[event.content]


def for_tuning(encoder: object, augment: bool) -> Lookup:
    def lookup(event: TimelineEvent) -> Any:
        if event.modality == "text":
            return event.content
        assert isinstance(encoder, ImageEncoder)
        film = _film(event.content)
        return encoder.pixels(augmented(film) if augment else film)

    return lookup


def augmented(film: Radiograph) -> Radiograph:
    """As HIST-AID does it."""
    side = min(film.picture.size)
    steps = v2.Compose(
        [
            v2.RandomResizedCrop(side, scale=(0.6, 1.0), interpolation=InterpolationMode.BICUBIC),
            v2.RandomApply([v2.ColorJitter(brightness=(0.4, 0.6), contrast=(0.4, 0.6))], p=0.5),
            v2.RandomHorizontalFlip(p=0.5),
        ]
    )
    return Radiograph(steps(film.picture), (side, side))


def _film(path: Path) -> Radiograph:
    try:
        return read_radiograph(read_file(path, limits.REQUEST_BYTES))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
