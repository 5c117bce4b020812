import pytest

import sigcap
from tests.formats.files import save


@pytest.fixture
def read(tmp_path):
    """Read content as if it were a file of that name."""
    return lambda name, content, format=None: sigcap.read(save(tmp_path, name, content), format)
