import re

import pytest

from sigcap.corpus import Corpus, Take, Writer
from sigcap.findings import Finding, Severity
from sigcap.flows.review import approving
from sigcap.flows.review.approving import ReviewPass
from sigcap.study.importing import import_corpus
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.flows.runner import run_now
from tests.phrasebook import phrases
from tests.study.collecting import NOTE, QUERY, collect, new_study, short, tamper, visit


def begin(study, run=run_now):
    review = ReviewPass(study, run, lambda: None)
    review.start()
    return review


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path) as study:
        yield study


@pytest.fixture
def codes(study):
    """Three signers, of whom the second has a note and the third a query."""
    codes = collect(study, 3)
    for code, finding in zip(codes[1:], (NOTE, QUERY), strict=True):
        study.takes.set_findings(study.takes.counted(code)[0][2], [finding])
    return codes


def test_the_doubtful_come_first_and_every_take_comes_once(study, codes):
    review, seen = begin(study), []
    assert review.queue == codes[::-1]
    assert [take.number for take in review.takes] == [3, 1, 2, 4]
    while review.code:
        seen += [take.id for take in review.takes]
        review.approve()
    everything = [take for code in codes for take in study.takes.by(code)]
    assert sorted(seen) == sorted(take.id for take in everything)
    assert all(take.approved and take.counts for take in everything)
    assert (review.progress, study.takes.open_queries()) == ((18, 18), [])


def test_a_later_pass_asks_only_about_what_is_new_or_changed(study, codes):
    review = begin(study)
    while review.code:
        review.approve()
    added = [take.id for take in visit(study, codes[0])]
    study.takes.set_findings(changed := study.takes.counted(codes[0])[0][0], [NOTE])
    review, asked = begin(study), []
    while review.code:
        asked += [take.id for take in review.takes if take.awaits_approval]
        review.approve()
    assert added
    assert sorted(asked) == sorted([*added, changed])


def test_undoing_everything_leaves_the_takes_as_they_were(study, codes):
    study.takes.approve(study.takes.counted(codes[1])[0][:1])
    before = [study.takes.by(code) for code in codes]
    review = begin(study)
    review.approve()
    excluded = review.takes[-1]
    assert excluded.record.approved
    review.exclude(excluded)
    review.exclude(review.takes[0])
    review.restore(review.takes[0])
    review.approve()
    assert study.takes.get(excluded.id).status == "excluded"
    assert review.progress == (9, 17)
    while review.undoable:
        review.undo()
    assert [study.takes.by(code) for code in codes] == before
    assert (review.code, review.progress) == (codes[2], (1, 18))


def test_a_signer_who_is_put_off_comes_last(study, codes):
    review = begin(study)
    review.put_off()
    assert review.queue == [codes[1], codes[0], codes[2]]
    assert (review.code, review.progress[0]) == (codes[1], 0)


def test_only_the_signer_on_show_and_the_next_are_read(study, codes, monkeypatch):
    read, real = [], approving.takes_to_approve
    monkeypatch.setattr(
        approving, "takes_to_approve", lambda study, code: read.append(code) or real(study, code)
    )
    review = begin(study)
    review.prefetch()
    review.approve()
    assert read == [codes[2], codes[1]]


def test_a_task_is_approved_with_the_signatures(tmp_path):
    protocol = short(sets=["genuine", "dots"], tasks={"dots": {"prompt": "Dots", "takes": 1}})
    with new_study(tmp_path, protocol=protocol) as study:
        collect(study, 1)
        titles = [take.title for take in begin(study).takes]
    assert titles == ["Own signature", "Own signature", "Task: dots"]


def test_a_stranger_among_imported_takes_comes_first_and_is_sought_once(study):
    signatures = {name: SyntheticSigner(seed).sign(8) for name, seed in (("a", 2), ("b", 14))}
    signatures["b"][6] = SyntheticSigner(24).sign(1)[0]
    writers = {
        name: Writer(name, tuple(Take(f"{name}{n}", each) for n, each in enumerate(takes)), ())
        for name, takes in signatures.items()
    }
    import_corpus(study, Corpus("set", writers, writers.get), "set")
    assert begin(study).queue == ["b", "a"]
    review = begin(study, run=None)
    first = review.takes[0]
    assert (review.code, first.number, first.findings[0].code) == ("b", 7, "not_this_signer")
    assert first.remarks == ["This does not look like the signer's other signatures."]
    review.exclude(first)
    assert study.takes.get(first.id).reason == "not_this_signer, on review"


def test_no_check_tells_a_reviewer_to_redo_a_take():
    advising = [text for text, *_ in phrases() if re.search(r"redo (it|the take|if)", text)]
    assert len(advising) > 8
    for message in advising:
        assert "redo" not in Finding("doubled", message, Severity.QUERY).observation
    damaged = Finding("damaged", "A take is damaged: repair the study.", Severity.FAULT)
    assert damaged.observation == damaged.message


def test_a_lone_take_a_lone_forgery_and_a_damaged_take_can_be_reviewed(study):
    one, two, three = (Take(str(n), each) for n, each in enumerate(SyntheticSigner(2).sign(3)))
    writers = {"a": Writer("a", (one,), ()), "b": Writer("b", (), (two,))}
    writers["c"] = Writer("c", (three,), ())
    import_corpus(study, Corpus("set", writers, writers.get), "set")
    (damaged,), _ = study.takes.counted("c")
    study.close()
    tamper(study.path, f"UPDATE signatures SET data = x'00' WHERE take = '{damaged}'")
    with Study.open(study.path) as reopened:
        review, shown = begin(reopened), {}
        assert review.unscreened == []
        while review.code:
            shown[review.code] = [finding.code for finding in review.takes[0].findings]
            review.approve()
    assert shown == {"a": [], "b": [], "c": ["damaged"]}
