import pickle
from dataclasses import replace
from operator import attrgetter

import psutil
import pytest

import sigcap
from sigcap.corpus import Corpus, Take, Writer, most_typical
from sigcap.engine.norms import builtin_norms
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.exporting import export
from sigcap.exchange.loading import open_corpus
from sigcap.study.signers import Consent
from sigcap.synthetic import SyntheticSigner
from tests.exchange.corpora import assert_same
from tests.formats import files
from tests.formats.files import save
from tests.study.collecting import collect, new_study


@pytest.fixture
def study_path(tmp_path):
    """Two signers, of whom the second refuses publication."""
    with new_study(tmp_path) as study:
        collect(study, 1)
        collect(study, 1, Consent())
        study.adopt_norms(builtin_norms().to_json())
    return study.path


@pytest.fixture
def folder(tmp_path):
    """Two good writers, and between them one whose only file is empty."""
    save(tmp_path, "set/ann/1.svc", files.svc())
    save(tmp_path, "set/bo/1.svc", "")
    save(tmp_path, "set/cy/1.svc", files.svc())
    return tmp_path / "set"


def is_open(path):
    return str(path) in (file.path for file in psutil.Process().open_files())


def test_closing_a_loaded_study_releases_its_file(study_path):
    with sigcap.load(study_path) as corpus:
        assert all(writer.genuine for writer in corpus.values())
        assert is_open(study_path)
    assert not is_open(study_path)
    corpus.close()


def test_closing_a_subset_leaves_the_corpus_open(study_path):
    with sigcap.load(study_path) as corpus:
        corpus.subset(session=1).close()
        assert is_open(study_path)


def test_closing_the_corpus_of_an_open_study_leaves_the_study_open(tmp_path):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        study.corpus().close()
        assert study.corpus()[code].genuine


def test_a_subset_of_a_study_keeps_consents_and_norms_and_pickles(study_path):
    with sigcap.load(study_path) as corpus:
        first, refuser = corpus
        subset = corpus.subset([refuser, "nobody"])
        for copy in (subset, pickle.loads(pickle.dumps(subset))):
            assert (copy.unpublished, copy.norms) == ({refuser}, builtin_norms().to_json())
            assert copy.is_study
            assert_same(copy, {refuser: corpus[refuser]})
            with pytest.raises(KeyError):
                copy[first]


def test_a_subset_of_a_data_set_keeps_consents_and_problems_and_pickles(study_path, tmp_path):
    export(study_path, tmp_path / "lab", internal=True)
    next((tmp_path / "lab").rglob("*_g01.csv")).unlink()
    with open_corpus(tmp_path / "lab") as corpus:
        _, refuser = corpus
        copy = pickle.loads(pickle.dumps(corpus.subset([refuser])))
        assert (copy.unpublished, copy.problems) == ({refuser}, corpus.problems)
        assert len(copy.problems) == 1
        assert_same(copy, {refuser: corpus[refuser]})


def test_one_session_keeps_the_forgeries_of_all():
    signature = SyntheticSigner(1).sign(1)[0]
    first, second = Take("a", signature, 1), Take("b", signature, 2)
    later = Corpus.of("set", [Writer("ann", (first, second), (first,))]).subset(session=2)
    assert later.name == "set, session 2"
    assert later["ann"] == Writer("ann", (second,), (first,))


def test_a_data_set_finds_its_problems_as_it_is_read(folder):
    data_set = DataSet(folder)
    assert (list(data_set), data_set.problems) == (["ann", "bo", "cy"], ())
    for _ in range(2):
        assert list(data_set.map(attrgetter("id"))) == ["ann", "bo", "cy"]
        assert data_set.problems == (f"{folder / 'bo' / '1.svc'}: the file is empty.",)
    data_set.read_all()
    assert list(data_set) == ["ann", "cy"]
    with pytest.raises(KeyError):
        data_set["bo"]


def test_a_data_set_is_cached_until_closed_and_pickles_without_its_cache(folder):
    with open_corpus(folder) as corpus:
        copy = pickle.loads(pickle.dumps(corpus))
        assert next(corpus.map(lambda writer: writer)) is corpus["ann"]
        assert copy["ann"] is not copy["ann"]
        assert_same(copy, corpus)
    assert corpus["ann"] is not corpus["ann"]


def test_the_most_typical_signature_lies_between_the_others():
    middle = SyntheticSigner(1).sign(1)[0]
    narrow, wide = (replace(middle, x=middle.x * factor) for factor in (0.7, 1.4))
    assert most_typical([narrow, wide, middle]) == 2
