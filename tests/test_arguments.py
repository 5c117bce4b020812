"""Every public function, against every kind of bad argument."""

import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sigcap
from sigcap import Corpus, SigcapError, Signature, Writer
from sigcap.analysis.comparison import compare
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.report import write_report
from sigcap.analysis.survey import survey
from sigcap.corpus import Take
from sigcap.engine.coach import Coach
from sigcap.engine.likeness import likeness
from sigcap.engine.profile import profile_writer
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, Step
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

SIGNER = SyntheticSigner(2, duration=1.5)
ONE, *FIVE = SIGNER.sign(6)
CORPUS = Corpus.of("one", [Writer("ann", [Take("1", ONE)])])
LINE = np.linspace(0, 1, 50)

MALFORMED = [
    replace(ONE, x=np.where(ONE.t > 1, np.nan, ONE.x)),
    replace(ONE, y=ONE.y + np.inf),
    replace(ONE, x=ONE.x * 1e200),
    replace(ONE, pressure=ONE.pressure * np.nan),
    replace(ONE, y=ONE.y[:-1]),
    replace(ONE, x=np.c_[ONE.x, ONE.y]),
    replace(ONE, x=1.0),
    replace(ONE, y=None),
    replace(ONE, contact=ONE.contact & False),
    Signature([], [], [], []),
]
NEVER_RIGHT = [object(), np.nan, 1j, b"bytes", np.zeros((9, 2)), np.array(3), [None], *MALFORMED]
DEGENERATE = [
    Signature([0], [0], [True], [False]),
    Signature(LINE * 0, LINE * 0, LINE >= 0, LINE < 0),
    Signature(LINE, LINE, LINE >= 0, LINE >= 0),
    replace(ONE, contact=ONE.t == 0),
    replace(ONE, x=ONE.x * 1e14, y=ONE.y * 1e14),
    replace(ONE, x=ONE.x * 1e-200, y=ONE.y * 1e-200),
    replace(ONE, pressure=ONE.pressure * 0),
]


def template(verifier="tuned"):
    return sigcap.enroll(FIVE, verifier)


def model():
    return sigcap.fit_writer_model(FIVE)


def study():
    return Study.create("open.sigcap", Protocol.load("enrolment"))


def signer_in(study):
    return study.signers.enrol(Consent()).code


# Each name gives its function, and good values for the arguments that it needs.
CALLS = {
    "Corpus": lambda: (Corpus, "name", ["ann"], CORPUS.get),
    "Corpus.of": lambda: (Corpus.of, "name", [Writer("ann")]),
    "Corpus.map": lambda: (CORPUS.map, repr),
    "Corpus.subset": lambda: (CORPUS.subset,),
    "Writer": lambda: (Writer, "ann"),
    "Signature": lambda: (Signature.from_points, LINE, LINE, LINE),
    "read": lambda: (sigcap.read, Path("line.csv")),
    "load": lambda: (sigcap.load, Path("line.csv")),
    "check": lambda: (sigcap.check, ONE, FIVE),
    "check, imitating": lambda: (sigcap.check, ONE, FIVE, True),
    "pause_limit": lambda: (sigcap.pause_limit, ONE, FIVE),
    "check_enrolment": lambda: (sigcap.check_enrolment, FIVE),
    "dtw_distances": lambda: (sigcap.dtw_distances, FIVE),
    "personal_entropy": lambda: (sigcap.personal_entropy, FIVE),
    "instability": lambda: (sigcap.instability, FIVE),
    "relative_entropy": lambda: (sigcap.relative_entropy, FIVE, FIVE),
    "fit_writer_model": lambda: (sigcap.fit_writer_model, FIVE),
    "viterbi": lambda: (model().viterbi, ONE),
    "posteriors": lambda: (model().posteriors, ONE),
    "log_likelihood": lambda: (model().log_likelihood, ONE),
    "enroll": lambda: (sigcap.enroll, FIVE),
    "score": lambda: (template().score, ONE),
    "score, local": lambda: (template("local").score, ONE),
    "score, global": lambda: (template("global").score, ONE),
    "scores": lambda: (template().scores, FIVE),
    "align": lambda: (template().align, ONE),
    "profile_writer": lambda: (profile_writer, FIVE, FIVE),
    "likeness": lambda: (likeness, FIVE, FIVE),
    "Coach": lambda: (Coach, FIVE, FIVE[0]),
    "Coach.assess": lambda: (Coach(FIVE, FIVE[0]).assess, ONE),
    "Coach.relative_entropy": lambda: (Coach(FIVE, FIVE[0]).relative_entropy, FIVE),
    "SyntheticSigner": lambda: (SyntheticSigner, 1),
    "sign": lambda: (SIGNER.sign, 1),
    "forge": lambda: (SIGNER.forge, SIGNER, 0.5, 1),
    "survey": lambda: (survey, CORPUS),
    "evaluate": lambda: (evaluate, CORPUS),
    "compare": lambda: (compare, CORPUS, CORPUS),
    "write_report": lambda: (write_report, CORPUS, Path("report.html")),
    "export": lambda: (export, "line.csv", "out"),
    "import_into": lambda: (import_into, "new.sigcap", Path("line.csv")),
    "Study.create": lambda: (Study.create, Path("new.sigcap"), Protocol.load("enrolment")),
    "Study.open": lambda: (Study.open, Path("new.sigcap")),
    "signers.get": lambda: ((opened := study()).signers.get, signer_in(opened)),
    "set_consent": lambda: ((opened := study()).signers.set_consent, signer_in(opened), Consent()),
    "takes.by": lambda: ((opened := study()).takes.by, signer_in(opened)),
    "takes.save": lambda: (study().takes.save, Draft(Step("", "", 1, 1, 1, 1, 1), ONE)),
}


