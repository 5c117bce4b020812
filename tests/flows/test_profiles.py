"""A signer has one animal: on the screens, during a visit, in `analyze` and in an export."""

import shutil

import pytest

import sigcap
from sigcap.analysis.survey import survey
from sigcap.engine.norms import builtin_norms
from sigcap.exchange.exporting import export
from sigcap.flows.live_checks import LiveChecks
from sigcap.flows.profiles import measuring_job, norms_and_profiles, store_profiles
from sigcap.study.study import Study


@pytest.fixture
def study(demo_study, tmp_path):
    with Study.open(shutil.copy(demo_study, tmp_path)) as study:
        if job := measuring_job(study):
            store_profiles(study, job())
        yield study


def labels(profiles):
    return {
        code: (each.animals, each.re_range, each.re_boundaries) for code, each in profiles.items()
    }


def test_the_screens_a_visit_and_the_commands_agree(study):
    norms, stored = norms_and_profiles(study)
    assert norms.name == study.name
    assert labels(stored) == labels(survey(study.corpus(), forgers=False).profiles)

    code = next(iter(stored))
    live = LiveChecks(study, code, lambda job, then, _: then(job()), lambda _: None)
    live.assess_signer()
    assert (live.profiles[code].norms, live.profiles[code].animals) == (norms, stored[code].animals)


def test_an_export_has_the_animals_of_its_study(study, tmp_path):
    export(study, tmp_path / "out", "svc2004")
    exported = survey(sigcap.load(tmp_path / "out"), forgers=False).profiles
    stored = norms_and_profiles(study)[1]
    assert {code: each.animals for code, each in exported.items()} == {
        code: each.animals for code, each in stored.items()
    }


def test_an_export_carries_adopted_norms(demo_study, tmp_path):
    with Study.open(shutil.copy(demo_study, tmp_path)) as study:
        study.adopt_norms(builtin_norms().to_json())
        export(study, tmp_path / "out")
    folder = sigcap.load(tmp_path / "out")
    assert (folder.norms, folder.problems) == (builtin_norms().to_json(), ())
