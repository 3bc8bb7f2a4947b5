from contextlib import closing

import pytest
from pydantic import SecretStr

from magda.worklist.database import Database
from tests.support.shared_models import loaded_models, shared_models  # noqa: F401


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)])
def setting(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return str(tmp_path / "a 100% private? folder" / "worklist.db")
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def database(setting):
    with closing(Database(SecretStr(setting))) as opened:
        yield opened
