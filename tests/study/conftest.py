from contextlib import closing

import pytest

from sigcap.study.storage.connection import connect
from tests.study.collecting import ALL, new_study


@pytest.fixture(autouse=True)
def cheap_keys():
    """Each connection spends 0.1 s on deriving its key, and these tests make hundreds.

    This holds in this process alone. The tests in other folders pay the whole cost.
    """
    with closing(connect(None, None)) as connection:
        (rounds,) = connection.execute("PRAGMA cipher_default_kdf_iter").fetchone()
        connection.execute("PRAGMA cipher_default_kdf_iter = 100")
        yield
        connection.execute(f"PRAGMA cipher_default_kdf_iter = {rounds}")


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, station="A") as study:
        yield study


@pytest.fixture
def code(study):
    return study.signers.enrol(ALL).code
