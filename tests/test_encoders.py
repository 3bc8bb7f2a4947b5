from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.ndimage import gaussian_filter
from torch import nn

from magda import Magda, hub
from magda.engines import Hardware, NetworkSpec, open_engine
from magda.engines.batching import BatchingEngine, build_batching_engine
from magda.errors import SetupError
from magda.imaging.reader import read_radiograph
from magda.storage import DiskCache
from magda.tools.encoder import Probe
from tests.support import library_models
from tests.support.films import RG1, chest, real_film, saved
from tests.support.twin import parity_error, reference_engine, reference_text_vectors, varied_films


def test_biovil_t_agrees_with_hi_ml(biovil, twin, tmp_path):
    paths = []
    for number, film in enumerate(varied_films(10, seed=1)):
        paths.append(tmp_path / f"{number}.{'jpg' if number % 4 == 1 else 'png'}")
        (film.resize((2544, 3056)) if number % 4 == 1 else film).save(paths[-1])
    assert parity_error(biovil, twin, paths) <= 0.10


def test_text_vectors_agree_with_hi_ml(biovil, twin):
    prompts = ["There is no Löffler's opacity!", "Effusion.", "A 3 cm mass, or 2 nodules, in the right upper lobe"]
    ours = biovil.encoder._encode_texts(prompts)
    assert ours / np.linalg.norm(ours, axis=1, keepdims=True) == pytest.approx(
        reference_text_vectors(twin, prompts), abs=1e-4
    )


def test_heat_maps_agree_with_hi_ml(biovil, twin, tmp_path):
    Image.fromarray(real_film()).save(path := tmp_path / "film.png")
    patches, _ = reference_engine(twin).get_projected_patch_embeddings(path)
    expected = gaussian_filter(patches.numpy() @ reference_text_vectors(twin, ["A mass"])[0], 1.5)
    (axis,) = biovil.tool.prepare([Probe("A mass", "No mass")])
    ours = biovil.tool.heat_map(biovil.look(path).views[0][1], axis)
    assert np.corrcoef(ours.ravel(), expected.ravel())[0, 1] > 0.97


def test_the_report_gives_the_cropped_region(biovil):
    region = biovil.diagnose(saved(Image.fromarray(real_film()).resize((800, 1000)))).views[0].region
    assert list(region.model_dump().values()) == pytest.approx([0.0625, 0.15, 0.9375, 0.85])


def test_a_finding_takes_its_highest_probability_over_the_views(compact):
    def probabilities(*images):
        return np.array([each.findings[0].probability for each in compact.diagnose(images).diagnoses])

    assert probabilities(RG1, chest()) == pytest.approx(np.maximum(probabilities(RG1), probabilities(chest())))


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


def test_compact_answers_only_what_it_was_trained_to_see(compact):
    diagnoses = {each.name: each for each in compact.diagnose(RG1, "chexpert").diagnoses}
    assert [name for name, each in diagnoses.items() if each.verdict == "undetermined"] == [
        "Fracture",
        "Support Devices",
    ]
    assert diagnoses["Fracture"].score is None
    emphysema = next(
        each for each in compact.diagnose(RG1, "nih-lt").diagnoses if each.name == "Subcutaneous Emphysema"
    )
    assert {finding.state for finding in emphysema.findings} == {"unassessed"}


def test_compact_sees_the_masses_in_the_real_film(compact):
    report = compact.diagnose(RG1)
    assert "Mass" in [each.name for each in report.diagnoses if each.verdict == "present"]
    assert report.calibrated
    assert report.provenance.supervised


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


def test_a_download_that_fails_its_checksum_is_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(tmp_path))
    with pytest.raises(SetupError, match="checksum"):
        hub.fetch(hub.DINOV2, ["model.safetensors"], DiskCache(tmp_path / "cache"))


class Offset(nn.Module):
    """Loses its input under a large offset in any low precision."""

    def __init__(self, offset):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = nn.Conv2d(1, 32, 3), nn.Conv2d(32, 32, 3)
        self.first.bias.data += offset
        self.second.weight.data -= self.second.weight.data.mean((2, 3), keepdim=True)

    def forward(self, pixels):
        return (self.second(self.first(pixels).relu()).flatten(1),)


def network_spec(offset):
    return NetworkSpec(
        "offset",
        str(offset),
        lambda: Offset(offset).eval(),
        lambda seed: np.random.default_rng(seed).random((1, 32, 32), np.float32),
    )


def test_an_engine_falls_back_on_float32_where_low_precision_is_unsafe(tmp_path):
    assert open_engine(network_spec(3000), Hardware("cpu"), DiskCache(tmp_path)).description.endswith("f32")
    assert build_batching_engine(network_spec(3000), "cpu", "auto").description.endswith("f32")
    assert build_batching_engine(network_spec(0), "cpu", "auto").description.endswith("f16")


def test_eight_bits_are_kept_only_where_they_are_safe(tmp_path):
    safe, unsafe = (replace(network_spec(offset), eight_bit=("second",)) for offset in (0, 3000))
    engine, pixels = open_engine(safe, Hardware("cpu"), DiskCache(tmp_path)), safe.sample(99)
    expected = Offset(0)(torch.from_numpy(pixels[None]))[0][0].detach().numpy()
    assert engine.run(pixels)[0] == pytest.approx(expected, abs=0.03)
    assert open_engine(unsafe, Hardware("cpu"), DiskCache(tmp_path)).description == "OpenVINO f32"
    assert open_engine(safe, Hardware("cpu", "float32"), DiskCache(tmp_path)).description == "OpenVINO f32"


def test_a_built_engine_is_read_from_the_cache(tmp_path):
    first = open_engine(network_spec(0), Hardware("cpu"), DiskCache(tmp_path))
    again = open_engine(NetworkSpec("offset", "0", None, None), Hardware("cpu"), DiskCache(tmp_path))
    pixels = network_spec(0).sample(99)
    assert again.run(pixels)[0] == pytest.approx(first.run(pixels)[0])


def test_concurrent_requests_are_batched_and_each_gets_its_own_answer():
    sizes = []

    def network(batch):
        sizes.append(len(batch))
        while len(sizes) == 1 and engine._waiting.qsize() + sizes[0] < 8:
            pass
        return (batch * 2,)

    engine = BatchingEngine(network, "cpu", half=False)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda number: engine.run(np.float32([number]))[0][0], range(8)))
    assert results == [2 * number for number in range(8)]
    assert len(sizes) <= 2
