"""Leads from a study's screen to a visit, through the day's check and the consent form if due."""

from collections.abc import Callable
from functools import partial

from sigcap.flows import daily_check
from sigcap.flows.consent import ConsentFlow
from sigcap.flows.open_study import OpenStudy
from sigcap.languages import Language
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.shell import Shell
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.tablet.daily_check import DailyCheckScreen
from sigcap.ui.visit.screen import VisitScreen


class VisitLauncher:
    def __init__(self, shell: Shell, flow: OpenStudy, on_over: Callable[[], None]) -> None:
        """`on_over` is called after each visit."""
        self._shell, self._flow, self._on_over = shell, flow, on_over

    def start_first_visit(self, *, forge_only: bool = False) -> None:
        """Ask a new person for their consent, enrol them, and start their visit."""

        def enrolled(code: str) -> None:
            self._shell.pop(then=self._visit_screen(code, language=form.signer_language.language))

        form = ConsentFlow(self._flow.study, forge_only=forge_only)
        self._after_daily_check(
            lambda: self._shell.push(ConsentScreen(self._shell, form, enrolled))
        )

    def start_visit(self, code: str, early: bool = False, language: Language | None = None) -> None:
        """Without a `language`, the visit is in the person's last one."""
        if self._flow.needs_consent(code):
            self.ask_consent(code, partial(self.start_visit, code, early))
        else:
            screen = partial(self._visit_screen, code, early, language)
            self._after_daily_check(lambda: self._shell.push(screen()))

    def ask_consent(self, code: str, then: Callable[[Language], None] | None = None) -> None:
        """`then` is given the language that was chosen on the form."""

        def recorded(code: str) -> None:
            self._shell.pop()
            if then:
                then(form.signer_language.language)

        study = self._flow.study
        form = ConsentFlow(study, study.signers.get(code))
        self._shell.push(ConsentScreen(self._shell, form, recorded))

    def _after_daily_check(self, then: Callable[[], None]) -> None:
        study = self._flow.study
        if study.is_synthetic or not daily_check.is_due(screen_setup()):
            then()
        else:
            self._shell.push(DailyCheckScreen(self._shell, study.protocol.sheet, then))

    def _visit_screen(
        self, code: str, early: bool = False, language: Language | None = None
    ) -> VisitScreen:
        return VisitScreen(self._shell, self._flow.study, code, self._on_over, early, language)
