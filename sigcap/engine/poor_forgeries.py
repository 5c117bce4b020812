"""Whether forgeries are so poor, for their kind, that a high RE says nothing of the signature."""

import math
from collections.abc import Callable

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.checks.outline import least_distance, outline
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import WriterSets
from sigcap.signature import RATE_HZ, Signature

_SIZE_RATIO = 1.5
# Between real forgeries of a still image and the signatures of strangers, which the tuned score
# does not tell apart: such forgers are slow, but they do write the right thing.
_OUTLINE_DISTANCE = 0.46
# Multiples of the verifier's threshold. More is asked of a forger who was shown the rhythm.
_SCORE_RATIO = 2.3
_SCORE_RATIO_BY_KIND: dict[ForgeryKind | None, float] = {
    ForgeryKind.REPLAY: 1.8,
    ForgeryKind.TRACED: 1.8,
}


def are_poor(sets: WriterSets, kind: ForgeryKind | None = None) -> bool:
    """Whether the forgeries are far off in size, outline or tuned score. False if too few."""
    if sets.re_k is None:
        return False
    genuine, forgeries = sets.genuine, sets.forgeries
    if forgeries.fitted(sets.re_k).model.states > genuine.duration * RATE_HZ:
        return True  # Their model has more states than a genuine signature has points.
    if abs(math.log(forgeries.radius / genuine.radius)) > math.log(_SIZE_RATIO):
        return True
    references, probes = genuine.chosen(ENROLMENT_K), forgeries.chosen(ENROLMENT_K)
    outlines = list(map(outline, references))
    if _most(probes, lambda probe: least_distance(outline(probe), outlines) > _OUTLINE_DISTANCE):
        return True
    template = enroll(references)
    limit = _SCORE_RATIO_BY_KIND.get(kind, _SCORE_RATIO) * template.threshold
    return _most(probes, lambda probe: template.score(probe) > limit)


def _most(probes: list[Signature], is_far: Callable[[Signature], bool]) -> bool:
    """Whether over half are far. It stops as soon as that is decided."""
    far = 0
    for tried, probe in enumerate(probes, 1):
        far += is_far(probe)
        if 2 * max(far, tried - far) > len(probes):
            break
    return 2 * far > len(probes)
