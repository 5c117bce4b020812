import os
import subprocess
import sys

MEASURE = """
from sigcap.engine.profile import profile_writer
from sigcap.synthetic import SyntheticSigner

for signer in map(SyntheticSigner, range(6)):
    print(profile_writer(signer.sign(10), SyntheticSigner(50).forge(signer, 0.6, 10)).as_json(""))
"""


def test_the_first_run_gives_the_same_digits_as_later_ones(tmp_path):
    environ = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    compiled, loaded = (
        subprocess.check_output([sys.executable, "-c", MEASURE], env=environ) for _ in range(2)
    )
    assert any(tmp_path.rglob("*.nbc"))
    assert compiled == loaded
