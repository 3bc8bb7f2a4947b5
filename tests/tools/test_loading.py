import pytest

from magda import Magda
from magda.errors import SetupError


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("clip", "Choose one of"),
        ("open-clip", "open-clip:SOURCE"),
        ("biovil-t:/no/such/folder", "no model folder.*--encoder compact"),
    ],
)
def test_an_encoder_that_cannot_be_loaded_says_why(spec, cause):
    with pytest.raises(SetupError, match=cause):
        Magda(encoder=spec)
