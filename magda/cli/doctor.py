from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

from magda.cli import options

EXTRAS = {"demo": "data_store", "evaluate": "sklearn", "open-clip": "open_clip", "ray": "ray", "train": "lightning"}


@click.command()
@options.encoder
def doctor(**given: Any) -> None:
    """Say which models, devices and servers are usable, and how to mend the others."""
    from magda import hub
    from magda.app.access import check_exposure
    from magda.engines import Hardware
    from magda.errors import MagdaError
    from magda.imaging.phantom import phantom
    from magda.llm.server import ServerLLM
    from magda.pipeline import Magda
    from magda.settings import load_settings
    from magda.storage import DiskCache

    settings = load_settings(**given)
    disk_cache = DiskCache(settings.cache)

    def device() -> str:
        return "an NVIDIA GPU" if Hardware(settings.device).uses_cuda() else "the CPU"

    def encoder(**other: Any) -> str:
        magda = Magda(settings.model_copy(update=other))
        magda.warm_up()
        facts = magda.encoder.facts
        magda.encoder.embed(phantom(0))
        thresholds = f"calibrated on {magda.calibration.data}" if magda.calibration else "not calibrated"
        return f"{facts.engine}; {thresholds}; guidelines {', '.join(magda.catalogue.names)}"

    def llm() -> str:
        if not settings.llm_url:
            name = settings.llm_model or hub.SMOLLM2
            return f"{name}, embedded; {'on disk' if hub.on_disk(name, disk_cache) else 'downloaded when first needed'}"
        models = ServerLLM(settings).models()
        if settings.llm_model and settings.llm_model not in models:
            raise MagdaError(
                f"The server has no {settings.llm_model}. Set MAGDA_LLM_MODEL to one of: {', '.join(models)}."
            )
        return f"{settings.llm_model or models[0]}, on the server"

    def access() -> str:
        check_exposure(settings)
        return f"{settings.host}:{settings.port}, {len(settings.api_keys)} API keys"

    def check(name: str, attempt: Callable[[], str]) -> bool:
        try:
            click.echo(f"ok       {name}: {attempt()}")
        except MagdaError as error:
            click.echo(f"PROBLEM  {name}: {error}")
            return False
        return True

    checks = {"Device": device, f"Encoder {settings.encoder}": encoder, "LLM": llm, "Service": access}
    usable = [check(name, attempt) for name, attempt in checks.items()]
    if settings.encoder != "compact":
        check("Encoder compact", lambda: encoder(encoder="compact", calibration=None))
    click.echo(f"ok       Cache: {settings.cache}")
    for extra, module in EXTRAS.items():
        state = "ok       " if find_spec(module) else "absent   "
        click.echo(
            f"{state}Extra {extra}" + ("" if find_spec(module) else f": pip install '.[{extra}]' in magda's folder")
        )
    raise SystemExit(0 if all(usable) else 1)


COMMANDS = [doctor]
