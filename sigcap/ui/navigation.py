"""Opens each part of the app. Screens are imported only when needed, to keep the launch quick."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.files import app_folder
from sigcap.flows.jobs import report_progress
from sigcap.languages import Language
from sigcap.ui.shell import Shell
from sigcap.ui.widgets.dialogs import Dialog, form, pick_file, pick_folder, secret_field

if TYPE_CHECKING:
    from sigcap.study.study import Study
    from sigcap.ui.study.home import StudyScreen


def check_enrolment(shell: Shell) -> None:
    from sigcap.ui.enrolment.screen import EnrolmentScreen

    shell.push(EnrolmentScreen(shell))


def choose_enrolment(shell: Shell) -> None:
    start = shell.settings.text("enrolment folder")
    title = "Choose the enrolment, or the folder that it was saved in"
    pick_folder(shell, title, partial(check_against, shell), start)


def check_against(shell: Shell, folder: Path) -> None:
    from sigcap.flows.enrolment_folder import VERDICT_FILE, enrolments_under, read_enrolment
    from sigcap.ui.enrolment.finding import find_enrolment
    from sigcap.ui.enrolment.verification import VerificationScreen

    def check(chosen: Path) -> None:
        shell.push(VerificationScreen(shell, read_enrolment(chosen)))

    if not (folder / VERDICT_FILE).exists() and (inside := enrolments_under(folder)):
        find_enrolment(shell, inside, check)
    else:
        check(folder)


def check_tablet(shell: Shell) -> None:
    from sigcap.ui.tablet.screen import TabletScreen

    shell.push(TabletScreen(shell))


def train(shell: Shell) -> None:
    from sigcap.ui.training.screen import TrainingScreen

    shell.push(TrainingScreen(shell))


def train_in(shell: Shell, study: "Study", language: Language | None = None) -> None:
    """Open training on top of the study's screen, so that a trainee can go on to a visit."""
    show_study(shell, study).train(language)


def new_study(shell: Shell) -> None:
    from sigcap.ui.study.new import NewStudyScreen

    if shell.pop_to_first(retry=partial(new_study, shell)):
        shell.push(NewStudyScreen(shell, partial(show_study, shell)))


def choose_study(shell: Shell) -> None:
    pick_file(shell, "Open a study", "Studies (*.sigcap)", partial(open_study, shell))


def choose_data_set(shell: Shell) -> None:
    def review(folder: Path) -> None:
        from sigcap.ui.review.screen import ReviewScreen

        shell.push(ReviewScreen(shell, folder))

    pick_folder(shell, "Review a data-set folder", review)


def open_study(shell: Shell, path: Path) -> None:
    from sigcap.study.errors import PassphraseError

    if not shell.pop_to_first(retry=partial(open_study, shell, path)):
        return
    try:
        _open_with(shell, path, None)
    except PassphraseError:
        passphrase = secret_field()
        Dialog(
            shell,
            "This study is encrypted",
            f"Enter the passphrase of {path.name}.",
            form(("Passphrase", passphrase)),
            confirm="Open",
            action=lambda: _open_with(shell, path, passphrase.text()),
        )


def _open_with(shell: Shell, path: Path, passphrase: str | None) -> None:
    """Show a study, after upgrading or repairing it if need be."""
    from sigcap.flows.open_study import open_file, upgrading_job
    from sigcap.study.errors import DamageError
    from sigcap.study.repair import Repair, repair

    start = shell.screens[-1:]

    def show(outcome: object = None) -> None:
        if shell.screens[-1:] == start:
            show_study(shell, open_file(path, passphrase))
        if isinstance(outcome, Repair):
            shell.notify(" ".join(outcome.summary()), "warn")

    try:
        if job := upgrading_job(path, passphrase):
            shell.run_job("Upgrading the study", job, show)
        else:
            show()
    except DamageError:
        Dialog(
            shell,
            "This study is damaged",
            f"sigcap can rebuild {path.name} from what is sound in it, its backups and this "
            "computer's ledger. The damaged file is kept.",
            confirm="Repair",
            action=lambda: shell.run_job("Repairing", partial(repair, path, passphrase), show),
        )


def open_demo(shell: Shell) -> None:
    """Open the demo, making it the first time. It is kept, since real people may have joined."""
    from sigcap.flows.demo import create_demo

    path = app_folder() / "Demo.sigcap"
    if path.exists():
        open_study(shell, path)
    elif not shell.is_busy:
        start = shell.screens[-1]

        def open_if_still_waiting(_: None) -> None:
            if shell.screens[-1] is start:
                open_study(shell, path)

        job = partial(create_demo, path, progress=report_progress)
        shell.run_job("Making synthetic signers", job, open_if_still_waiting)


def show_study(shell: Shell, study: "Study") -> "StudyScreen":
    from sigcap.ui.study.home import StudyScreen

    shell.pop_to_first()
    shell.settings.remember_study(study.path)
    try:
        shell.push(screen := StudyScreen(shell, study))
    except SigcapError:  # It is damaged, and a repair will need the file.
        shell.pop_to_first()
        study.close()
        raise
    return screen
