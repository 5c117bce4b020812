"""An export is a finished database, and a public one tells nothing of those who refused."""

import json
import re
import shutil
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

import frictionless
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import sigcap
from sigcap.analysis.survey import survey
from sigcap.capture.derive import derive
from sigcap.capture.health import pressure_levels
from sigcap.capture.samples import Calibration
from sigcap.engine.norms import Norms, builtin_norms
from sigcap.exchange import encoding
from sigcap.exchange.datapackage import description_of
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.exchange.loading import open_corpus
from sigcap.findings import MEANINGS
from sigcap.flows.profiles import measuring_job, store_profiles
from sigcap.study.description import Description
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, OperatorAnswer
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, as_recording, synthetic_corpus
from tests.exchange.corpora import assert_same, awkward_writers, study_of
from tests.exchange.test_exporting import table
from tests.study.collecting import (
    ALL,
    NOTE,
    QUERY,
    capture,
    collect,
    new_study,
    short,
    tamper,
    write,
)

MARKUP = "=1+1 | *a* _b_ <b>c</b> [d](e) `f` &amp; ~~g~~ \\ #"
DESCRIPTION = Description(
    MARKUP, ["Author, First", "Zoë"], "A lab", "CC-BY-4.0", "Board 7/24", "Cite: this; that"
)
PROTOCOL = {
    "sets": ["genuine", "forgery", "spiral", "genuine", "forgery"],
    "tasks": {"spiral": {"prompt": f"Draw {MARKUP}", "takes": 2}},
    "questions": {
        "script": {"text": MARKUP, "choices": ["=Latin", "Greek"], "publishable": True},
        "hours": {"text": "Hours", "minimum": 0, "maximum": 80, "unit": "h", "publishable": True},
        "tremor": {"text": "A tremor?", "choices": ["never", "sometimes"]},
    },
}
START = datetime(2031, 3, 4, 12)


