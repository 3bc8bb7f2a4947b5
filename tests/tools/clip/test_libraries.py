import numpy as np
import pytest

from magda import Magda
from magda.imaging.reader import read_radiograph
from tests.support import library_models
from tests.support.films import real_film, saved


@pytest.mark.parametrize("family", library_models.FAMILIES)
def test_library_encoders_agree_with_their_libraries(family, tmp_path, twin):
    spec, reference = library_models.FAMILIES[family](tmp_path / "model", twin)
    magda = Magda(encoder=spec, cache=tmp_path / "cache", precision="float32")
    data = saved(real_film()[:, 100:-100])
    findings = magda.diagnose(data, heat_maps=True).diagnoses[0].findings
    for finding in findings:
        expected = reference(read_radiograph(data).picture, [finding.positive, finding.negative]).softmax(0)[0].item()
        assert finding.probability == pytest.approx(expected, abs=2e-4)
        assert np.shape(finding.heat_map) in {(16, 16), (10, 10)}
