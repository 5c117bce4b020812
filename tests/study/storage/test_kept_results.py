import pytest

import sigcap
from sigcap.analysis.evaluation import Evaluator, evaluate
from sigcap.analysis.report.data import collect_data
from sigcap.analysis.scores import DEFAULT_PLAN, ScoringPlan
from sigcap.analysis.survey import Surveyor, survey
from sigcap.corpus import Writer
from sigcap.parallel import unreported
from sigcap.study.importing import import_corpus
from sigcap.study.storage import derived_cache, kept_results
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import synthetic_corpus
from tests.study.collecting import ALL, collect, new_study, tamper, visit

worked_on = []


def take_ids(writer: Writer):
    worked_on.append(writer.id)
    return [take.id for take in writer.genuine_takes + writer.forged_takes]


def measure(path, passphrase=None):
    """Who had to be worked on. The results must be those of working on everyone."""
    with sigcap.load(path, passphrase=passphrase) as corpus:
        worked_on.clear()
        (results,), names = corpus.measured([take_ids]), set(worked_on)
        assert list(results.values()) == list(corpus.map(take_ids))
        return names


def kept_files(home):
    return list((home / "results").iterdir())


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 4)
        yield study


def test_only_writers_whose_takes_changed_are_worked_on_again(study):
    before = study.path.read_bytes()
    codes = list(study.corpus())
    assert measure(study.path) == set(codes)
    assert measure(study.path) == set()
    assert study.path.read_bytes() == before

    study.takes.exclude(study.takes.imitating(codes[0])[0].id, "wrong target")
    assert measure(study.path) == {codes[0]}
    newcomer = study.signers.enrol(ALL).code
    targets = {take.target for take in visit(study, newcomer) if take.target}
    assert measure(study.path) == {newcomer, *targets}


def test_a_change_counts_before_it_is_committed(study):
    take = study.takes.by(min(measure(study.path)))[0].id
    with study.transaction():
        study.takes.exclude(take, "a slip")
        assert not any(take in ids for ids in study.corpus().measured([take_ids])[0].values())


def test_a_survey_is_the_same_from_kept_results(tmp_path):
    with new_study(tmp_path) as study:
        import_corpus(study, synthetic_corpus(3, genuine=5, forgeries=5), "test")
        corpus, steps = study.corpus(), []
        first = survey(corpus).as_json()
        assert survey(corpus, lambda *step: steps.append(step)).as_json() == first
        assert steps == []
        assert (bool(first["forgers"]), survey(corpus, forgers=False).forgers) == (True, [])


def test_a_report_surveys_only_who_changed_and_says_the_same(tmp_path, monkeypatch):
    with new_study(tmp_path) as study:
        import_corpus(study, synthetic_corpus(3, genuine=6, forgeries=5), "test")
        changed = survey(study.corpus()).profiles.popitem()[0]
        study.takes.exclude(study.takes.counted(changed)[0][0], "a slip")
        surveyed, measure_writer = [], Surveyor.__call__
        monkeypatch.setattr(
            Surveyor, "__call__", lambda self, w: surveyed.append(w.id) or measure_writer(self, w)
        )
        data = collect_data(study, unreported, False, False, 0, DEFAULT_PLAN)
        assert surveyed == [changed]
        assert data.survey.profiles == survey(study.corpus().subset()).profiles


def test_scores_are_kept_for_the_same_draws_only(tmp_path, monkeypatch):
    scored, score_writer = [], Evaluator.__call__
    monkeypatch.setattr(
        Evaluator, "__call__", lambda self, w: scored.append(w.id) or score_writer(self, w)
    )

    def writers_scored(**options):
        scored.clear()
        found, count = evaluate(study.corpus(), **options).as_json(), len(scored)
        assert found == evaluate(study.corpus().subset(), **options).as_json()
        return count

    with new_study(tmp_path) as study:
        import_corpus(study, synthetic_corpus(3, genuine=7, forgeries=5), "test")
        assert [writers_scored(), writers_scored()] == [3, 0]
        scored.clear()
        collect_data(study, unreported, False, False, 0, DEFAULT_PLAN)
        assert scored == []

        # Everyone's scores rest on the takes that serve as random forgeries.
        stranger = next(iter(evaluate(study.corpus()).draws.values()))[0].random[0]
        study.takes.exclude(stranger.id, "a slip")
        assert writers_scored() == 3
        for options in ({"seed": 1}, {"plan": ScoringPlan(3)}, {"verifiers": ["local"]}):
            assert writers_scored(**options) == 3


def test_other_code_uses_nothing_that_this_code_kept(study, monkeypatch):
    everyone = measure(study.path)
    code = min(everyone)
    study.derived_cache.put(code, "pe", "2.5", study.derived_cache.revision(code))
    study.derived_cache.write()
    assert study.derived_cache.all("pe") == {code: "2.5"}
    for module in (kept_results, derived_cache):
        monkeypatch.setattr(module, "code_digest", lambda: "a later one")
    assert (measure(study.path), study.derived_cache.all("pe")) == (everyone, {})


def test_damage_after_an_analysis_is_named_every_time(study):
    take = study.takes.by(min(measure(study.path)))[0].id
    tamper(study.path, f"UPDATE signatures SET data = x'00' WHERE take = '{take}'")
    for _ in range(2):
        with sigcap.load(study.path) as corpus:
            assert not any(take in ids for ids in corpus.measured([take_ids])[0].values())
            assert [take in problem for problem in corpus.problems] == [True]


def test_nothing_is_kept_in_the_clear(tmp_path, private_home):
    with new_study(tmp_path, passphrase="four plain words") as study:
        (code,) = collect(study, 1)
    assert [measure(study.path, "four plain words") for _ in range(2)] == [{code}, set()]
    (file,) = kept_files(private_home)
    assert code.encode() not in file.read_bytes()


def test_a_withdrawal_deletes_them_here_and_voids_them_elsewhere(study, private_home):
    leaver, *others = sorted(measure(study.path))
    (file,) = kept_files(private_home)
    on_another_computer = file.read_bytes()
    withdraw(study, leaver)
    assert kept_files(private_home) == []
    file.write_bytes(on_another_computer)
    assert kept_results.KeptResults(study.store, take_ids, []).fingerprints == {}
    assert measure(study.path) == set(others)


def test_nothing_is_kept_of_someone_who_withdraws_during_the_analysis(study, private_home):
    leaver = min(study.corpus())

    def withdraw_at_the_end(done, total):
        if done == total:
            withdraw(study, leaver)

    with Study.open(study.path, read_only=True) as reader:
        reader.corpus().measured([take_ids], withdraw_at_the_end)
    assert kept_files(private_home) == []


@pytest.mark.parametrize("spoilt", [slice(0, 50), slice(-2000, -1950)])
def test_a_damaged_file_is_made_again(study, private_home, spoilt):
    everyone = measure(study.path)
    (file,) = kept_files(private_home)
    content = bytearray(file.read_bytes())
    content[spoilt] = bytes(50)
    file.write_bytes(content)
    assert [measure(study.path) for _ in range(2)] == [everyone, set()]


def test_an_analysis_needs_no_folder_to_keep_them_in(study, private_home):
    (private_home / "results").write_text("A file, where the folder should be.")
    assert measure(study.path) == measure(study.path) == set(study.corpus())