def come(study, monkeypatch, day, consent=ALL):
    """A whole visit by someone new, with a practice take before each set of forgeries."""
    moment = int((START + timedelta(day)).timestamp() * 1e6)
    monkeypatch.setattr("sigcap.study.takes.now", lambda: moment)
    replies = {"script": "=Latin", "hours": 2.5, "tremor": "sometimes"}
    code = study.signers.enrol(consent, replies=replies).code
    with study.transaction():
        study.schedule.begin_visit(code, operator="QZ", language="en")
        while step := study.schedule.advance(code):
            if step.target and step.number == 1:
                write(study, code, practice=True)
            write(study, code, replays=3)
        study.schedule.end_visit(code)
    return code


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Four signers on days 0, 2, 5 and 9, of whom the first refused. The last has version 2."""
    folder = tmp_path_factory.mktemp("lab")
    with (
        pytest.MonkeyPatch.context() as patch,
        new_study(folder, "lab", short(**PROTOCOL)) as study,
    ):
        study.describe(DESCRIPTION)
        study.codes = [come(study, patch, 0, Consent(forged=True))]
        study.codes += [come(study, patch, day) for day in (2, 5)]
        study.amend(study.protocol.adjusted(frame_mm=[60.0, 25.0]))
        study.codes.append(come(study, patch, 9))
        first, second, *_ = study.takes.counted(study.codes[3])[0]
        study.takes.set_findings(first, [QUERY, replace(NOTE, code="pressure_light")])
        study.takes.answer(first, OperatorAnswer.OVERRULED)
        study.takes.approve([first])
        study.takes.set_findings(second, [QUERY])
        yield study


@pytest.fixture(scope="module")
def public(lab, tmp_path_factory):
    return export(lab, tmp_path_factory.mktemp("public"), raw=True).folder


@pytest.fixture(scope="module")
def internal(lab, tmp_path_factory):
    return export(lab, tmp_path_factory.mktemp("internal"), "svc2004", internal=True).folder


def all_text(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "".join(f"{path.relative_to(folder)}\n{path.read_text('utf-8')}" for path in files)


def rendered(folder):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return markdown.render((folder / "README.md").read_text("utf-8"))


def errors_in(folder):
    return frictionless.validate(str(folder / "datapackage.json")).flatten(["type", "message"])


def run_example(folder, monkeypatch):
    (example,) = re.findall(
        "```python\n(.*?)\n```", (folder / "README.md").read_text("utf-8"), re.S
    )
    assert len(example.splitlines()) == 5
    monkeypatch.chdir(folder)
    exec(example, names := {})
    return names


def test_frictionless_validates_the_package_and_notices_a_wrong_cell(public, internal, tmp_path):
    assert errors_in(public) == errors_in(internal) == []
    copy = shutil.copytree(public, tmp_path / "copy")
    manifest = copy / "manifest.csv"
    manifest.write_bytes(manifest.read_bytes().replace(b",genuine,", b",real,", 1))
    assert {kind for kind, _ in errors_in(copy)} == {"constraint-error", "hash-count"}


def test_the_description_reaches_both_documents_as_text(public):
    package = frictionless.Package(str(public / "datapackage.json"))
    assert (package.title, package.licenses) == (MARKUP, [{"name": "CC-BY-4.0"}])
    assert [each["title"] for each in package.contributors] == ["Author, First", "Zoë", "A lab"]
    html, plain = rendered(public), MARKUP.replace("&", "&amp;").replace("<", "&lt;")
    plain = plain.replace(">", "&gt;")
    assert f"<h1>{plain}</h1>" in html
    assert f"<td>“Draw {plain}”, in 37.5" in html.replace("In protocol version 1: ", "")
    assert f"Their reply to “{plain}”" in html
    assert all(text in html for text in ("Board 7/24", "Cite: this; that", "First; Zoë"))
    assert "lacks its" not in html


@pytest.mark.parametrize("licence", ["https://example.org/terms", "For research only"])
def test_any_licence_gives_a_valid_package(tmp_path, licence):
    with new_study(tmp_path) as study:
        collect(study, 1)
        study.describe(Description("签名", licence=licence))
        result = export(study, tmp_path / "out", "png")
    assert result.missing == ["authors", "institution", "ethics reference", "citation"]
    assert errors_in(result.folder) == []
    assert licence in (result.folder / "datapackage.json").read_text("utf-8")
    assert "lacks its authors, institution, ethics reference and citation." in rendered(
        result.folder
    )


def test_the_readme_has_every_column_and_true_counts(public):
    readme, rows = (public / "README.md").read_text("utf-8"), table(public / "manifest.csv")
    files = "manifest.csv", "signers.csv", rows[0]["file"], rows[0]["raw_file"]
    for column in (column for file in files for column in table(public / file)[0]):
        assert f"\n| `{column}` |" in readme
    assert "12 genuine online signatures by 3 people, and 6 forgeries" in readme
    assert "6 takes of other tasks than signing: spiral (6)" in readme
    assert "over 8 days" in readme
    assert "version 1: 37.5 × 17.5 mm. In protocol version 2: 60 × 25 mm" in readme
    assert f"| `pressure_light` | {MEANINGS['pressure_light']} | 1 |" in readme


def test_every_finding_in_the_manual_has_a_meaning():
    manual = (Path(sigcap.__file__).parents[1] / "docs" / "checks.md").read_text("utf-8")
    cells = re.findall(r"^\| (`.*?`) \| (?:fault|query|note)", manual, re.M)
    assert set(re.findall(r"\w+", " ".join(cells))) == MEANINGS.keys()


def test_the_readmes_five_lines_load_it(lab, public, internal, tmp_path, monkeypatch):
    first = lab.corpus()[lab.codes[1]].genuine[0]
    assert np.allclose(run_example(public, monkeypatch)["points"][0].x_mm, first.x, atol=1e-4)
    assert list(run_example(internal, monkeypatch)["corpus"]) == lab.codes
    export(lab, tmp_path, "svg")
    assert b"<svg" in run_example(tmp_path, monkeypatch)["pictures"][0]


def test_each_version_of_the_protocol_reads_back(lab, public):
    assert [Protocol.load(path) for path in sorted((public / "protocol").iterdir())] == [
        version.protocol for version in lab.protocol_versions()
    ]


def test_the_manifest_tells_how_each_take_was_made(lab, public):
    takes = pd.read_csv(public / "manifest.csv")
    last = takes[takes.forger.fillna(takes.signer) == lab.codes[3]].sort_values("place")
    assert last.place.tolist() == list(range(1, 11))
    assert last.set.tolist() == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert last.role.tolist()[::2] == ["genuine", "forgery", "task", "genuine", "forgery"]
    assert last[["day", "visit", "protocol", "rate_hz"]].drop_duplicates().to_numpy().tolist() == [
        [7, 1, 2, 100]
    ]
    assert last.review.tolist()[:3] == ["approved", "open query", "not reviewed"]
    assert last.iloc[0][["findings", "answers"]].tolist() == [
        "not_this_signer pressure_light",
        "not_this_signer:overruled",
    ]
    forgery = last.iloc[2]
    assert (forgery.replays, forgery.practice_takes, forgery.training_attempts) == (3, 1, 0)
    assert takes.set_index("take").signer[forgery.shown] == forgery.signer == lab.codes[2]


def test_a_take_excluded_on_review_moves_no_other_to_another_set(tmp_path):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        study.takes.exclude(study.takes.by(code)[0].id, "")
        export(study, tmp_path / "out")
    assert [row["set"] for row in table(tmp_path / "out" / "manifest.csv")] == ["1", "2", "2"]


def test_a_public_export_keeps_secrets_and_an_internal_one_has_them(lab, public, internal):
    refuser = lab.signers.get(lab.codes[0])
    own = [take.id for take in lab.takes.by(refuser.code) if take.counts]
    secrets = refuser.code, refuser.id, *own, ",QZ", ",sometimes", "reply_tremor"
    told, kept = all_text(public), all_text(internal)
    assert [secret for secret in secrets if secret in told] == []
    assert all(secret in kept for secret in secrets)
    assert not re.search(rf"2031-|{date.today().year}-\d\d-", told + kept)
    assert "Do not publish" in kept
    person = table(public / "signers.csv")[0]
    assert (person["reply_script"], person["reply_hours"]) == ("'=Latin", "2.5")


def test_days_sets_and_places_leave_no_gap_for_a_refuser(lab, public):
    """The second signer forged the first, two days after them."""
    takes = pd.read_csv(public / "manifest.csv").query(
        "signer == @lab.codes[1] & role != 'forgery'"
    )
    assert takes.sort_values("place")[["day", "set", "place"]].to_numpy().tolist() == [
        [0, 1 + index // 2, 1 + index] for index in range(6)
    ]


def test_a_shown_take_that_is_not_exported_is_not_named(tmp_path):
    with new_study(tmp_path) as study:
        target, _ = collect(study, 2)
        shown = study.takes.imitating(target)[0].circumstances.shown
        study.takes.exclude(shown, "someone else's")
        export(study, tmp_path / "out")
    assert shown not in all_text(tmp_path / "out")


def test_tasks_lie_apart_and_are_no_signatures(lab, public, internal, tmp_path):
    rows = [row for row in table(public / "manifest.csv") if row["task"]]
    assert {(row["role"], Path(row["file"]).parent.as_posix()) for row in rows} == {
        ("task", "tasks/spiral")
    }
    assert np.allclose(
        sigcap.read(public / rows[0]["file"]).x, lab.takes.signature(rows[0]["take"]).x, atol=1e-4
    )
    for folder, published_only in ((public, True), (internal, False)):
        corpus = open_corpus(folder)
        assert (corpus.problems, corpus.doubts) == ((), [])
        assert_same(corpus, lab.corpus(published_only=published_only))
    imported = import_into(tmp_path / "new.sigcap", public)
    assert (imported.counts.takes, imported.problems) == (18, [])


def test_takes_saved_during_an_export_are_described_like_the_rest(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 2)
        export(study, tmp_path / "out", progress=lambda done, _: done == 1 and collect(study, 1))
    rows = table(tmp_path / "out" / "manifest.csv")
    assert len({row["forger"] for row in rows} - {""}) == 2
    assert all(row["place"] for row in rows)
    assert errors_in(tmp_path / "out") == []


def test_damage_costs_an_export_only_the_damaged_takes(tmp_path):
    with new_study(tmp_path, protocol=short(**PROTOCOL)) as study:
        (code,) = collect(study, 1)
        collect(study, 1, Consent())
        genuine, _, one_task, other_task, *_ = (take.id for take in study.takes.by(code))
    tamper(
        study.path,
        f"UPDATE takes SET findings = '[' WHERE id IN ('{genuine}', '{one_task}');"
        f"UPDATE signatures SET data = x'00' WHERE take = '{other_task}'",
    )
    result = export(study.path, tmp_path / "out")
    assert (result.takes, len(result.problems), result.left_out) == (3, 3, 8)


def test_an_export_without_a_study_is_a_database_too(tmp_path, monkeypatch):
    export(study_of(tmp_path, *awkward_writers()[2:]), tmp_path / "first")
    again = export(tmp_path / "first", tmp_path / "again")
    assert errors_in(again.folder) == errors_in(tmp_path / "first") == []
    assert "were collected is not recorded" in rendered(again.folder)
    assert len(run_example(again.folder, monkeypatch)["points"]) == 7
    assert not (again.folder / "protocol").exists()


def test_an_export_of_an_export_keeps_the_description_and_survives_a_broken_one(public, tmp_path):
    again = export(public, tmp_path / "again").folder
    assert description_of(open_corpus(again)) == DESCRIPTION
    for broken in ("{", "[]", '{"title": 1}', '{"licenses": [{}]}', '{"contributors": ["a"]}'):
        (again / "datapackage.json").write_text(broken)
        assert description_of(open_corpus(again)) == Description()


def test_raw_samples_give_the_pressure_levels_and_lie_on_the_signature_in_millimetres(tmp_path):
    recording = as_recording(SyntheticSigner(1).sign(1)[0])
    recording.samples["pressure"] = np.rint(recording.samples["pressure"] * 1023) / 1023
    pen = derive(replace(recording, calibration=Calibration(0.1, 0.2, "sheet", "")))
    with new_study(tmp_path) as study:
        code = study.signers.enrol(ALL).code
        for take in (pen, derive(replace(recording, calibration=None))):
            study.takes.save(Draft(study.schedule.advance(code), take))
        export(study, tmp_path / "out", raw=True)
    rows = table(tmp_path / "out" / "manifest.csv")
    assert [row["pressure_levels"] for row in rows] == ["1024", "1024"]
    calibrated, plain = (pd.read_csv(tmp_path / "out" / row["raw_file"]) for row in rows)
    ink = calibrated[calibrated.contact == 1]
    for samples, points in ((ink.x_mm, pen.signature.x), (ink.y_mm, pen.signature.y)):
        assert samples.iloc[[0, -1]].tolist() == pytest.approx(points[[0, -1]], abs=0.05)
    assert plain.x_mm.isna().all()
    assert plain.x.tolist() == calibrated.x.tolist()


@pytest.mark.parametrize("levels", [256, 1024, 8192, None])
def test_a_devices_pressure_levels_are_measured(levels):
    pen = capture(SyntheticSigner(1, duration=4).sign(1)[0])
    samples = pen.recording.samples.copy()
    if levels:
        samples["pressure"] = np.rint(samples["pressure"] * (levels - 1)) / (levels - 1)
    found = pressure_levels(replace(pen, recording=replace(pen.recording, samples=samples)))
    assert found == (levels and pytest.approx(levels, abs=1))


@pytest.fixture
def measured(tmp_path, monkeypatch):
    """Four writers with cached profiles, each forged by the next two. It lists who is measured."""
    writers = synthetic_corpus(4, genuine=5, forgeries=10).values()
    with Study.open(study_of(tmp_path, *writers)) as study:
        store_profiles(study, measuring_job(study)())
        study.measured, measure = [], encoding.measure
        monkeypatch.setattr(
            encoding, "measure", lambda w, **how: study.measured.append(w.id) or measure(w, **how)
        )
        yield study


def assert_measures_are_those_of_its_files(folder):
    people = {row["signer"]: row for row in table(folder / "signers.csv")}
    for code, profile in survey(sigcap.load(folder), forgers=False).profiles.items():
        assert people[code]["animals"].split() == list(profile.animals)
        for name in ("personal_entropy", "relative_entropy", "strength"):
            assert float(people[code][name]) == pytest.approx(getattr(profile, name), rel=0.01)


def test_cached_profiles_serve_unless_they_hold_a_refusers_forgeries(measured, tmp_path):
    codes = list(measured.corpus())
    export(measured, tmp_path / "all")
    assert measured.measured == []
    assert_measures_are_those_of_its_files(tmp_path / "all")

    measured.signers.set_consent(codes[2], Consent())
    export(measured, tmp_path / "some")
    assert measured.measured == codes[:2]
    assert_measures_are_those_of_its_files(tmp_path / "some")


def test_adopted_norms_lose_what_could_be_a_refusers(tmp_path):
    builtin = builtin_norms()
    scales = {
        k: replace(
            at, pe=at.pe.times(2), quantiles=dict.fromkeys(at.quantiles, tuple(range(7001, 7022)))
        )
        for k, at in builtin.scales.items()
    }
    with new_study(tmp_path) as study:
        collect(study, 1), collect(study, 1, Consent())
        study.adopt_norms(Norms("ours", "all 2 writers", scales).to_json())
        export(study, tmp_path / "out")
    carried = json.loads(sigcap.load(tmp_path / "out").norms)
    assert carried["scales"]["10"]["pe"]["low"] == 2 * builtin.pe_boundaries(10).low
    assert "7021" not in str(carried["scales"]["10"]["quantiles"])
    assert "all 2 writers" not in all_text(tmp_path / "out")
