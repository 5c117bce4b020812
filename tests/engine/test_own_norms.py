from dataclasses import replace

import numpy as np
import pytest

from sigcap.corpus import ForgeryKind
from sigcap.engine.menagerie import Level
from sigcap.engine.norms import builtin_norms
from sigcap.engine.own_norms import MILESTONES, label, own_norms
from sigcap.engine.profile import Profile


def population(count, typical_re=6.0, **fields):
    values = np.random.default_rng(0).lognormal(0, 0.4, (count, 2)) * (3, typical_re)
    return [
        Profile(builtin_norms(), 10, 10, 0, 10, 10, *pair, **fields) for pair in values.tolist()
    ]


def re_levels(profiles):
    return [profile.re_level for profile in label("lab", dict(enumerate(profiles)))[1].values()]


def test_few_writers_are_labelled_by_the_built_in_norms_for_their_kind():
    replay, still = (population(7, 2.0, forgery_kind=kind) for kind in ("replay", "still"))
    assert own_norms("lab", replay + still) is builtin_norms()
    assert re_levels(replay + still) == re_levels(replay) + re_levels(still)
    assert re_levels(replay).count(Level.LOW) < re_levels(still).count(Level.LOW)


@pytest.mark.parametrize("typical_re", [0.3, 6.0])
def test_enough_writers_fill_every_category_wherever_their_values_lie(typical_re):
    assert set(re_levels(population(MILESTONES[0], typical_re))) == set(Level)


def test_a_population_of_one_kind_is_labelled_alike_whether_or_not_the_kind_is_known():
    assert re_levels(population(30)) == re_levels(population(30, forgery_kind=ForgeryKind.STILL))


def test_the_norms_change_only_at_a_milestone():
    everyone = population(300)
    norms = [own_norms("lab", everyone[:count]) for count in range(301)]
    assert tuple(count for count in range(1, 301) if norms[count] != norms[count - 1]) == MILESTONES


def test_poor_forgeries_and_a_provisional_pe_do_not_count():
    poor = population(20, poor_forgeries=True)
    assert own_norms("lab", poor).re_boundaries(10) == builtin_norms().re_boundaries(10)
    assert own_norms("lab", [replace(each, k=None, re_k=None) for each in poor]) is builtin_norms()


def test_identical_writers_still_get_rising_boundaries():
    boundaries = own_norms("lab", population(1) * 20).re_boundaries(10)
    assert 0 < boundaries.low < boundaries.high
