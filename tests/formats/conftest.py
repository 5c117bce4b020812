import pytest

import sigcap
from tests.formats.files import save


@pytest.fixture
def read(tmp_path):
    """Read content as if it were a file of that name."""

    def read(name, content, format=None, **stated):
        return sigcap.read(save(tmp_path, name, content), format, **stated)

    return read
