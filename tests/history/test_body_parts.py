import pytest

from magda.history.body_parts import is_other_body_part


@pytest.mark.parametrize(
    "name",
    [
        *("PET/CT skull base to mid-thigh", "PET CT SKULL BASE TO THIGH", "CTPA + CT head", "CT C/A/Pelvis"),
        *("CT CH/AB/PELVIS", "XR Torax y pelvis", "CT TX ABD PELVIS", "CT PE head", "XR PA and LAT, head of bed 30"),
        *("RX Tórax e pelve", "XR sternum + knee", "Bone scan head to toe, total body", "CXR", ""),
    ],
)
def test_what_may_cover_the_chest_is_kept(name):
    assert not is_other_body_part(name)


@pytest.mark.parametrize(
    "name",
    [
        *("XR Knee 2 Views", "XR_KNEE_LEFT", "MR knee arthrogram", "XR Hand PA and Lateral", "XR pelvis and left hip"),
        *("CT Head W/O contrast", "MRI brain with and without IV contrast", "Mammogram, bilateral", "XR PELVIS 1-2V"),
    ],
)
def test_what_names_only_distant_parts_is_not(name):
    assert is_other_body_part(name)
