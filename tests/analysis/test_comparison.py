import json
from dataclasses import replace

import pytest

from sigcap.analysis.comparison import compare, session_of
from sigcap.analysis.survey import survey
from sigcap.corpus import Corpus, Writer
from sigcap.engine.menagerie import Animal, Level
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus
from tests.analysis.corpora import in_two_sessions, signing_in

SLOW = [4, 4, 4, 4, 1, 1]
HURRIED = [4, 1, 4, 4, 1, 1]


def test_the_one_who_hurries_is_the_one_who_changed():
    result = compare(signing_in(SLOW), signing_in(HURRIED, start=5))
    assert result.same_people
    (changed,) = (person for person in result.people if person.changed)
    assert (changed.id, changed.pe_level) == ("2", (Level.LOW, Level.HIGH))
    assert changed.animals == ((Animal.SHEEP,), (Animal.GOAT,))
    assert result.moves[Level.LOW] == {Level.LOW: 3, Level.MEDIUM: 0, Level.HIGH: 1}
    goats = [side.animal_shares()[Animal.GOAT].share for side in result.sides]
    assert goats == pytest.approx([2 / 6, 3 / 6])


@pytest.mark.parametrize("durations", [[3], SLOW])
def test_strangers_who_share_ids_are_not_followed_across(durations):
    first, second = signing_in(durations), signing_in(durations, first_seed=50)
    result = compare(first, second)
    assert not result.people
    assert "different people" in result.notes[-1]
    assert len(compare(first, second, same_people=True).people) == len(durations)


def test_the_second_corpus_is_labelled_by_the_boundaries_of_the_first():
    first = signing_in([1 + number / 10 for number in range(20)])
    result = compare(first, signing_in([5 + number / 10 for number in range(20)], first_seed=50))
    assert result.first.norms == result.second.norms == survey(first).norms
    assert result.second.level_shares("personal_entropy")[Level.LOW].share == 1


def test_being_forged_on_one_side_only_is_no_change():
    forged = synthetic_corpus(6, genuine=5, forgeries=5)
    bare = Corpus.of("bare", (replace(each, forged_takes=()) for each in forged.values()))
    result = compare(forged, bare)
    assert any(len(profile.animals) > 1 for profile in result.first.profiles.values())
    assert [person.changed for person in result.people] == [False] * 6


def test_the_same_takes_have_the_same_medians_though_one_side_has_more():
    full = synthetic_corpus(3, genuine=10, forgeries=10)
    halves = (
        replace(each, genuine_takes=each.genuine_takes[:5], forged_takes=each.forged_takes[:5])
        for each in full.values()
    )
    result = compare(full, Corpus.of("half", halves))
    assert result.medians[0] == pytest.approx(result.medians[1])
    assert any("all at K = 5" in note for note in result.notes)


def test_sessions_of_one_corpus():
    corpus = in_two_sessions(SLOW, HURRIED)
    result = compare(session_of(corpus, 1), session_of(corpus, 2))
    assert [person["id"] for person in result.as_json()["changed"]] == ["2"]
    with pytest.raises(SigcapError, match="no genuine signature from session 3"):
        session_of(corpus, 3)


def test_a_corpus_without_categories_has_no_shares_and_says_so():
    result = compare(signing_in([2]), Corpus.of("bare", [Writer("1")]))
    side = json.loads(json.dumps(result.as_json(), allow_nan=False))["corpora"][1]
    assert side["animals"]["sheep"] == {"writers": 0, "share": None}
    assert "nobody is followed" in result.notes[-1]


def test_svc2004_writers_are_recognised_across_sessions_but_not_under_other_ids(svc):
    first, second = session_of(svc, 1), session_of(svc, 2)
    few = Corpus("few", list(svc)[:8], first.__getitem__)
    shifted = Corpus("shifted", few, lambda name: second[str(int(name) + 8)])
    assert compare(few, Corpus("later", few, second.__getitem__)).same_people
    assert not compare(few, shifted).same_people
