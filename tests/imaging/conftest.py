import pytest

from magda.imaging.gate import Gate


@pytest.fixture(scope="session")
def gate(disk_cache):
    return Gate(disk_cache)
