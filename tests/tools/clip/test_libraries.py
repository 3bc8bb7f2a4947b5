import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoProcessor

from magda import Magda
from magda.imaging.reader import read_radiograph
from magda.tools import Prompts, check_tool
from tests.support import library_models
from tests.support.films import real_film, saved

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("family", library_models.FAMILIES)
def test_library_encoders_agree_with_their_libraries(family, tmp_path, twin):
    spec, reference = library_models.FAMILIES[family](tmp_path / "model", twin)
    magda = Magda(encoder=spec, cache=tmp_path / "cache", precision="float32")
    data = saved(real_film()[:, 100:-100])
    diagnosis = magda.diagnose(data, heat_maps=True).diagnoses[0]
    findings = [finding for finding in diagnosis.findings if finding.kind == "sign"]
    for finding in findings:
        expected = reference(read_radiograph(data).picture, [finding.positive, finding.negative]).softmax(0)[0].item()
        assert finding.probability == pytest.approx(expected, abs=2e-4)
        assert np.shape(finding.heat_map) in {(16, 16), (10, 10)}
    check_tool(magda.tools[0], [Prompts(finding.positive, finding.negative) for finding in findings])


SIGLIP = "google/siglip-base-patch16-224"


@pytest.mark.download
def test_the_real_siglip_agrees_with_transformers_own_logits(compact, context):
    magda = Magda(encoder=f"transformers:{SIGLIP},compact", precision="float32")
    report = magda.diagnose(data := saved(real_film()), "nih")
    assert report.provenance.encoder == f"transformers:{SIGLIP},compact"
    folder = context.hub.on_disk(SIGLIP)
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    signs = report["Effusion"].findings[1:]
    texts = [prompt for sign in signs for prompt in (sign.positive, sign.negative)]
    picture = read_radiograph(data).picture.convert("RGB")
    with torch.no_grad():
        logits = model(
            **processor(text=texts, images=picture, padding="max_length", return_tensors="pt")
        ).logits_per_image
    assert [sign.probability for sign in signs] == pytest.approx(logits.view(-1, 2).softmax(1)[:, 0].tolist(), abs=1e-3)
    # It is blind to chest disease, and must change no verdict of the validated tool.
    assert [diagnosis.verdict for diagnosis in report.diagnoses] == [
        d.verdict for d in compact.diagnose(data).diagnoses
    ]
    assert "Seen: " not in report.model_dump_json()
