import pickle
from dataclasses import replace

import numpy as np

import sigcap
from sigcap.engine.cache import CachedSignature, memoized
from sigcap.engine.checks import check_forgery
from sigcap.engine.profile import profile_writer
from sigcap.synthetic import SyntheticSigner

PLAIN = SyntheticSigner(3).sign(12)


def repickled(value):
    return pickle.loads(pickle.dumps(value))


def test_only_a_cached_signature_is_computed_once():
    seen = []
    work = memoized(seen.append)
    cached = CachedSignature.of(PLAIN[0])
    moved = replace(cached, x=cached.x + 1)
    for signature in (PLAIN[0], cached, moved) * 2:
        work(signature)
    assert seen == [PLAIN[0], cached, moved, PLAIN[0]]


def test_other_arguments_give_another_result():
    seen = []
    work = memoized(lambda _, share: seen.append(share))
    cached = CachedSignature.of(PLAIN[0])
    for share in (0.5, 1) * 2:
        work(cached, share)
    assert seen == [0.5, 1]


def test_it_unpickles_as_the_same_object_each_time():
    first, second = map(CachedSignature.of, PLAIN[:2])
    assert repickled(first) is repickled(first) is not repickled(second)
    np.testing.assert_array_equal(repickled(second).pressure, PLAIN[1].pressure)


def test_caching_changes_no_result():
    def results(takes):
        return [
            (
                sigcap.enroll(takes[count - 5 : count]).scores(takes).tolist(),
                sigcap.check(takes[count], takes[:count]),
                check_forgery(takes[-1], takes[:count]),
                profile_writer(takes[:count], takes[-5:]),
            )
            for count in range(5, len(takes))
        ]

    takes = [*PLAIN, replace(PLAIN[0], pressure=None), *SyntheticSigner(4).sign(1)]
    assert results(repickled(list(map(CachedSignature.of, takes)))) == results(takes)
