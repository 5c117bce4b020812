import pytest

from sigcap.engine.strength import WEAK_BELOW
from sigcap.ui.widgets.strength_meter import StrengthMeter


@pytest.fixture
def meter(no_leaks):
    widget = StrengthMeter()
    yield widget
    widget.deleteLater()


@pytest.mark.parametrize(
    ("value", "reading"),
    [
        (0, "Weak, 0"),
        (WEAK_BELOW - 0.01, "Weak, 5"),
        (WEAK_BELOW, "Below average, 5"),
        (8, "Below average, 8"),
        (34.4, "Below average, 34"),
        (34.6, "Average, 35"),
        (50, "Average, 50"),
        (100, "Strong, 100"),
    ],
)
def test_a_value_is_said_in_a_word_and_a_number_that_agree(meter, value, reading):
    empty = meter.grab().toImage()
    meter.show_strength(value)
    assert meter.accessibleDescription() == f"{reading} of 100"
    assert meter.grab().toImage() != empty


def test_an_unknown_strength_says_what_it_waits_for(meter):
    meter.show_strength(80)
    meter.show_strength(None)
    assert (meter.word, meter.reading) == (None, "needs five signatures")
