"""Image encoders behind one protocol, and the CLIP tool."""

from importlib import import_module

from magda.engines import Hardware
from magda.errors import MagdaError, SetupError, first_line
from magda.hub import BIOVIL_T, DINOV2
from magda.storage import DiskCache
from magda.tools.encoder import Encoder

# Kind -> its module, and the source that it has if none is named
KINDS = {
    "biovil-t": ("clip.biovil.encoder", BIOVIL_T),
    "compact": ("compact.encoder", DINOV2),
    "biomedclip": ("clip.open_clip", "microsoft/BiomedCLIP-PubMedBERT_256-vit_base_patch16_224"),
    "open-clip": ("clip.open_clip", ""),
    "medsiglip": ("clip.transformers_clip", "google/medsiglip-448"),
    "transformers": ("clip.transformers_clip", ""),
}


def parse_spec(spec: str) -> tuple[str, str]:
    """`KIND` or `KIND:SOURCE` to the kind and the source."""
    kind, _, source = spec.strip().partition(":")
    kind = kind.lower()
    if kind not in KINDS or not (source or KINDS[kind][1]):
        choices = ", ".join(name if default else f"{name}:SOURCE" for name, (_, default) in KINDS.items())
        raise SetupError(f"There is no encoder '{spec}'. Choose one of: {choices}.")
    return kind, source or KINDS[kind][1]


def load_encoder(spec: str, hardware: Hardware, disk_cache: DiskCache) -> Encoder:
    kind, source = parse_spec(spec)
    try:
        encoder: Encoder = import_module(f"magda.tools.{KINDS[kind][0]}").load(kind, source, hardware, disk_cache)
    except Exception as error:  # Model libraries fail in many ways on files that are not what they expect.
        cause = str(error) if isinstance(error, MagdaError) else first_line(error)
        other = "" if kind == "compact" else ", or choose --encoder compact"
        raise SetupError(
            f"The encoder {spec} cannot be loaded: {cause.rstrip('.')}. Give its files as {kind}:FOLDER{other}."
        ) from error
    return encoder
