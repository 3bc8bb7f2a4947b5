"""Small random models saved by the real libraries. Each comes with that library's own logits for a picture."""

import json
import shutil

import torch
from safetensors.torch import save_file

SIDE, PATCH = 128, 8
TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}


def _open_clip(folder, vision, text=None):
    import open_clip

    torch.manual_seed(0)
    folder.mkdir(exist_ok=True)
    config = {"embed_dim": 16, "vision_cfg": vision, "text_cfg": text or {"width": 32, "heads": 2, "layers": 1}}
    (folder / "open_clip_config.json").write_text(
        json.dumps({"model_cfg": config, "preprocess_cfg": {"size": vision["image_size"]}})
    )
    if text:
        torch.save(open_clip.CustomTextCLIP(**config).state_dict(), folder / "open_clip_pytorch_model.bin")
    else:
        save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    tokenizer = open_clip.get_tokenizer(f"local-dir:{folder}")
    model, transform = open_clip.create_model_from_pretrained(f"local-dir:{folder}")

    def logits(picture, texts):
        return model.eval().get_logits(transform(picture)[None], tokenizer(texts))[0][0]

    return f"open-clip:{folder}", logits


def open_clip_native(folder, _):
    return _open_clip(folder, {"image_size": SIDE, "patch_size": PATCH, "width": 64, "layers": 1})


def open_clip_timm(folder, vocabulary):
    """Built and saved as BiomedCLIP is: a timm image tower, and a BERT with its own tokenizer."""
    import transformers

    bert = folder.with_name(f"{folder.name}-bert")
    transformers.BertModel(transformers.BertConfig(**TOWER)).save_pretrained(bert)
    transformers.BertTokenizer.from_pretrained(vocabulary).save_pretrained(folder)
    vision = {"image_size": 160, "timm_model_name": "test_vit", "timm_pool": "", "timm_proj": "linear"}
    text = {
        "hf_model_name": str(bert),
        "hf_tokenizer_name": str(folder),
        "hf_proj_type": "mlp",
        "hf_pooler_type": "cls_last_hidden_state_pooler",
        "context_length": 64,
    }
    return _open_clip(folder, vision, text)


def _transformers(folder, vocabulary, family, processor):
    import transformers

    torch.manual_seed(0)
    text = TOWER | {
        "vocab_size": 30522,
        "max_position_embeddings": 64,
        "eos_token_id": 102,
        "bos_token_id": 101,
        "pad_token_id": 0,
    }
    config = getattr(transformers, f"{family}Config")(
        text_config=text, vision_config=TOWER | {"image_size": SIDE, "patch_size": PATCH}
    )
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.logit_scale.data.fill_(2.5)
    folder.mkdir()
    shutil.copy(vocabulary / "vocab.txt", folder)
    tokenizer = transformers.BertTokenizer.from_pretrained(folder, model_input_names=["input_ids"])
    processor = getattr(transformers, f"{family}ImageProcessor")(**processor)
    for part in (model, tokenizer, processor):
        part.save_pretrained(folder)

    def logits(picture, texts):
        tokens = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt")
        return model(**tokens, **processor(picture.convert("RGB"), return_tensors="pt")).logits_per_image[0]

    return f"transformers:{folder}", logits


def clip(folder, vocabulary):
    return _transformers(folder, vocabulary, "CLIP", {"size": {"shortest_edge": SIDE}, "crop_size": SIDE})


def siglip(folder, vocabulary):
    return _transformers(folder, vocabulary, "Siglip", {"size": {"height": SIDE, "width": SIDE}})


FAMILIES = {family.__name__: family for family in (open_clip_native, open_clip_timm, clip, siglip)}


def backbones(folder, vocabulary):
    """A DINOv2 and a BERT, as encoders of `magda train`."""
    import transformers

    torch.manual_seed(0)
    transformers.Dinov2Model(transformers.Dinov2Config(**TOWER, image_size=56)).save_pretrained(folder / "image")
    transformers.BitImageProcessor(crop_size={"height": 56, "width": 56}).save_pretrained(folder / "image")
    transformers.BertModel(transformers.BertConfig(**TOWER)).save_pretrained(folder / "text")
    shutil.copy(vocabulary / "vocab.txt", folder / "text")
    return f"backbone:{folder / 'image'}", f"backbone:{folder / 'text'}"
