import os
from pathlib import Path
from unittest.mock import patch

import pytest
from cachetools import LRUCache
from click.testing import CliRunner
from fastapi.testclient import TestClient
from filelock import FileLock
from hypothesis import HealthCheck, settings

from magda import Magda
from magda.app import create_app
from magda.cli import main
from magda.engines import openvino
from magda.errors import SetupError
from magda.hub import BIOVIL_T, Hub
from magda.settings import load_settings
from magda.tools import ToolContext
from tests.support.scripted import ScriptedClip, ScriptedLLM

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


DOWNLOADING_FIXTURES = {"compact", "twin", "cli"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if DOWNLOADING_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.download)


@pytest.fixture(scope="session", autouse=True)
def cache_folder(request, tmp_path_factory):
    """Engines take long to build, so they are kept between test runs, and apart from the user's own."""
    for name in [name for name in os.environ if name.startswith("MAGDA_") and not name.startswith("MAGDA_TEST")]:
        del os.environ[name]
    folder = request.config.cache.mkdir("magda")
    (folder / "engines").mkdir(exist_ok=True)
    os.environ["MAGDA_CACHE"] = str(folder)
    os.environ["MAGDA_STATE"] = str(tmp_path_factory.mktemp("state"))
    return folder


@pytest.fixture(scope="session", autouse=True)
def shared_engines():
    """Hundreds of tests start a service, and most of that time goes into compiling the same engines again."""
    engine, opened = openvino.OpenVinoEngine, LRUCache(6)

    def shared(model, recipe):
        if not isinstance(model, Path):
            return engine(model, recipe)
        key = model.resolve(), model.stat().st_mtime_ns, recipe
        if key not in opened:
            opened[key] = engine(model, recipe)
        return opened[key]

    with patch.object(openvino, "OpenVinoEngine", shared):
        yield


@pytest.fixture(scope="session")
def context(cache_folder):
    return ToolContext.from_settings(load_settings())


@pytest.fixture
def fresh_cache(tmp_path, cache_folder, monkeypatch):
    """A cache and a state folder that remember no plan and no answer."""
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "engines").symlink_to(cache_folder / "engines")
    monkeypatch.setenv("MAGDA_STATE", str(tmp_path / "state"))
    return tmp_path / "cache"


@pytest.fixture
def scripted(fresh_cache):
    def make(probabilities=None, default=0.1, **given):
        if "llm_url" not in given:
            given.setdefault("llm", ScriptedLLM())
        given.setdefault("tools", [ScriptedClip(probabilities, default)])
        return Magda(cache=fresh_cache, **given)

    return make


@pytest.fixture(scope="session")
def compact(cache_folder):
    return Magda(encoder="compact", guidelines="nih", llm=ScriptedLLM())


@pytest.fixture(scope="session")
def twin(request):
    from tests.support.twin import IMAGE_WEIGHTS, build_twin

    folder = request.config.cache.mkdir("twin")
    with FileLock(folder.with_suffix(".lock")):  # Another worker may be building it.
        return folder if (folder / IMAGE_WEIGHTS).exists() else build_twin(folder)


@pytest.fixture(scope="session")
def biovil(twin):
    return Magda(encoder=f"biovil-t:{twin}", llm=ScriptedLLM())


def _on_the_hub(monkeypatch, fetch_biovil_t):
    fetch = Hub.fetch
    monkeypatch.setattr(
        Hub,
        "fetch",
        lambda hub, name, *more, **options: (
            fetch_biovil_t() if name == BIOVIL_T else fetch(hub, name, *more, **options)
        ),
    )


@pytest.fixture
def twin_on_the_hub(twin, monkeypatch):
    _on_the_hub(monkeypatch, lambda: twin)


@pytest.fixture
def no_biovil_t(monkeypatch):
    def refuse():
        raise SetupError("The hub refuses it.")

    _on_the_hub(monkeypatch, refuse)


@pytest.fixture(scope="session")
def postgresql():
    from tests.support.postgresql import running_postgresql

    with running_postgresql() as server:
        yield server


@pytest.fixture
def serve():
    return lambda magda: TestClient(create_app(magda), base_url="http://localhost")


@pytest.fixture
def cli():
    return lambda *arguments, **env: CliRunner().invoke(
        main, list(map(str, arguments)), env=env, catch_exceptions=False
    )
