import pytest

from sigcap.corpus import Corpus, Writer
from sigcap.errors import SigcapError
from sigcap.study.importing import ImportCounts, import_corpus, import_study
from sigcap.study.integrity import check_integrity
from sigcap.study.signers import Consent
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import synthetic_corpus
from tests.study.collecting import collect, contents, new_study


def data_set(seed=0, genuine=3):
    return synthetic_corpus(3, seed, genuine=genuine, forgeries=2)


def described(corpus):
    return {
        writer.id: [
            (take.session, take.forger, take.kind, take.device, take.signature.y.tobytes())
            for take in writer.genuine_takes + writer.forged_takes
        ]
        for writer in corpus.values()
    }


def test_an_import_reads_back_the_same_and_can_be_exported(study):
    assert import_corpus(study, data_set(), "here") == ImportCounts(writers=3, takes=15)
    assert described(study.corpus(published_only=True)) == described(data_set())
    assert (check_integrity(study).problems, study.overview.gaps()) == ([], [])
    assert study.takes.by(collect(study, 1)[0])[-1].target is None


def test_importing_again_adds_only_what_is_new_even_from_another_place(study):
    import_corpus(study, data_set(), "here")
    assert import_corpus(study, data_set(), "moved") == ImportCounts(present=15)
    assert import_corpus(study, data_set(genuine=4), "moved") == ImportCounts(takes=3, present=15)
    assert described(study.corpus()) == described(data_set(genuine=4))


def test_the_same_label_in_another_data_set_is_another_person(study):
    import_corpus(study, data_set(), "here")
    import_corpus(study, data_set(seed=1), "there")
    corpus = study.corpus()
    assert [len(writer.genuine) for writer in corpus.values()] == [3] * 6
    assert list(corpus)[:3] == ["W001", "W002", "W003"]


def test_a_writer_without_takes_is_not_enrolled(study):
    assert import_corpus(study, Corpus.of("unreadable", [Writer("1")]), "here") == ImportCounts()


def test_duplicates_within_a_data_set_are_kept(study):
    take = data_set()["W001"].genuine_takes[0]
    twice = Corpus.of("twice", [Writer("1", (take, take))])
    assert [import_corpus(study, twice, "here").takes for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("origin", ["here", "moved"])
def test_an_import_does_not_bring_back_someone_who_withdrew(study, origin):
    import_corpus(study, data_set(), "here")
    withdraw(study, "W002")
    before = contents(study), study.signers.all()
    assert import_corpus(study, data_set(genuine=3), origin) == ImportCounts(present=8, withdrawn=7)
    assert (contents(study), study.signers.all()) == before


def test_consent_comes_along_from_another_study(study, tmp_path):
    with new_study(tmp_path, "other") as other:
        collect(other, 1, Consent(forged=True))
        public = collect(other, 1)
        import_study(study, other)
    assert list(study.corpus(published_only=True)) == public


def test_what_was_not_to_be_published_stays_so(study):
    whole = data_set()
    import_corpus(study, Corpus("Set", whole, whole.get, unpublished={"W002"}), "here")
    published = study.corpus(published_only=True)
    assert {code: len(writer.forgeries) for code, writer in published.items()} == {
        "W001": 0,
        "W003": 2,
    }


def test_a_failed_import_adds_nothing(study):
    def fetch(writer_id):
        if writer_id == "W003":
            raise SigcapError("Unreadable.")
        return data_set()[writer_id]

    with pytest.raises(SigcapError, match="Unreadable"):
        import_corpus(study, Corpus("broken", data_set(), fetch), "here")
    assert study.signers.all() == []
