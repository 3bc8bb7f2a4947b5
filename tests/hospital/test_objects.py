import numpy as np
import pytest

from magda.hospital.objects import content_digest
from tests.support.documents import concept, tagged
from tests.support.films import dicom


def digest_of(level=0, **tags):
    usual = {"StudyInstanceUID": "1.2", "PatientName": "Doe^Jane", "WindowCenter": "40", "WindowWidth": "80"}
    digest = content_digest(dicom(np.full((4, 4), level, np.uint8), **usual | tags))
    assert digest
    return digest


@pytest.mark.parametrize(
    "tags",
    [
        {"InstanceAvailability": "ONLINE", "RetrieveAETitle": "PACS", "StudyDescription": "Chest"},
        {"OriginalAttributesSequence": [tagged(ModifiedAttributesSequence=[tagged(PatientID="B")])]},
        {"PatientName": "Doe^Jane^^", "WindowCenter": "40.0", "AccessionNumber": ""},
    ],
)
def test_what_a_pacs_adds_or_respells_leaves_the_film_the_same(tags):
    assert digest_of(**tags) == digest_of()


@pytest.mark.parametrize(
    "change",
    [
        {"level": 1},
        {"PatientID": "B"},
        {"StudyInstanceUID": "1.3"},
        {"StudyDate": "20250314"},
        {"WindowCenter": "41"},
        {"PatientOrientation": ["R", "F"]},
        {"ShutterShape": "CIRCULAR"},
        {"ViewCodeSequence": concept("399067008", "SCT", "lateral")},
        {"VOILUTSequence": [tagged(LUTDescriptor=[2, 0, 16], LUTData=b"\0\0\1\0")]},
    ],
)
def test_other_pixels_identity_or_display_make_another_film(change):
    assert digest_of(**change) != digest_of()
