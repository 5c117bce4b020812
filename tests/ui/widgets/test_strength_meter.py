import pytest

from sigcap.engine.strength import WEAK_BELOW
from sigcap.ui.widgets.strength_meter import StrengthMeter


@pytest.fixture
def meter(no_leaks):
    widget = StrengthMeter()
    yield widget
    widget.deleteLater()


@pytest.mark.parametrize(
    ("value", "word"),
    [(0, "Weak"), (WEAK_BELOW - 0.01, "Weak"), (WEAK_BELOW, "Fair"), (100, "Strong")],
)
def test_a_value_is_said_in_a_word_and_a_number(meter, value, word):
    empty = meter.grab().toImage()
    meter.show_strength(value)
    assert meter.accessibleDescription() == f"{word}, {value:.0f} of 100"
    assert meter.grab().toImage() != empty


def test_an_unknown_strength_says_what_it_waits_for(meter):
    meter.show_strength(80)
    meter.show_strength(None)
    assert (meter.word, meter.reading) == (None, "needs five signatures")
