"""A signer's animal with its meaning, and their PE, RE and strength on gauges."""

from PySide6.QtWidgets import QWidget

from sigcap.engine.menagerie import Animal, Boundaries, Level, animals_of
from sigcap.engine.profile import CaveatKind, Profile
from sigcap.flows.messages import counted
from sigcap.ui.widgets.basics import column, label
from sigcap.ui.widgets.scale_bar import ScaleBar
from sigcap.ui.widgets.strength_meter import StrengthMeter

# A Sheep's PE is low or medium, so the words for it must be true of the zone that its marker is in.
_MEDIUM_PE = "fairly easy"


class ProfilePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.animal = label(role="title", wrap=True)
        self.meaning = label(role="muted", wrap=True)
        self.personal = ScaleBar("Personal Entropy (PE)")
        self.relative = ScaleBar("Relative Entropy (RE)")
        self.strength = StrengthMeter()
        self.basis = label(role="caption", wrap=True)
        heading = column(self.animal, self.meaning, spacing=1)
        gauges = self.personal, self.relative, self.strength
        self.setLayout(column(heading, *gauges, self.basis, spacing=4))
        self.show_profile(None)

    def show_profile(
        self, profile: Profile | None, waiting: str = "It appears with the fifth signature."
    ) -> None:
        """Show a profile. `waiting` is shown in place of the meaning while there is no animal."""
        animal = profile.animal if profile else None
        qualifier = " (borderline)" if profile and profile.borderline else ""
        self.animal.setText(animal.title() + qualifier if animal else "No animal yet")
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
            "bit/s" if animal else "bit/s so far",
            "not yet",
        )
        high_re = "poor forgeries" if profile and profile.unearned else "hard to forge"
        _show_entropy(
            self.relative,
            (Animal.LAMB.meaning, "in between", high_re),
            profile.re_boundaries if profile else None,
            profile.relative_entropy if profile else None,
            "bit",
            "needs forgeries",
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
    scale.set_value(value, waiting if value is None else f"{value:.2f} {unit}")


def _meaning(profile: Profile, animal: Animal) -> str:
    """The animal in plain words, and why it is not the one that its RE would suggest."""
    is_medium_sheep = animal is Animal.SHEEP and profile.pe_level is Level.MEDIUM
    words = (f"{_MEDIUM_PE} to recognise" if is_medium_sheep else animal.meaning).capitalize()
    if not profile.unearned or profile.pe_level is None:
        return words
    withheld = animals_of(profile.pe_level, Level.HIGH)[-1]
    not_yet = f"Not a {withheld.title()} yet: the" if withheld is not animal else "The"
    return f"{words}. {not_yet} forgeries are too poor to tell whether it is hard to forge."


def _basis(profile: Profile) -> str:
    """Why strength is at odds with the animal, what was measured, and how RE varies by forger."""
    if profile.personal_entropy is None:
        return ""
    signatures = counted(profile.k or profile.genuine, "signature")
    forgeries = f" and {profile.re_k} forgeries" if profile.relative_entropy is not None else ""
    lead = "Provisional, from" if profile.provisional else "From"
    by_forger = (
        "\nRE by forger: {:.2f} to {:.2f}.".format(*profile.re_range) if profile.re_range else ""
    )
    differs = profile.caveats.get(CaveatKind.STRENGTH_DIFFERS)
    why = f"{differs.sentence}\n" if differs else ""
    return f"{why}{lead} {signatures}{forgeries}.{by_forger}"
