"""How well the coach does on a whole corpus. The tests and the benchmark share it."""

from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score

from sigcap import dtw_distances
from sigcap.engine.coach import Coach, Topic
from tests.engine.coach import distortions

FAULTS = {
    "one part slowed": (distortions.slowed, Topic.PACE),
    "one stroke moved": (distortions.moved, Topic.PLACE),
    "pressure flattened": (distortions.flattened, Topic.CONTRAST),
    "pressure flattened in one part": (distortions.partly_flattened, Topic.CONTRAST),
    "ending left out": (distortions.cut_short, Topic.ENDING),
}
EVERY_SECOND, FIRST_TEN = slice(0, 20, 2), slice(10)


def coach_and_unseen(writer, chosen=EVERY_SECOND):
    references = writer.genuine[chosen]
    shown = references[dtw_distances(references).sum(axis=0).argmin()]
    return Coach(references, shown), [each for each in writer.genuine if each not in references]


def closeness_auc(corpus, chosen=EVERY_SECOND):
    """Pooled over writers: their unseen signatures against their forgeries."""
    is_own, closeness = [], []
    for writer in corpus.values():
        coach, unseen = coach_and_unseen(writer, chosen)
        is_own += [True] * len(unseen) + [False] * len(writer.forgeries)
        closeness += [coach.assess(each).closeness for each in unseen + writer.forgeries]
    return roc_auc_score(is_own, closeness)


def points_at(hint, attempt, part):
    """Whether more than half of the ink that the hint is about lies within `part`."""
    named, within = np.zeros((2, len(attempt)), bool)
    named[hint.attempt_part or slice(None)] = within[part] = True
    return within[named & attempt.contact].mean() > 0.5


def hits(corpus, takes_each):
    """For each fault, whether each distorted unseen take drew the matching hint at its place."""
    rng, outcomes = np.random.default_rng(1), defaultdict(list)
    for writer in corpus.values():
        coach, unseen = coach_and_unseen(writer)
        for signature in unseen[:: len(unseen) // takes_each]:
            for name, (distort, topic) in FAULTS.items():
                if distorted := distort(signature, rng):
                    hint = coach.assess(distorted[0]).hint
                    outcomes[name].append(hint.topic is topic and points_at(hint, *distorted))
    return outcomes
