import subprocess
import sys
from pathlib import Path

import pytest

import tools


@pytest.mark.parametrize("tool", ["fit_verifier", "rebuild_norms", "rebuild_thresholds"])
def test_each_tool_is_listed_and_reports_a_missing_data_set_in_one_line(tool, tmp_path):
    assert f"python -m tools.{tool} SVC NFI" in tools.__doc__
    command = [sys.executable, "-m", f"tools.{tool}", tmp_path / "absent"]
    root = Path(tools.__file__).parents[1]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "absent" in result.stderr
