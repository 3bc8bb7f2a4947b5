import numpy as np
import pytest
import torch

from magda.engines.spec import relative_error
from magda.imaging.reader import read_radiograph
from tests.support.films import RG1, chest, saved
from tests.support.twin import TRANSFORM, reference_pair_model, varied_films


def test_a_prior_image_is_compared_for_each_disease(compact):
    def mass(image, prior):
        return next(
            each.comparison for each in compact.diagnose(image, prior_image=prior).diagnoses if each.name == "Mass"
        )

    clear = next(image for image in map(chest, range(20)) if mass(image, image).change == "neither")
    assert [mass(*pair).change for pair in ((RG1, clear), (RG1, RG1), (clear, RG1))] == [
        "new",
        "persisting",
        "no_longer_detected",
    ]


@pytest.mark.slow
def test_the_temporal_path_agrees_with_hi_ml(biovil, twin):
    films = [read_radiograph(saved(film)) for film in varied_films(6, seed=2)]
    pairs = list(zip(films, [*films[1:], films[0]], strict=True))
    model = reference_pair_model(twin)
    with torch.no_grad():
        expected = [
            model(*(TRANSFORM(film.picture)[None] for film in pair)).projected_global_embedding[0] for pair in pairs
        ]
    expected = torch.nn.functional.normalize(torch.stack(expected)).detach().numpy()
    assert relative_error(np.stack([biovil.tools[0].measure_pair(*pair).vector for pair in pairs]), expected) <= 0.1
