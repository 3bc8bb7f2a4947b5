import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from magda.imaging.reader import read_radiograph
from magda.tools import Prompts
from tests.support.films import real_film, saved
from tests.support.twin import parity_error, reference_engine, reference_text_vectors, varied_films


def test_biovil_t_agrees_with_hi_ml(biovil, twin, tmp_path):
    paths = []
    for number, film in enumerate(varied_films(10, seed=1)):
        paths.append(tmp_path / f"{number}.{'jpg' if number % 4 == 1 else 'png'}")
        (film.resize((2544, 3056)) if number % 4 == 1 else film).save(paths[-1])
    assert parity_error(biovil, twin, paths) <= 0.10


def test_text_vectors_agree_with_hi_ml(biovil, twin):
    prompts = ["There is no Löffler's opacity!", "Effusion.", "A 3 cm mass, or 2 nodules, in the right upper lobe"]
    ours = biovil.tools[0].encode_texts(prompts)
    assert ours / np.linalg.norm(ours, axis=1, keepdims=True) == pytest.approx(
        reference_text_vectors(twin, prompts), abs=1e-4
    )


def test_heat_maps_agree_with_hi_ml(biovil, twin, tmp_path):
    Image.fromarray(real_film()).save(path := tmp_path / "film.png")
    patches, _ = reference_engine(twin).get_projected_patch_embeddings(path)
    expected = gaussian_filter(patches.numpy() @ reference_text_vectors(twin, ["A mass"])[0], 1.5)
    (tool,) = biovil.tools
    ours = tool.heat_map(tool.measure(read_radiograph(path.read_bytes())), Prompts("A mass", "No mass"))
    assert np.corrcoef(ours.ravel(), expected.ravel())[0, 1] > 0.97


def test_the_report_gives_the_cropped_region(biovil):
    image = saved(Image.fromarray(real_film()).resize((800, 1000)))
    region = biovil.diagnose(image, method="xplainer").views[0].region
    assert list(region.model_dump().values()) == pytest.approx([0.0625, 0.15, 0.9375, 0.85])
