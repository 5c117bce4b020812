"""Doubts about points whose source does not give its units, or cannot show a lift.

A take from the pad leaves no such doubt. The references settle them, where there are any.
"""

from collections.abc import Sequence

from sigcap.engine.checks.technical import gaps_in_motion, shows_lifts
from sigcap.engine.degenerate import SMALLEST_RADIUS_MM
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

_SMALL_RADIUS_MM = 1.5
_GREATEST_RADIUS_M = 0.05
_FAR_SMALLER = 0.3
_LONG_GAP_S = 0.1


def check_size(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """A speck, if positions are in millimetres, as they mostly are even where nobody says so."""
    radius = signature.radius
    references = [each for each in references if each.in_mm == signature.in_mm]
    if radius >= _SMALL_RADIUS_MM or any(radius > _FAR_SMALLER * r.radius for r in references):
        return []
    could_be_metres = radius < _GREATEST_RADIUS_M and not references
    is_speck = radius < SMALLEST_RADIUS_MM and not could_be_metres
    unit = "mm" if signature.in_mm else "if its positions are in mm"
    message = f"The take is tiny, with a radius of {radius:.2g} {unit}: sign at the usual size."
    return [Finding("tiny", message, Severity.QUERY if is_speck else Severity.NOTE)]


def check_lone_gap(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """One hole in a steady stream of points. A source that omits its lifts mostly has several."""
    is_usual = any(each.bridged.any() or len(each.strokes) > 1 for each in references)
    if is_usual or shows_lifts(signature):
        return []
    gaps = gaps_in_motion(signature, signature.bridged)
    if len(signature.strokes) > 2 or sum(gaps) < _LONG_GAP_S:
        return []
    message = (
        f"No points came for {sum(gaps) * 1000:.0f} ms:"
        " unless the pen was lifted there, check the tablet's cable and sign again."
    )
    return [Finding("samples_lost", message, Severity.QUERY if references else Severity.NOTE)]
