"""Is this an upright frontal chest radiograph? Tags and pixels must both allow it."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda import limits
from magda.engines import Hardware, NetworkSpec, open_engine
from magda.imaging.modalities import RADIOGRAPHS, UNSPECIFIC
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.storage import DiskCache

if TYPE_CHECKING:
    from torch import nn

WEIGHTS = Path(__file__).with_name("gate.safetensors")
SIDE = 96
FRONTAL_PROBABILITY = 0.74  # accepts 99% of NIH's validation films after the harsh alterations used in training
LEAST_CONTRAST = 16  # grey levels across the middle of the film

LATERAL_VIEWS = {"LL", "RL", "LAT", "LATERAL", "LLAT", "RLAT"}
LATERAL_CODES = {"399067008", "399173006", "399198007"}
# Chest films are often filed under the abdomen, ribs, spine or shoulder, so there the pixels decide.
OTHER_BODY_PARTS = {
    *("ANKLE", "ARM", "BRAIN", "BREAST", "ELBOW", "EXTREMITY", "FEMUR", "FINGER", "FOOT", "FOREARM", "HAND"),
    *("HEAD", "HIP", "HUMERUS", "JAW", "KNEE", "LEG", "LSPINE", "PELVIS", "SKULL", "THIGH", "TOE", "WRIST"),
}


class Kind(Enum):
    """What a picture can be, in the order of the network's outputs. The value says why it is refused."""

    FRONTAL = ""
    LATERAL = "it looks like a lateral view"
    SIDEWAYS = "it looks like a chest film on its side; turn it upright"
    UPSIDE_DOWN = "it looks like a chest film upside down; turn it upright"
    NEGATIVE = "it looks like a negative; export it with the bones white"
    OTHER = "it does not look like a whole frontal chest radiograph"


class Gate:
    def __init__(self, disk_cache: DiskCache) -> None:
        network_spec = NetworkSpec(
            "gate", disk_cache.file_digest(WEIGHTS), _network, lambda seed: gate_input(phantom(seed))
        )
        self._engine = open_engine(network_spec, Hardware("cpu", "float32"), disk_cache)

    def objection(self, film: Radiograph) -> str | None:
        """Why the film must not be read, if there is a reason."""
        return _objection_of_tags(film) or self.objection_of_pixels(film)

    def objection_of_pixels(self, film: Radiograph) -> str | None:
        if min(film.size) < limits.SHORTEST_SIDE:
            return f"it is too small to read, at under {limits.SHORTEST_SIDE} pixels across"
        pixels = gate_input(film)
        if pixels.std() < 2:
            return "it is blank"
        probabilities = np.exp(self._engine.run(pixels)[0])
        if probabilities[0] < FRONTAL_PROBABILITY:
            kind = list(Kind)[1 + int(probabilities[1:].argmax())]
            if kind is Kind.OTHER and film.tag("ShutterShape"):
                return f"{kind.value} within its display shutter"
            return kind.value
        # The network evens out contrast, so it knows a chest too faint for any encoder to find disease in.
        darkest, brightest = np.percentile(pixels[0, SIDE // 4 : -SIDE // 4, SIDE // 4 : -SIDE // 4], [5, 95])
        if brightest - darkest < LEAST_CONTRAST:
            return "the chest has almost no contrast; export it with a window that fits, and without labels"
        return None


def gate_input(film: Radiograph) -> NDArray[np.uint8]:
    box = film.exposed.in_pixels(film.thumbnail.size)
    return np.asarray(film.thumbnail.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))[None]


def _objection_of_tags(film: Radiograph) -> str | None:
    modality, part = film.tag("Modality").upper(), film.tag("BodyPartExamined").upper()
    if modality not in RADIOGRAPHS | UNSPECIFIC and modality.isalnum():
        return f"its DICOM modality is {modality[:16]}, not a radiograph"
    if part in OTHER_BODY_PARTS:
        return f"its DICOM body part is {part}, not the chest"
    if film.tag("PresentationIntentType") == "FOR PROCESSING":
        return "it is raw detector data (FOR PROCESSING); send the image for presentation"
    view_codes = film.tag("ViewCodeSequence")
    if film.tag("ViewPosition").upper() in LATERAL_VIEWS or any(code in view_codes for code in LATERAL_CODES):
        return "its DICOM tags say that it is a lateral view"
    return None


def _network() -> nn.Module:
    from magda.imaging.gate_network import load_gate

    return load_gate(WEIGHTS, len(Kind))
