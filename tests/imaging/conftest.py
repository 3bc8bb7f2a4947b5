import pytest

from magda.imaging.gate import Gate


@pytest.fixture(scope="session")
def gate(context):
    return Gate(context.disk_cache)
