"""A signer's animal with its meaning, and their PE, RE and strength on gauges."""

from PySide6.QtWidgets import QWidget

from sigcap.engine.menagerie import Animal, Boundaries, Level, animals_of
from sigcap.engine.profile import CaveatKind, Profile
from sigcap.phrases import and_joined, joined, phrase, plural
from sigcap.ui.widgets.basics import column, label
from sigcap.ui.widgets.scale_bar import ScaleBar
from sigcap.ui.widgets.strength_meter import StrengthMeter

# A Sheep's PE is low or medium, so the words for it must be true of the zone that its marker is in.
_MEDIUM_PE = phrase("fairly easy")
_FROM_THE_FIFTH = phrase("It appears with the fifth signature.")


class ProfilePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.animal = label(role="title", wrap=True)
        self.meaning = label(role="muted", wrap=True)
        self.personal = ScaleBar(phrase("Personal Entropy (PE)"))
        self.relative = ScaleBar(phrase("Relative Entropy (RE)"))
        self.strength = StrengthMeter()
        self.basis = label(role="caption", wrap=True)
        heading = column(self.animal, self.meaning, spacing=1)
        gauges = self.personal, self.relative, self.strength
        self.setLayout(column(heading, *gauges, self.basis, spacing=4))
        self.show_profile(None)

    def show_profile(self, profile: Profile | None, waiting: str = _FROM_THE_FIFTH) -> None:
        """Show a profile. `waiting` is shown in place of the meaning while there is no animal."""
        animal = profile.animal if profile else None
        qualifier = phrase("(borderline)") if profile and profile.borderline else ""
        self.animal.setText(
            joined(animal.caption, qualifier) if animal else phrase("No animal yet")
        )
        self.meaning.setText(_meaning(profile, animal) if profile and animal else waiting)
        self.basis.setText(_basis(profile) if profile else "")
        self.strength.show_strength(
            profile.strength if profile else None, profile.animals if profile else ()
        )
        _show_entropy(
            self.personal,
            (Animal.SHEEP.meaning, _MEDIUM_PE, Animal.GOAT.meaning),
            profile.pe_boundaries if profile else None,
            profile.personal_entropy if profile else None,
            phrase("bit/s") if animal else phrase("bit/s so far"),
            phrase("not yet"),
        )
        high_re = (
            phrase("poor forgeries") if profile and profile.unearned else phrase("hard to forge")
        )
        _show_entropy(
            self.relative,
            (Animal.LAMB.meaning, phrase("in between"), high_re),
            profile.re_boundaries if profile else None,
            profile.relative_entropy if profile else None,
            phrase("bit"),
            phrase("needs forgeries"),
        )


def _show_entropy(
    scale: ScaleBar,
    zones: tuple[str, str, str],
    boundaries: Boundaries | None,
    value: float | None,
    unit: str,
    waiting: str,
) -> None:
    low, high = (boundaries.low, boundaries.high) if boundaries else (1.0, 2.0)
    scale.set_zones((0.0, low, high, 2 * high), zones)
    scale.set_value(
        value, waiting if value is None else phrase("{value:.2f} {unit}", value=value, unit=unit)
    )


def _meaning(profile: Profile, animal: Animal) -> str:
    """The animal in plain words, and why it is not the one that its RE would suggest."""
    is_medium_sheep = animal is Animal.SHEEP and profile.pe_level is Level.MEDIUM
    words = (phrase("fairly easy to recognise") if is_medium_sheep else animal.meaning).capitalize()
    if not profile.unearned or profile.pe_level is None:
        return words
    withheld = animals_of(profile.pe_level, Level.HIGH)[-1]
    if withheld is animal:
        why = phrase("The forgeries are too poor to tell whether it is hard to forge.")
    else:
        why = phrase(
            "Not a {animal} yet: the forgeries are too poor to tell whether it is hard to forge.",
            animal=withheld.caption,
        )
    return joined(words, why, separator=". ")


def _basis(profile: Profile) -> str:
    """Why strength is at odds with the animal, what was measured, and how RE varies by forger."""
    if profile.personal_entropy is None:
        return ""
    counts = [plural("{count} signature", "{count} signatures", profile.k or profile.genuine)]
    if profile.relative_entropy is not None:
        counts.append(plural("{count} forgery", "{count} forgeries", profile.re_k or 0))
    differs = profile.caveats.get(CaveatKind.STRENGTH_DIFFERS)
    lines = [
        differs.sentence if differs else "",
        phrase("Provisional, from {takes}.", takes=and_joined(counts))
        if profile.provisional
        else phrase("From {takes}.", takes=and_joined(counts)),
    ]
    if profile.re_range:
        low, high = profile.re_range
        lines.append(phrase("RE by forger: {low:.2f} to {high:.2f}.", low=low, high=high))
    return joined(*lines, separator="\n")
