"""The choice of a trainee and a target."""

from collections.abc import Callable

from sigcap.errors import SigcapError
from sigcap.flows.jobs import Runner
from sigcap.flows.signer_language import SignerLanguage
from sigcap.flows.training.practice import Practice
from sigcap.flows.training.targets import TrainingTarget, synthetic_targets, training_targets
from sigcap.flows.training.trainee import CurvePoint, Trainee
from sigcap.languages import Language
from sigcap.phrases import phrase
from sigcap.study.signers import Participation, Signer
from sigcap.study.study import Study


class Training:
    """Who is training, and what they can train on. `trainee` is None until someone is chosen.

    In a study a trainee consents like anyone else. The user's own training file asks for no
    consent: it belongs to no collection, and offers only synthetic targets.
    """

    def __init__(self, study: Study | None = None, language: Language | None = None) -> None:
        """Without a study, attempts go to the user's own training file, and its latest trainee."""
        self.uses_own_file = study is None
        self.study = study or Study.for_training()
        self.trainee: Trainee | None = None
        self.chosen_language = language
        self.code_is_known = False  # The trainee typed it or was just given it, so it may be shown.
        if self.uses_own_file and (everyone := self.study.signers.all()):
            self.trainee = Trainee(self.study, everyone[-1].code)

    @property
    def language(self) -> Language:
        """The one that was chosen, or else the trainee's last one."""
        person = self.study.signers.get(self.trainee.code) if self.trainee else None
        return SignerLanguage(self.study, person, self.chosen_language).language

    def choose_language(self, language: Language) -> None:
        self.chosen_language = language

    def find(self, typed: str) -> Signer | None:
        """The person whose code was typed. Nothing typed stands for someone new, who is None."""
        if not typed.strip():
            if self.study.is_closed:
                raise SigcapError(phrase("This collection is closed, and takes no new trainee."))
            return None
        person = self.study.signers.get(typed)
        if person.participation is Participation.IMPORTED:
            raise SigcapError(f"{person.code} is a writer of an imported data set, not a trainee.")
        return person

    def needs_consent(self, person: Signer | None) -> bool:
        if self.uses_own_file:
            return False
        return person is None or bool(self.study.signers.still_to_ask(person))

    def choose(self, person: Signer | None) -> None:
        """Make `person` the trainee. Someone new to a study is enrolled by its consent form."""
        if self.needs_consent(person):
            raise SigcapError("A trainee consents before training in a study.")
        person = person or self.study.signers.enrol(None, forge_only=True)
        self.trainee, self.code_is_known = Trainee(self.study, person.code), True

    def read_attempts(self) -> None:
        """Read the trainee's learning curves afresh."""
        if self.trainee:
            self.trainee = Trainee(self.study, self.trainee.code)

    def targets(self) -> list[TrainingTarget]:
        """What the trainee may imitate. Nobody sees a real signature before they are chosen."""
        if self.uses_own_file or self.trainee is None:
            return synthetic_targets()
        return training_targets(self.study, but=self.trainee.code)

    def practise(
        self, target: TrainingTarget, run: Runner, changed: Callable[[], None]
    ) -> Practice:
        if self.trainee is None:
            self.choose(None)
        assert self.trainee is not None
        is_private = self.uses_own_file
        return Practice(self.study, self.trainee.code, target, run, changed, private=is_private)

    def close(self) -> None:
        if self.uses_own_file:
            self.study.close()

    def curve(self, target: TrainingTarget | None) -> list[CurvePoint]:
        return self.trainee.curve(target) if self.trainee and target else []

    def best_closeness(self, target: TrainingTarget) -> int | None:
        return max((int(point.closeness) for point in self.curve(target)), default=None)

    @property
    def trainee_is_good(self) -> bool:
        return self.trainee is not None and self.trainee.is_good

    @property
    def study_lacks_forgeries(self) -> bool:
        if self.uses_own_file or self.study.is_closed:
            return False
        return any(person.forgers_owed for person in self.study.overview.all_progress())
