import random
import shutil

import diskcache
import pytest

from magda.storage import DiskCache, digest
from tests.support.disks import DAMAGES, files_limited_to
from tests.support.films import chest
from tests.test_released_formats import RELEASED, stored

VALUES = {number: random.Random(number).randbytes(size) for number, size in enumerate([0, 64, 512, 4000, 50_000] * 4)}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    cache = DiskCache(folder)
    for key, value in VALUES.items():
        cache.put(key, value=value)
    with diskcache.Cache(folder / "values") as raw:
        raw._sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return folder


def assert_nothing_is_misread(folder):
    cache = DiskCache(folder)
    for key, value in VALUES.items():
        assert cache.get(key) in (value, None)
    for key, value in VALUES.items():
        cache.put(key, value=value)
        assert cache.get(key) in (value, None)
    cache.put("new", value=b"kept")
    assert cache.get("new") == b"kept"


@pytest.mark.parametrize("files", ["cache.db", "*.val"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_of_the_cache_gives_no_wrong_value(filled, tmp_path, files, damage):
    folder = shutil.copytree(filled, tmp_path / "cache")
    for path in list(folder.rglob(files)):
        DAMAGES[damage](path)
    assert_nothing_is_misread(folder)


@pytest.mark.parametrize("seed", range(20))
def test_noise_anywhere_in_the_database_gives_no_wrong_value(filled, tmp_path, seed):
    database = shutil.copytree(filled, tmp_path / "cache") / "values" / "cache.db"
    chance, data = random.Random(seed), bytearray(database.read_bytes())
    start = chance.randrange(len(data) - 2000)
    data[start : start + 2000] = chance.randbytes(2000)
    database.write_bytes(data)
    assert_nothing_is_misread(tmp_path / "cache")


def test_a_full_disk_loses_only_the_value(tmp_path):
    cache = DiskCache(tmp_path)
    with files_limited_to(100_000):
        cache.put("large", value=bytes(200_000))
    assert cache.get("large") is None


def test_a_damaged_plan_in_the_cache_is_compiled_again(scripted, fresh_cache):
    with diskcache.Cache(fresh_cache / "values") as cache:
        for key, plan in stored("cached-plan.json").items():
            cache[key] = plan.encode()[:100]
    assert scripted().diagnose(chest(), RELEASED / "dust.yaml").provenance.plan_llm == "scripted"


def test_a_value_from_before_checksums_is_not_trusted(tmp_path):
    with diskcache.Cache(tmp_path / "values") as cache:
        cache[digest(["text", "a prompt"])] = b"perhaps damaged"
    assert DiskCache(tmp_path).get("text", "a prompt") is None
