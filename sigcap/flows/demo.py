"""The demo: a study of synthetic signers, collected through the real schedule."""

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
    """Write a demo study to `path`, atomically.

    As in a real study, the last signers still lack forgers, so a newcomer has targets to forge.
    """
    protocol = Protocol.load("mcyt").adjusted(allow_mouse=True)
    with atomic_file(path) as temporary:
        temporary.unlink()  # Study.create makes its own file.
        study = Study.create(temporary, protocol, station="D", synthetic=True, name=path.stem)
        with study, study.transaction():
            by_code: dict[str, SyntheticSigner] = {}
            for signer, skill in synthetic_people(signers).values():
                code = study.signers.enrol(Consent(forged=True, training=True, published=True)).code
                by_code[code] = signer
                _simulate_visit(study, code, skill, by_code)
                progress(len(by_code), signers)


def _simulate_visit(
    study: Study, code: str, skill: float, by_code: dict[str, SyntheticSigner]
) -> None:
    signer, take_numbers = by_code[code], count()
    while step := study.schedule.advance(code):
        take = next(take_numbers)
        gesture = (
            signer.imitation(by_code[step.target], skill, take)
            if step.target
            else signer.gesture(take)
        )
        study.takes.save(Draft(step, gesture.signature(), kind=ForgeryKind.SYNTHETIC))
    study.schedule.end_visit(code)
