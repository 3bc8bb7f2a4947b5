"""A twin of BioViL-T: hi-ml's own classes, filled with other weights and saved in the hub's layout."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from health_multimodal.image.data.transforms import create_chest_xray_transform_for_inference
from health_multimodal.image.inference_engine import ImageInferenceEngine
from health_multimodal.image.model.model import ImageModel, MultiImageModel
from health_multimodal.text.model import CXRBertConfig, CXRBertModel
from huggingface_hub import snapshot_download
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import BertModel, BertTokenizer

from magda.imaging.phantom import phantom
from magda.tools.clip.biovil.tool import IMAGE_WEIGHTS
from tests.support.films import real_film

TRANSFORM = create_chest_xray_transform_for_inference(resize=512, center_crop_size=448)


def varied_films(count, seed):
    """Crops, mirror images and exposures of the one real film at hand, and every third a generated one."""
    random = np.random.default_rng(seed)
    for number in range(count):
        top, left, bottom, right = random.integers(1, 160, 4)
        crop = real_film()[top:-bottom, left:-right][:, :: random.choice([-1, 1])]
        real = Image.fromarray((255 * (crop / 255) ** random.uniform(0.6, 1.6)).astype(np.uint8))
        yield real if number % 3 else phantom(1000 + 100 * seed + number, 700).picture


def build_twin(folder, films=None, trunk="timm/resnet50.tv_in1k"):
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    image = ImageModel("resnet50_multi_image", joint_feature_size=128).eval()
    weights = Path(snapshot_download(trunk, allow_patterns="model.safetensors")) / "model.safetensors"
    image.encoder.encoder.load_state_dict(load_file(weights))
    norm = image.projector.model[1].train()
    norm.momentum = 1.0
    with torch.no_grad():
        image(torch.stack([TRANSFORM(film) for film in films or varied_films(12, seed=0)]))

    files = ["config.json", "model.safetensors", "vocab.txt", "tokenizer_config.json"]
    bert = Path(snapshot_download("google-bert/bert-base-uncased", allow_patterns=files))
    text = CXRBertModel(CXRBertConfig(projection_size=128))
    text.bert.load_state_dict(BertModel.from_pretrained(bert, add_pooling_layer=False).state_dict())
    text.config.to_json_file(folder / "config.json")
    save_file({name: tensor.clone() for name, tensor in text.state_dict().items()}, folder / "model.safetensors")
    for name in files[2:]:
        shutil.copy(bert / name, folder / name)
    torch.save(image.state_dict(), folder / IMAGE_WEIGHTS)
    return folder


def reference_engine(folder):
    model = ImageModel("resnet50_multi_image", joint_feature_size=128, pretrained_model_path=folder / IMAGE_WEIGHTS)
    return ImageInferenceEngine(model, TRANSFORM)


def reference_pair_model(folder):
    options = {"joint_feature_size": 128, "pretrained_model_path": folder / IMAGE_WEIGHTS}
    return MultiImageModel(img_encoder_type="resnet50_multi_image", **options).eval()


@torch.no_grad()
def reference_text_vectors(folder, prompts):
    """hi-ml's text engine does not run on today's transformers, so its model is called directly."""
    model = CXRBertModel(CXRBertConfig.from_json_file(folder / "config.json")).eval()
    model.load_state_dict(load_file(folder / "model.safetensors"))
    tokenizer = BertTokenizer.from_pretrained(folder)
    tokens = tokenizer([prompt.rstrip("!?.") for prompt in prompts], padding=True, return_tensors="pt")
    return model.get_projected_text_embeddings(tokens.input_ids, tokens.attention_mask).numpy()


def parity_error(magda, folder, paths):
    """RMS error of magda's finding probabilities against hi-ml's, as a share of their spread between images."""
    from magda.engines.spec import relative_error

    with_reference_crop = replace(magda.method("compiled"), as_published=True)
    reports = [magda.diagnose(path, "chexpert", with_reference_crop, override_gate=True) for path in paths]
    findings = [[finding for each in report.diagnoses for finding in each.findings] for report in reports]
    prompts = [prompt for finding in findings[0] for prompt in (finding.positive, finding.negative)]
    engine = reference_engine(folder)
    images = torch.stack([engine.get_projected_global_embedding(path) for path in paths])
    cosines = (images @ torch.from_numpy(reference_text_vectors(folder, prompts)).T).unflatten(1, (-1, 2))
    expected = (cosines / 0.5).softmax(2)[..., 0].numpy()
    return relative_error(np.array([[finding.probability for finding in each] for each in findings]), expected)
