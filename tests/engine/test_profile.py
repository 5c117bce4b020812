import json
import pickle
from itertools import pairwise

import pytest

from sigcap import instability, personal_entropy, relative_entropy
from sigcap.corpus import ForgeryKind, Take, Writer
from sigcap.engine.menagerie import Animal
from sigcap.engine.norms import builtin_norms
from sigcap.engine.poor_forgeries import are_poor
from sigcap.engine.profile import Profile, profile_in_corpus, profile_writer
from sigcap.engine.strength import strength
from sigcap.engine.writer_sets import WriterSets
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import moved, retimed, trace

SIGNER = SyntheticSigner(2, duration=3.5)
GENUINE = SIGNER.sign(25)
FORGERIES = SyntheticSigner(3).forge(SIGNER, 0.7, 25)


def labelled(pe, re, k=10):
    return Profile(builtin_norms(), k, k, 0, k, re and k, pe, re)


@pytest.mark.parametrize(
    ("pe", "re", "animals"),
    [
        (7, None, "goat"),
        (4, None, "sheep"),
        (7, 1.0, "goat lamb worm"),
        (7, 2.2, "goat"),
        (7, 4.0, "goat phantom"),
        (4, 1.0, "sheep lamb"),
        (4, 4.0, "sheep"),
        (2, 1.0, "sheep lamb chameleon"),
        (2, 2.2, "sheep"),
        (2, 4.0, "sheep dove"),
    ],
)
def test_every_animal(pe, re, animals):
    profile = labelled(pe, re)
    assert " ".join(profile.animals) == animals
    assert profile.animal.meaning
    assert not profile.borderline


def test_re_boundaries_depend_on_k():
    assert Animal.LAMB in labelled(4, 1.95, k=5).animals
    assert Animal.LAMB not in labelled(4, 1.95, k=10).animals


def test_only_a_boundary_that_changes_the_label_makes_it_borderline():
    assert labelled(5.25, None).borderline
    assert labelled(4, 1.8).borderline
    assert labelled(2.72, 1.0).borderline
    assert not labelled(2.72, None).borderline


def test_ten_signatures_are_chosen_across_all_takes():
    chosen = [0, 3, 5, 8, 11, 13, 16, 19, 21, 24]
    genuine, forgeries = [GENUINE[i] for i in chosen], [FORGERIES[i] for i in chosen]
    profile = profile_writer(GENUINE, FORGERIES)
    assert (profile.k, profile.re_k, profile.provisional) == (10, 10, False)
    assert profile.personal_entropy == personal_entropy(genuine)
    assert profile.instability == instability(genuine)
    assert profile.relative_entropy == relative_entropy(genuine, forgeries)


def test_re_uses_the_same_k_on_both_sides():
    profile = profile_writer(GENUINE, FORGERIES[:9])
    assert (profile.k, profile.re_k, profile.provisional) == (10, 5, True)
    assert profile.relative_entropy == relative_entropy(GENUINE[::6], FORGERIES[:9:2])
    assert "Provisional until there are 10 forgeries." in profile.notes


def test_below_five_usable_signatures_there_is_no_category():
    profile = profile_writer([*GENUINE[:4], trace([0], [0])], FORGERIES)
    assert (profile.animals, profile.pe_level, profile.left_out) == ((), None, 1)
    assert "4 usable genuine" in profile.notes[0]
    assert profile_writer([]).animal is None


def test_pe_is_provisional_from_the_first_signature():
    profile = profile_writer(GENUINE[:1])
    assert profile.personal_entropy == personal_entropy(GENUINE[:1])
    assert profile.personal_entropy == pytest.approx(personal_entropy(GENUINE[:10]), rel=0.2)
    assert (profile.provisional, profile.animals, profile.strength) == (True, (), None)
    assert not profile_writer([]).provisional


def test_a_profile_has_the_signatures_strength():
    assert profile_writer(GENUINE).strength == strength(GENUINE)


def test_re_ranges_over_the_named_forgers():
    def re_range(*forgers):
        genuine = tuple(Take("", signature) for signature in GENUINE[:5])
        forged = tuple(Take("", FORGERIES[i], forger=who) for i, who in enumerate(forgers))
        writer = Writer("", genuine, forged)
        return profile_in_corpus(writer, WriterSets(writer.genuine, writer.forgeries)).re_range

    each = [relative_entropy(GENUINE[:5], FORGERIES[i : i + 5]) for i in (0, 5)]
    assert re_range(*"aaaaabbbbbc") == (min(each), max(each))
    assert re_range(*"aaaaab") is re_range(*[None] * 10) is re_range() is None


def test_few_real_forgeries_of_a_still_image_are_poor_and_strangers_are(nfi):
    writers = [writer for writer in nfi.values() if writer.forgeries]
    real = [WriterSets(writer.genuine, writer.forgeries) for writer in writers]
    strangers = [WriterSets(one.genuine, other.genuine) for one, other in pairwise(writers)]
    assert sum(are_poor(sets, ForgeryKind.STILL) for sets in real) <= len(writers) / 5
    assert sum(not are_poor(sets, ForgeryKind.STILL) for sets in strangers) <= 1


@pytest.mark.parametrize(
    "forgeries",
    [
        [moved(each, 2) for each in FORGERIES],
        SyntheticSigner(17, duration=1).sign(10),
        [retimed(each, 15) for each in GENUINE[:10]],
    ],
    ids=["twice the size", "another signature", "15 times slower"],
)
def test_poor_forgeries_give_no_dove(forgeries):
    profile = profile_writer(GENUINE, forgeries)
    assert (profile.pe_level, profile.re_level) == ("low", "high")
    assert profile.animals == (Animal.SHEEP,)
    assert any("too poor to tell" in note for note in profile.notes)


def test_a_fluent_forgery_among_slow_ones_is_no_fragment():
    slow = [retimed(each, 6) for each in FORGERIES[:4]]
    profile = profile_writer(GENUINE[:5], [*slow, FORGERIES[4], retimed(FORGERIES[5], 0.2)])
    assert (profile.forgeries, profile.left_out) == (5, 1)
    assert profile.relative_entropy == relative_entropy(GENUINE[:5], [*slow, FORGERIES[4]])


def test_a_mixture_of_calibrated_and_uncalibrated_takes_is_pointed_out():
    assert not profile_writer(GENUINE[:5]).mixed_units
    assert "same units" in profile_writer([*GENUINE[:4], moved(GENUINE[4], 4)]).notes[-1]


def test_takes_in_the_units_of_two_devices_are_pointed_out():
    takes = [moved(each, 1) for each in GENUINE[:4]]
    assert not profile_writer([*takes, moved(GENUINE[4], 3)]).mixed_units
    assert profile_writer([*takes, moved(GENUINE[4], 20)]).mixed_units


def test_a_profile_travels_as_json_and_by_pickle():
    profile = profile_writer(GENUINE[:5], shape=False)
    assert pickle.loads(pickle.dumps(profile)) == profile
    printed = json.loads(json.dumps(profile.as_json("A"), allow_nan=False))
    assert (printed["id"], printed["animals"]) == ("A", ["sheep"])
    assert printed["relative_entropy"] is printed["complexity"] is None
