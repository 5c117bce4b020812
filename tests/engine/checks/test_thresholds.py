import pytest

from sigcap.engine.checks.thresholds import THRESHOLDS_FILE, Thresholds, builtin_thresholds


def test_the_shipped_file_is_written_back_unchanged():
    assert builtin_thresholds().to_json() == THRESHOLDS_FILE.read_text("utf-8")


def test_a_threshold_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="unlike_outline"):
        Thresholds.from_json('{"origin": "", "scores": [], "unlike_outline": "far"}')
