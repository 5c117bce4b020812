import base64
import csv
import os
import re
from collections import defaultdict
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from defusedxml import ElementTree

import sigcap
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.report import tables_folder, write_report
from sigcap.analysis.report.document import TABLE_NAMES, Document
from sigcap.analysis.scores import ScoringPlan
from sigcap.analysis.tables import percent
from sigcap.corpus import Corpus, Writer
from sigcap.errors import SigcapError
from sigcap.exchange.exporting import export
from sigcap.flows.demo import create_demo
from sigcap.study.description import Description
from sigcap.study.signers import Consent, Details
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.analysis.corpora import in_two_sessions, signing_in
from tests.study.collecting import FAULT, collect, new_study, short

MARKUP = "=1+<script>alert($x$)</script>"


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.html = path, path.read_text("utf-8")
        self.tags = defaultdict(list)
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag].append(dict(attributes))

    def table(self, name):
        with (tables_folder(self.path) / f"{name}.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def embedded(self, kind):
        return list(map(base64.b64decode, re.findall(f'"data:{kind};base64,([^"]*)"', self.html)))

    @property
    def shown(self):
        return set(re.findall('alt="A signature of ([^"]*)"', self.html))

    @property
    def everything(self):
        """All the text that leaves with the report, however it is encoded."""
        files = [file.read_bytes() for file in tables_folder(self.path).iterdir()]
        parts = files + self.embedded("text/csv") + self.embedded(r"image/svg\+xml")
        return re.sub('"data:[^"]*"', "", self.html) + b"".join(parts).decode()


def report_on(source, folder, **options):
    write_report(source, folder / "report.html", **options)
    return Report(folder / "report.html")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Six synthetic signers, of whom the second refused publication and the last is unforged."""
    path = tmp_path_factory.mktemp("private-place") / "demo.sigcap"
    create_demo(path, 6)
    with Study.open(path) as study:
        study.codes = [signer.code for signer in study.signers.all()]
        study.signers.set_consent(study.codes[1], Consent(forged=True))
        takes = study.takes.by(study.codes[0])
        study.takes.exclude(takes[0].id, "a private remark")
        study.takes.annotate(takes[1].id, "a private note")
        study.takes.set_findings(takes[2].id, [FAULT])
        yield study


@pytest.fixture(scope="module")
def full(study, tmp_path_factory):
    return report_on(study, tmp_path_factory.mktemp("out"), signatures=True, seed=7)


def test_the_page_needs_nothing_outside_itself(full):
    links = [
        v for tags in full.tags.values() for t in tags for k, v in t.items() if k in ("src", "href")
    ]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert not full.tags["script"]
    assert all(image["alt"] for image in full.tags["img"])
    charts = full.embedded(r"image/svg\+xml")
    assert len(charts) == 14
    assert all(ElementTree.fromstring(chart).tag.endswith("svg") for chart in charts)
    assert not re.search(r"\b(nan|None|inf)\b", full.everything)


def test_tables_hold_what_the_library_computes(study, full):
    corpus = study.corpus()
    row = full.table("writers")[0]
    usable = corpus[row["Writer"]].genuine
    chosen = [usable[round(i * (len(usable) - 1) / 9)] for i in range(10)]
    assert float(row["PE"]) == pytest.approx(sigcap.personal_entropy(chosen))
    local = evaluate(corpus, verifiers=["local"], seed=7).verifiers["local"]
    rates = full.table("error-rates")[0]
    assert float(rates["EER"]) == local.overall.eer
    assert (
        float(rates["95 % interval from"]),
        float(rates["95 % interval to"]),
    ) == local.overall.eer_interval
    assert f"{100 * local.overall.eer:.1f}\N{NO-BREAK SPACE}%" in full.html
    assert float(full.table("error-rates-random")[0]["EER"]) == local.random.eer
    assert {"What": "Seed of the draws and resamples", "Value": "7"} in full.table("versions")


def test_it_opens_with_the_results_and_ends_with_references_and_the_cluster_indices(full):
    opening, _, body = full.html.partition("<main>")
    rates = {row["Verifier"]: float(row["EER"]) for row in full.table("error-rates")}
    assert f"tuned verifier has an equal error rate (EER) of {percent(rates['tuned'])}" in opening
    assert f"have {percent(rates['local'])} by DTW and {percent(rates['global'])} by" in opening
    text, _, back = body.partition('id="references"')
    references, _, appendix = back.partition('id="appendix"')
    cited = set(re.findall(r"([A-Z][\w-]+)(?: et al\.| and [\w-]+),? \(?(20\d\d)", opening + text))
    assert len(cited) == references.count("<li>") == 4
    assert all(re.search(rf"<li>(\S+\. )?{name}.*\({year}\)", references) for name, year in cited)
    assert "Krzanowski" in appendix
    assert "Krzanowski" not in opening + text
    assert ">PE (bit/s)<" in text


def test_a_published_report_describes_the_database_as_its_export_does(tmp_path):
    protocol = short(sets=["genuine", "forgery", "loop"], tasks={"loop": {"prompt": "A loop"}})
    with new_study(tmp_path, protocol=protocol) as study:
        study.describe(Description(MARKUP, ["An author"], licence="CC0-1.0"))
        collect(study, 2), collect(study, 1, Consent(forged=True))
        report = report_on(study, tmp_path, published_only=True)
        export(study, tmp_path / "out")
    summary = (tmp_path / "out" / "README.md").read_text("utf-8").splitlines()[2]
    assert "by 2 people" in summary
    assert "loop (2)" in summary
    assert f'<p class="summary">{summary}</p>' in report.html
    assert "<dt>Licence</dt><dd>CC0-1.0</dd>" in report.html
    assert "<dt>Citation</dt><dd>not stated</dd>" in report.html
    assert not report.tags["script"]


def test_counts_faults_and_gaps(full):
    assert [row["Takes"] for row in full.table("signatures")] == ["148", "75"]
    reasons = {(row["Status"], row["Reason"]) for row in full.table("redos")}
    assert reasons == {("redone", "fault: dot"), ("excluded", "the operator's choice")}
    assert full.table("protocol")[1]["Value"] == "5 genuine, then 5 forgeries; 5 times"
    assert "no forgeries" in full.table("writers")[-1]["Remarks"]


def test_nothing_private_leaves(study, full):
    refused = study.codes[1]
    assert study.codes[2] in full.shown
    assert refused not in full.shown
    assert len(full.table("writers")) == 5
    for private in (refused, "a private", "private-place", str(full.path.parent)):
        assert private not in full.everything
    assert len(full.embedded("image/png")) >= len(full.shown)
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in full.path.parent.rglob("*")} == {0}


def test_published_only_leaves_the_refuser_out_and_no_signature_shows_unasked(study, tmp_path):
    report = report_on(study, tmp_path, published_only=True, plan=ScoringPlan(3, first=True))
    assert "first 3. Probes" in report.html
    assert report.table("signatures")[0]["Takes"] == "123"
    assert not report.shown
    assert not report.embedded("image/png")


def test_a_report_leaves_no_table_of_the_one_that_it_replaces(study, tmp_path):
    def tables():
        return {file.stem for file in tables_folder(tmp_path / "report.html").iterdir()}

    report_on(study, tmp_path)
    assert tables() == set(TABLE_NAMES) - {"session-changes"}
    report_on(study, tmp_path, published_only=True, overwrite=True)
    assert {"takes", "redos"} & tables() == set()
    assert "writers" in tables()


def test_published_only_is_the_same_with_and_without_a_refuser(tmp_path):
    with new_study(tmp_path) as study:
        (agreed,) = collect(study, 1)
        study.signers.set_details(agreed, Details(handedness="right"))
        before = report_on(study, tmp_path, published_only=True).everything
        (refused,) = collect(study, 1, Consent(forged=True))
        study.signers.set_details(refused, Details(handedness="left"))
        study.takes.set_findings(study.takes.by(refused)[0].id, [FAULT])
        after = report_on(study, tmp_path, published_only=True, overwrite=True).everything
    assert "Handedness: right" in after
    assert sorted(after.splitlines()) == sorted(before.splitlines())


def test_published_only_is_abandoned_if_someone_refuses_meanwhile(tmp_path, monkeypatch):
    def refuse(*_):
        study.signers.set_consent(code, Consent())
        return "The page."

    monkeypatch.setattr(Document, "render", refuse)
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        with pytest.raises(SigcapError, match="refused publication meanwhile"):
            report_on(study, tmp_path, published_only=True)
    assert not list(tmp_path.glob("report*"))


@pytest.mark.parametrize("exported", [False, True])
def test_a_refusal_holds_in_a_loaded_study_and_in_an_internal_export(tmp_path, exported):
    with new_study(tmp_path) as study:
        (agreed,), (refused,) = collect(study, 1), collect(study, 1, Consent(forged=True))
        export(study, tmp_path / "internal", internal=True)
    corpus = sigcap.load(tmp_path / "internal" if exported else study.path)
    report = report_on(corpus, tmp_path, signatures=True)
    assert agreed in report.everything
    assert refused not in report.everything
    assert "No writer has the five usable" in report.html
    with pytest.raises(SigcapError, match="may not be published"):
        write_report(corpus, tmp_path / "other.html", published_only=True)


def test_names_stay_text_and_paths_stay_home(tmp_path):
    writers = [replace(signing_in([2])["1"], id=MARKUP), Writer("unsigned")]
    corpus = Corpus.of(MARKUP, writers, problems=["/home/someone/U1S1.TXT: the file is empty."])
    report = report_on(corpus, tmp_path, signatures=True)
    assert not report.tags["script"]
    assert [row["Writer"] for row in report.table("writers")] == [f"'{MARKUP}", "unsigned"]
    assert "/home/someone" not in report.everything
    assert "could not be read, and are left out: 1." in report.html
    assert "there is no RE" in report.html


def test_two_sessions_are_compared(tmp_path):
    report = report_on(in_two_sessions([4, 4, 1], [4, 1, 1]), tmp_path, signatures=True)
    assert {"2, session 1", "2, session 2"} == {name for name in report.shown if "," in name}
    assert "1 of 3 writers" in report.html
    assert report.table("session-changes")[0]["Went to high"] == "1"


@pytest.mark.parametrize("taken", ["report.html", "report-tables"])
def test_nothing_is_overwritten_unasked(tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(SigcapError, match="exists already"):
        report_on(Corpus.of("empty", []), tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(taken, "mine")]


def test_overwriting_replaces_named_rows_and_spares_other_files(tmp_path):
    report_on(Corpus.of("one", [Writer("gone")]), tmp_path)
    (mine := tmp_path / "report-tables" / "mine.csv").write_text("mine")
    report = report_on(Corpus.of("empty", []), tmp_path, overwrite=True)
    assert "gone" not in report.everything
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("name", ["study.sigcap", "missing/report.html"])
def test_an_unfit_destination_is_refused_even_with_force(tmp_path, name):
    with pytest.raises(SigcapError, match="report"):
        write_report(Corpus.of("empty", []), tmp_path / name, overwrite=True)


def test_a_failure_leaves_no_file(tmp_path, monkeypatch):
    render = Document.render

    def then_fail(document, folder):
        render(document, folder)
        raise OSError("No space left on device")

    monkeypatch.setattr(Document, "render", then_fail)
    with pytest.raises(OSError, match="No space"):
        report_on(Corpus.of("empty", []), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_withdrawal_names_a_report_that_lists_the_signer(tmp_path):
    with new_study(tmp_path) as study:
        (agreed,), (refused,) = collect(study, 1), collect(study, 1, Consent(forged=True))
        report = report_on(study, tmp_path)
        assert withdraw(study, refused).exports == []
        (listed,) = withdraw(study, agreed).exports
    assert (
        f"{report.path}, and any tables beside them, list their code and measures" in listed.advice
    )


def test_a_count_of_one_has_no_plural(tmp_path):
    words = report_on(in_two_sessions([2], [2]), tmp_path).html
    assert "1 labelled writer," in words
    assert re.findall(r"(?<![\d.,])1 (?:\w+ )?(?:writers|people|forgers|writer are)", words) == []