@pytest.fixture(params=CALLS)
def call(request, tmp_path, monkeypatch):
    """A function, and good arguments by name."""
    monkeypatch.chdir(tmp_path)
    Path("line.csv").write_text("t_ms,x_mm,y_mm\n0,0,0\n20,2,1\n40,4,2\n")
    function, *good = CALLS[request.param]()
    return function, inspect.signature(function).bind(*good).arguments


def bad_values(good):
    yield from NEVER_RIGHT
    if good is not None:
        yield None
    if good is FIVE:
        yield from (ONE, "text", 5, CORPUS, [FIVE], [ONE.x])
        yield from ([*FIVE, bad] for bad in MALFORMED)
    elif isinstance(good, Signature):
        yield from (FIVE, "text", ONE.x)
    elif isinstance(good, Path):
        yield from (5, "a\0b", "a" * 5000, "absent/absent")
    elif type(good) in (int, float):
        yield from (-1, "1", np.inf, True)


def test_the_sweep_covers_every_public_name():
    assert set(sigcap.__all__) - set(CALLS) == {"Finding", "SigcapError"}


def test_a_bad_argument_is_a_sigcap_error(call):
    function, good = call
    for name, parameter in inspect.signature(function).parameters.items():
        for bad in bad_values(good.get(name, parameter.default)):
            with pytest.raises(SigcapError):  # noqa: PT012
                function(**good | {name: bad})
                pytest.fail(f"{name} may be {bad!r}")


def test_a_degenerate_signature_is_refused_or_gives_numbers(call):
    function, good = call
    for name, value in good.items():
        odd = []
        if value is FIVE:
            odd = [[], *([each] * 5 for each in DEGENERATE), FIVE + DEGENERATE]
        elif isinstance(value, Signature):
            odd = DEGENERATE
        for each in odd:
            try:
                result = function(**good | {name: each})
            except SigcapError:
                continue
            assert not isinstance(result, float | np.ndarray) or np.isfinite(result).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: sigcap.enroll(ONE),
            "`references` must be a list of Signatures, not one Sig",
        ),
        (lambda: sigcap.dtw_distances([ONE, MALFORMED[0]]), r"`signatures\[1\]` has NaN.* in x"),
        (lambda: sigcap.fit_writer_model(FIVE, 2.5), "`iterations` must be a whole number.*2.5"),
        (lambda: sigcap.read(None), "`path` must be text or a path, not None"),
        (lambda: template().align(ONE, 5), "`reference` must be below 5"),
        (lambda: Corpus.of("a", [Writer("a", [Take("t", MALFORMED[0])])]), "The take t has NaN"),
    ],
)
def test_the_message_names_the_argument_and_the_cause(mistake, message):
    with pytest.raises(SigcapError, match=message):
        mistake()


def test_any_iterable_and_numpy_numbers_will_do():
    expected = sigcap.fit_writer_model(FIVE, 3, 0).components
    for signatures in (iter(FIVE), tuple(FIVE), dict.fromkeys(FIVE).keys()):
        found = sigcap.fit_writer_model(signatures, np.int32(3), np.float32(0)).components
        assert np.array_equal(found, expected)
