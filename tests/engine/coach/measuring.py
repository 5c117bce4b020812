"""How well the coach does on a whole corpus. The tests and the benchmark share it."""

from collections import defaultdict
from dataclasses import replace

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
WHOLE_FAULTS = {
    "twice as slow": (lambda take: distortions.retimed(take, slice(None), 2)[0], Topic.PACE),
    "60 % too tall": (lambda take: replace(take, y=take.y * 1.6), Topic.HEIGHT),
    "60 % too wide": (lambda take: replace(take, x=take.x * 1.6), Topic.WIDTH),
    "half the size": (lambda take: replace(take, x=take.x / 2, y=take.y / 2), Topic.SIZE),
}
EVERY_SECOND, FIRST_TEN = slice(0, 20, 2), slice(10)


def forged_writers(corpus):
    return [writer for writer in corpus.values() if writer.forged_takes]


def coach_and_unseen(writer, chosen=EVERY_SECOND):
    references = writer.genuine[chosen]
    shown = references[dtw_distances(references).sum(axis=0).argmin()]
    return Coach(references, shown), [each for each in writer.genuine if each not in references]


def closeness_auc(corpus, chosen=EVERY_SECOND):
    """Pooled over writers: their unseen signatures against their forgeries."""
    is_own, closeness = [], []
    for writer in forged_writers(corpus):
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
    for writer in forged_writers(corpus):
        coach, unseen = coach_and_unseen(writer)
        for signature in unseen[:: max(len(unseen) // takes_each, 1)]:
            for name, (distort, topic) in FAULTS.items():
                if distorted := distort(signature, rng):
                    hint = coach.assess(distorted[0]).hint
                    outcomes[name].append(hint.topic is topic and points_at(hint, *distorted))
    return outcomes


def size_of(signature):
    """The width and the height of the ink, as standard deviations along the line."""
    weights = signature.speed * signature.contact
    return np.sqrt(np.diag(np.cov(signature.x, signature.y, aweights=weights, ddof=0)))


def set_right(forgery, genuine):
    """A real forgery with the target's width, height, duration and mean pressure."""
    width, height = np.median(list(map(size_of, genuine)), axis=0) / size_of(forgery)
    *usual, own = (each.pressure[each.contact].mean() for each in (*genuine, forgery))
    pressure = np.minimum(forgery.pressure * np.median(usual) / own, 1)
    resized = replace(forgery, x=forgery.x * width, y=forgery.y * height, pressure=pressure)
    factor = np.median([each.duration for each in genuine]) / forgery.duration
    return distortions.retimed(resized, slice(None), factor)[0]


def whole_hits(corpus, takes_each):
    """Whether one fault of the whole drew its hint, in own takes and in forgeries set right."""
    outcomes = defaultdict(list)
    for writer in forged_writers(corpus):
        coach, unseen = coach_and_unseen(writer)
        for kind, takes in (("own take", unseen), ("forgery", writer.forgeries)):
            for take in takes[:: max(len(takes) // takes_each, 1)]:
                right = set_right(take, writer.genuine)
                for name, (distort, topic) in WHOLE_FAULTS.items():
                    hint = coach.assess(distort(right)).hint
                    # Extra time is blamed on the pauses if most of it is spent in the air.
                    named = Topic.PACE if hint.topic is Topic.PAUSE else hint.topic
                    outcomes[f"{kind} {name}"].append(named is topic and not hint.attempt_part)
    return outcomes
