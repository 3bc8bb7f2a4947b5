"""What the PACS gets for a study that was not read, so that a lack of results is never taken for a normal one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from highdicom import sc
from PIL import Image
from pydicom import uid

from magda.hospital.capture import SIDE, captioned
from magda.hospital.source import as_file, new_series, source_of, with_known_class
from magda.imaging.reader import unread
from magda.reporting.report import DISCLAIMER

DESCRIPTION = "NOT READ: no result for these images"


def not_read_capture(image: bytes, keys: Sequence[str], reason: str) -> bytes:
    """`image` is one of the study's, and is not decoded. The same images and reason give the same UIDs."""
    source = with_known_class(source_of(unread(image)))
    lines = ["magda: NOT READ. This is no normal result.", reason, DISCLAIMER]
    uids: dict[str, Any] = {
        name: uid.generate_uid(entropy_srcs=[name, source.StudyInstanceUID, *sorted(keys), reason])
        for name in ("series_instance_uid", "sop_instance_uid")
    }
    capture = sc.SCImage.from_ref_dataset(
        source,
        np.asarray(captioned(Image.new("RGB", (SIDE * 3 // 4, 1)), lines)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("L", "F"),
        **new_series(903, DESCRIPTION) | uids,
    )
    capture.BodyPartExamined, capture.PatientOrientation = "CHEST", []
    capture.ImageComments = f"Not read. {reason}"
    return as_file(capture, source)
