import pytest

from tests.study.collecting import ALL, new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, station="A") as study:
        yield study


@pytest.fixture
def code(study):
    return study.signers.enrol(ALL).code
