"""What is said in favour of a refused signature."""

import numpy as np

from sigcap.analysis.tuning.trials import cut
from sigcap.engine.verification import verify_signature
from tools.ending_trials import Writing


def test_a_part_or_a_pair_is_excused_and_a_stranger_is_not(nfi):
    writers = [writer.genuine for writer in nfi.values() if len(writer.genuine) > 7][:25]
    random = np.random.default_rng(0)

    def codes(probe, own):
        return [finding.code for finding in verify_signature(probe, own[:5]).findings]

    def twice(first, second):
        return first.then(second.placed_after(first, random)).signature

    assert all(codes(cut(own[5], 0.4), own) == ["fragment"] for own in writers)
    assert (
        np.mean([codes(twice(*map(Writing.of, own[5:7])), own) == ["doubled"] for own in writers])
        > 0.8
    )
    strangers = [codes(writers[index - 1][0], own) for index, own in enumerate(writers)]
    assert np.mean(list(map(bool, strangers))) < 0.1
