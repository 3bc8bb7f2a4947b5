from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from magda.cli import options

if TYPE_CHECKING:
    from magda.settings import Settings

EXTRAS = {
    "demo": "data_store",
    "evaluate": "sklearn",
    "open-clip": "open_clip",
    "postgresql": "psycopg",
    "ray": "ray",
    "train": "lightning",
}


@click.command()
@options.encoder
@options.database
@click.option("--test-alerts", is_flag=True, help="Send a test message to each channel of MAGDA_ALERTS.")
def doctor(test_alerts: bool, **given: Any) -> None:
    """Say which models, devices and servers are usable, and how to mend the others."""
    from magda.settings import load_settings
    from magda.tools.loading import DEFAULT_ENCODERS, split_encoders

    settings = load_settings(**given)
    usable = [_check("Device", partial(_device, settings))]
    specs = split_encoders(settings.encoder) if settings.encoder else DEFAULT_ENCODERS
    loaded = [spec for spec in specs if _check(f"Encoder {spec}", partial(_encoder, settings, spec))]
    usable.append(len(loaded) == len(specs))
    if loaded:
        usable.append(_check("Guidelines", partial(_guidelines, settings)))
    elif "compact" not in specs:
        _check("Encoder compact", partial(_encoder, settings, "compact"))
    usable += [_check("LLM", partial(_llm, settings)), _check("Service", partial(_access, settings))]
    usable.append(_check("Worklist", partial(_worklist, settings)))
    if settings.alerts or test_alerts:
        usable.append(_check("Alerts", partial(_alerts, settings, test_alerts)))
    click.echo(f"ok       Cache: {settings.cache}; plans and model revisions: {settings.state}")
    for extra, module in EXTRAS.items():
        if find_spec(module):
            click.echo(f"ok       Extra {extra}")
        else:
            click.echo(f"absent   Extra {extra}: pip install '.[{extra}]' in magda's folder")
    raise SystemExit(0 if all(usable) else 1)


def _check(name: str, attempt: Callable[[], str]) -> bool:
    from magda.errors import MagdaError

    try:
        click.echo(f"ok       {name}: {attempt()}")
    except MagdaError as error:
        click.echo(f"PROBLEM  {name}: {error}")
        return False
    return True


def _device(settings: Settings) -> str:
    from magda.engines import Hardware

    return "an NVIDIA GPU" if Hardware(settings.device).uses_cuda() else "the CPU"


def _encoder(settings: Settings, spec: str) -> str:
    from magda.imaging.phantom import phantom
    from magda.tools.loading import load_tool
    from magda.tools.protocol import ToolContext

    tool = load_tool(spec, ToolContext.from_settings(settings))
    tool.measure(phantom(0))
    return f"{tool.info.model}; {tool.info.engine}"


def _guidelines(settings: Settings) -> str:
    from magda.service import Magda

    magda = Magda(settings)
    magda.warm_up()
    fitted = [
        f"{' and '.join(encoder.name for encoder in calibration.encoders)} calibrated on {calibration.data}"
        for calibration in magda.calibrations
    ]
    return f"{', '.join(magda.guideline_sets)}; {'; '.join(fitted) or 'not calibrated'}"


def _llm(settings: Settings) -> str:
    from magda.errors import SetupError
    from magda.hub import SMOLLM2
    from magda.llm.server import ServerLLM
    from magda.tools.protocol import ToolContext

    if not settings.llm_url:
        name = settings.llm_model or SMOLLM2
        on_disk = ToolContext.from_settings(settings).hub.on_disk(name)
        return f"{name}, embedded; {'on disk' if on_disk else 'downloaded when first needed'}"
    models = ServerLLM(settings).models()
    if settings.llm_model and settings.llm_model not in models:
        raise SetupError(f"The server has no {settings.llm_model}. Set MAGDA_LLM_MODEL to one of: {', '.join(models)}.")
    return f"{settings.llm_model or models[0]}, on the server"


def _access(settings: Settings) -> str:
    from magda.app.access import check_exposure

    check_exposure(settings)
    return f"{settings.host}:{settings.port}, {len(settings.api_keys)} API keys"


def _worklist(settings: Settings) -> str:
    from magda.worklist.database import Database
    from magda.worklist.listing import page

    if not settings.database:
        return "off, so nothing is stored"
    with closing(Database(settings.database)) as database:
        listed = page(database, limit=1)
    return f"{listed.total} studies, {sum(listed.waiting.values())} of them unacknowledged"


def _alerts(settings: Settings, send_test: bool) -> str:
    from magda.errors import SetupError
    from magda.worklist.alerts import open_channels

    if not (settings.alerts and settings.database):
        raise SetupError("Alerts need both MAGDA_ALERTS and MAGDA_DATABASE.")
    channels = open_channels(settings)
    if not send_test:
        return f"{len(channels)} channels; --test-alerts tries them"
    if failed := [str(number) for number, channel in enumerate(channels, 1) if not channel.send_test()]:
        raise SetupError(f"These channels of MAGDA_ALERTS did not take a test message: {', '.join(failed)}.")
    return f"{len(channels)} channels took a test message"


COMMANDS = [doctor]
