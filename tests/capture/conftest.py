import pytest

from tests.capture.bench import Bench


@pytest.fixture
def bench():
    return Bench()
