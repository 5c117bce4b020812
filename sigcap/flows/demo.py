"""A study of synthetic signers, collected through the real schedule, for newcomers to join."""

from itertools import count
from pathlib import Path

from sigcap.corpus import ForgeryKind
from sigcap.files import atomic_file
from sigcap.parallel import Progress, unreported
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, synthetic_people


def create_demo(path: Path, signers: int = 24, progress: Progress = unreported) -> None:
    """As in a real study, the last signers still lack forgers. The file appears only when whole."""
    protocol = Protocol.load("mcyt").adjusted(allow_mouse=True)
    with atomic_file(path) as temporary:
        temporary.unlink()  # Study.create makes its own file.
        study = Study.create(temporary, protocol, station="D", synthetic=True, name=path.stem)
        with study, study.transaction():
            hands: dict[str, SyntheticSigner] = {}
            for hand, skill in synthetic_people(signers).values():
                code = study.signers.enrol(Consent(forged=True, training=True, published=True)).code
                hands[code] = hand
                _visit(study, code, skill, hands)
                progress(len(hands), signers)


def _visit(study: Study, code: str, skill: float, hands: dict[str, SyntheticSigner]) -> None:
    hand, takes = hands[code], count()
    while step := study.schedule.advance(code):
        take = next(takes)
        gesture = (
            hand.imitation(hands[step.target], skill, take) if step.target else hand.gesture(take)
        )
        study.takes.save(Draft(step, gesture.signature(), kind=ForgeryKind.SYNTHETIC))
    study.schedule.end_visit(code)
