import os
import subprocess
import sys

from tests.systems import only_on

MEASURE = """
from sigcap.engine.kernels.jit import has_compiled
from sigcap.engine.profile import profile_writer
from sigcap.synthetic import SyntheticSigner

for signer in map(SyntheticSigner, range(6)):
    print(profile_writer(signer.sign(10), SyntheticSigner(50).forge(signer, 0.6, 10)).as_json(""))
print(has_compiled())
"""


def test_the_first_run_gives_the_same_digits_as_later_ones(tmp_path):
    environ = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    compiled, loaded = (
        subprocess.check_output([sys.executable, "-c", MEASURE], env=environ).splitlines()
        for _ in range(2)
    )
    assert any(tmp_path.rglob("*.nbc"))
    assert (compiled.pop(), loaded.pop()) == (b"True", b"False")
    assert compiled == loaded


@only_on("linux", "XDG_CACHE_HOME")
def test_kernels_are_kept_in_the_users_cache_and_other_code_is_left_alone(tmp_path):
    code = (
        "import numba; from sigcap.engine.kernels import dtw, jit;"
        "print(jit.kernel(jit.kernel).stats.cache_path, repr(numba.config.CACHE_DIR))"
    )
    environ = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    said = subprocess.check_output([sys.executable, "-c", code], env=environ, text=True)
    assert said.startswith(str(tmp_path / "sigcap"))
    assert said.endswith(" ''\n")
