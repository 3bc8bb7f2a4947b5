import os

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings

from magda import Magda
from magda.app import create_app
from magda.cli import main
from magda.storage import DiskCache
from tests.support.scripted import ScriptedEncoder, ScriptedLLM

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
def cache_folder(request):
    """Engines take long to build, so they are kept between test runs, and apart from the user's own."""
    for name in [name for name in os.environ if name.startswith("MAGDA_") and not name.startswith("MAGDA_TEST")]:
        del os.environ[name]
    folder = request.config.cache.mkdir("magda")
    (folder / "engines").mkdir(exist_ok=True)
    os.environ["MAGDA_CACHE"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def disk_cache(cache_folder):
    return DiskCache(cache_folder)


@pytest.fixture
def fresh_cache(tmp_path, cache_folder):
    """A cache that remembers no plan and no answer."""
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "engines").symlink_to(cache_folder / "engines")
    return tmp_path / "cache"


@pytest.fixture
def scripted(fresh_cache):
    def make(probabilities=None, default=0.1, **given):
        if "llm_url" not in given:
            given.setdefault("llm", ScriptedLLM())
        return Magda(vision=ScriptedEncoder(probabilities, default), cache=fresh_cache, **given)

    return make


@pytest.fixture(scope="session")
def compact(cache_folder):
    return Magda(encoder="compact", guidelines="nih", llm=ScriptedLLM())


@pytest.fixture(scope="session")
def twin(request):
    from tests.support.twin import IMAGE_WEIGHTS, build_twin

    folder = request.config.cache.mkdir("twin")
    return folder if (folder / IMAGE_WEIGHTS).exists() else build_twin(folder)


@pytest.fixture(scope="session")
def biovil(twin):
    return Magda(encoder=f"biovil-t:{twin}", llm=ScriptedLLM())


@pytest.fixture
def serve():
    return lambda magda: TestClient(create_app(magda), base_url="http://localhost")


@pytest.fixture
def cli():
    return lambda *arguments, **env: CliRunner().invoke(
        main, list(map(str, arguments)), env=env, catch_exceptions=False
    )
