"""The live panel: the animal, the entropies and the zoo plot."""

from sigcap.flows.profiles import stored_profiles
from sigcap.flows.visit import Visit
from sigcap.ui.widgets.basics import Card, label
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.zoo import ZooPlot


class LivePanel(Card):
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.subject = label(role="caption")
        self.profile = ProfilePanel()
        self.zoo = ZooPlot()
        super().__init__(self.subject, self.profile, (self.zoo, 1), spacing=4)
        self.zoo.show_writers(stored_profiles(visit.study))
        self._shown: object = None

    def refresh(self) -> None:
        visit = self._visit
        own, profile = visit.live.profiles.get(visit.code), visit.live.profiles.get(visit.subject)
        if self._shown == (visit.subject, own, profile):
            return
        self._shown = visit.subject, own, profile
        whose = "This signer" if visit.subject == visit.code else "The target, not the forger"
        self.subject.setText(f"{whose}: {visit.subject}")
        self.profile.show_profile(profile, *([] if profile else ["Getting ready…"]))
        self.zoo.show_band(own)
        self.zoo.mark(profile if profile and profile.relative_entropy is not None else None)
