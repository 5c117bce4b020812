import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigcap import SigcapError, Signature, enroll
from sigcap.corpus import ForgeryKind
from sigcap.engine.coach import Coach, Topic
from sigcap.engine.coach.closeness import real_forgeries
from sigcap.synthetic import SyntheticSigner, synthetic_corpus
from tests.engine.coach import distortions, measuring

TARGET = SyntheticSigner(2, unsteadiness=0.6)  # Four strokes.
FORGER = SyntheticSigner(77)
REFERENCES = TARGET.sign(10)
(OWN,) = TARGET.sign(1, start=10)
FIRST, SECOND, THIRD, LAST = OWN.strokes
FORBIDDEN = {
    ForgeryKind.STILL: "[Pp]ress|[Ww]ait|fast|slow (in|at)|Hold the pen|[Ww]atch",
    ForgeryKind.TRACED: "large|small|wide|narrow|tall|flat\\.|leans|baseline",
}


@pytest.fixture(scope="module")
def coach():
    return Coach(REFERENCES, REFERENCES[0])


def test_closeness_separates_own_signatures_from_forgeries_on_svc2004(svc):
    assert measuring.closeness_auc(svc) >= 0.97


def test_known_faults_draw_their_hint_at_their_place_on_svc2004(svc):
    rates = {name: np.mean(hit) for name, hit in measuring.hits(svc, takes_each=5).items()}
    assert rates.pop("one stroke moved") >= 0.8, rates
    assert min(rates.values()) >= 0.88, rates


@pytest.mark.parametrize("database", ["svc", "nfi"])
def test_a_fault_of_the_whole_comes_first_in_real_takes_and_forgeries(database, request):
    hits = measuring.whole_hits(request.getfixturevalue(database), takes_each=1)
    rates = {name: np.mean(hit) for name, hit in hits.items()}
    assert min(rates.values()) >= 0.8, rates


@pytest.mark.parametrize("database", ["svc", "nfi"])
def test_real_forgeries_get_no_absurd_hint_and_none_that_the_stage_forbids(database, request):
    slow = []
    for writer in measuring.forged_writers(request.getfixturevalue(database))[:19]:
        coach, _ = measuring.coach_and_unseen(writer)
        usual_s = np.median([each.duration for each in writer.genuine])
        for forgery in writer.forgeries[::7]:
            hints = {stage: coach.assess(forgery, stage).hint for stage in (None, *FORBIDDEN)}
            for hint in hints.values():
                assert not re.search(r"[6-9]\d % too small|times as large|leave out", hint.text)
            for stage, words in FORBIDDEN.items():
                assert not re.search(words, hints[stage].text), hints[stage].text
            if forgery.duration > 2 * usual_s:
                slow.append("slow" in hints[None].text and hints[None].attempt_part is None)
    assert np.mean(slow) >= 0.8


def test_the_same_holds_for_synthetic_signers():
    corpus = synthetic_corpus(15, genuine=20, forgeries=10)
    assert measuring.closeness_auc(corpus) >= 0.97
    rates = {name: np.mean(hit) for name, hit in measuring.hits(corpus, takes_each=2).items()}
    assert min(rates.values()) >= 0.8, rates


def test_the_targets_own_signatures_mark_the_top(coach):
    own = [coach.assess(each) for each in TARGET.sign(9, start=10)]
    for aspect in ("closeness", "shape", "rhythm", "pressure"):
        assert np.median([getattr(feedback, aspect) for feedback in own]) > 97
    assert all(feedback.hint.is_minor for feedback in own)


def test_closeness_grows_with_skill_and_passes_when_the_verifier_accepts(coach):
    verifier, means, verdicts = enroll(REFERENCES), [], set()
    at_threshold = real_forgeries().closeness(verifier.threshold)
    for skill in (0, 0.4, 0.7, 1):
        attempts = FORGER.forge(TARGET, skill, 5)
        results = [coach.assess(attempt) for attempt in attempts]
        for attempt, feedback in zip(attempts, results, strict=True):
            assert feedback.accepted == (verifier.score(attempt) <= verifier.threshold)
            assert feedback.accepted == (feedback.closeness >= at_threshold)
            verdicts.add(feedback.accepted)
        means.append(np.mean([feedback.closeness for feedback in results]))
    assert means == sorted(means)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("attempt", "spoilt"),
    [
        (distortions.shifted(OWN, THIRD, 6j), "shape"),
        (distortions.retimed(OWN, THIRD, 2.5)[0], "rhythm"),
        (replace(OWN, pressure=OWN.pressure / 2), "pressure"),
    ],
)
def test_a_fault_lowers_its_own_aspect_alone(coach, attempt, spoilt):
    feedback = coach.assess(attempt)
    scores = {aspect: getattr(feedback, aspect) for aspect in ("shape", "rhythm", "pressure")}
    assert scores.pop(spoilt) < 50
    assert min(scores.values()) > 85


def lifted_during(points):
    contact = OWN.contact.copy()
    contact[points] = False
    return replace(OWN, contact=contact, pressure=OWN.pressure * contact)


def cut_before(stroke):
    channels = (each[: stroke.start] for each in (OWN.t, OWN.x, OWN.y, OWN.pressure))
    return Signature.from_points(*channels, in_mm=True)


MIDDLE = (THIRD.start + THIRD.stop) // 2
SENTENCES = {
    "twice as slow in the first stroke: speed up": distortions.retimed(OWN, FIRST, 2.1)[0],
    "3 times as slow throughout": distortions.retimed(OWN, slice(None), 3)[0],
    "twice as fast throughout": distortions.retimed(OWN, slice(None), 0.5)[0],
    r"You wait 1\.\d s too long before the last stroke": distortions.retimed(
        OWN, slice(THIRD.stop + 1, THIRD.stop + 3), 70
    )[0],
    r"the last stroke too low, by [45]\.\d mm": distortions.shifted(OWN, LAST, -5j),
    "the first stroke too far left": distortions.shifted(OWN, FIRST, -7 + 0j),
    "Keep the pen on the paper in the middle of the third": distortions.retimed(
        lifted_during(slice(MIDDLE, MIDDLE + 3)), slice(MIDDLE + 1, MIDDLE + 2), 60
    )[0],
    "Press harder throughout": replace(OWN, pressure=OWN.pressure / 2),
    "Your pressure is too even": distortions.flattened(OWN)[0],
    r"is \d0 % too wide|is \d5 % too wide": replace(OWN, x=OWN.x * 1.5, y=OWN.y * 1.25),
    r"is \d\d % too flat": replace(OWN, x=OWN.x * 0.75, y=OWN.y * 0.6),
    r"runs \d\d° too far uphill": replace(
        OWN, x=OWN.x * 0.94 - OWN.y * 0.34, y=OWN.x * 0.34 + OWN.y * 0.94
    ),
    r"Hold the pen 2\d° more upright": replace(OWN, altitude=OWN.altitude - 25),
    r"the whole signature [45]\d % too small": replace(OWN, x=OWN.x / 2, y=OWN.y / 2),
    "slow, mostly with the pen in the air": distortions.retimed(
        OWN, slice(THIRD.stop + 1, THIRD.stop + 3), 250
    )[0],
    "leave out the last stroke": cut_before(LAST),
    "does not follow the target's yet": replace(OWN, y=-OWN.y),
}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_hint_says_what_is_wrong_and_where(coach, sentence):
    text = coach.assess(SENTENCES[sentence]).hint.text
    assert re.search(sentence, text), text


@pytest.mark.parametrize("stage", FORBIDDEN)
def test_no_hint_asks_for_what_the_stage_forbids(coach, stage):
    texts = [coach.assess(attempt, stage).hint.text for attempt in SENTENCES.values()]
    assert [text for text in texts if re.search(FORBIDDEN[stage], text)] == []
    assert any("slow throughout" in text for text in texts)


def test_a_fault_of_the_whole_comes_before_a_larger_one_in_a_part(coach):
    moved = distortions.shifted(OWN, LAST, -8j)
    assert coach.assess(moved).hint.topic is Topic.PLACE
    slow = distortions.retimed(moved, slice(None), 1.5)[0]
    assert "slow throughout" in coach.assess(slow).hint.text


def test_an_exact_tracing_is_not_told_to_leave_the_line():
    shown = distortions.shifted(OWN, LAST, -5j)
    coach = Coach(REFERENCES, shown)
    assert coach.assess(shown).hint.topic is Topic.PLACE
    assert coach.assess(shown, ForgeryKind.TRACED).hint.is_minor


def test_both_signatures_are_coloured_where_they_diverge(coach):
    feedback = coach.assess(distortions.shifted(OWN, LAST, -5j))
    for divergence, signature, part in (
        (feedback.attempt_divergence, OWN, feedback.hint.attempt_part),
        (feedback.target_divergence, REFERENCES[0], feedback.hint.target_part),
    ):
        *others, last = signature.strokes
        assert len(divergence) == len(signature)
        assert divergence[last].mean() > 0.7
        assert max(divergence[stroke].mean() for stroke in others) < 0.2
        assert (part.start, part.stop) == pytest.approx((last.start, last.stop), abs=4)


def test_the_speed_curve_is_laid_along_the_targets(coach):
    shown = REFERENCES[0]
    slow = shown.strokes[2]
    speed = coach.assess(distortions.retimed(shown, slow, 2)[0]).aligned_speed
    ratios = [np.median(speed[stroke] / shown.speed[stroke]) for stroke in shown.strokes]
    assert ratios == pytest.approx([1, 1, 0.5, 1], abs=0.05)


def test_a_mouse_attempt_in_pixels_is_judged_without_size_or_pressure(coach):
    in_pixels = replace(OWN, x=OWN.x * 7 + 300, y=OWN.y * 7, pressure=None, in_mm=False)
    feedback, in_mm = coach.assess(in_pixels), coach.assess(OWN)
    assert feedback.pressure is None
    assert feedback.hint.is_minor
    assert (feedback.shape, feedback.rhythm) == pytest.approx((in_mm.shape, in_mm.rhythm))
    assert feedback.aligned_speed == pytest.approx(in_mm.aligned_speed, rel=0.1)


def test_relative_entropy_does_not_punish_attempts_for_being_in_pixels(coach):
    in_mm = FORGER.forge(TARGET, 0.8, 5)
    in_pixels = [replace(each, x=each.x * 9, y=each.y * 9, in_mm=False) for each in in_mm]
    assert coach.relative_entropy(in_pixels) == pytest.approx(
        coach.relative_entropy(in_mm), rel=0.4
    )
    assert coach.relative_entropy(in_mm[:4]) is None


def test_a_target_without_pressure_or_variation_still_gives_finite_feedback():
    copies = [replace(OWN, pressure=None)] * 5
    feedback = Coach(copies, copies[0]).assess(FORGER.forge(TARGET, 0.5, 1)[0])
    assert feedback.pressure is None
    assert 0 < feedback.closeness < 100


def test_a_forgery_of_a_minute_and_a_half_is_called_slow(coach):
    hint = coach.assess(distortions.retimed(OWN, slice(None), 30)[0]).hint
    assert (hint.topic, hint.attempt_part) == (Topic.PACE, None)


@given(seed=st.integers(0, 10_000), inked=st.floats(0.01, 1), size=st.floats(0.5, 1000))
def test_any_scribble_gets_finite_feedback(coach, seed, inked, size):
    rng = np.random.default_rng(seed)
    x, y = size * rng.normal(size=(2, 150)).cumsum(axis=1)
    contact = rng.random(150) < inked
    contact[[0, 1, -1]] = True
    scribble = Signature(x, y, contact, np.zeros(150, bool), contact / 2, in_mm=True)
    feedback = pickle.loads(pickle.dumps(coach.assess(scribble)))
    for score in (feedback.closeness, feedback.shape, feedback.rhythm, feedback.pressure):
        assert 0 <= score <= 100
    assert np.isfinite([feedback.target_divergence, feedback.aligned_speed]).all()
    assert "nan" not in feedback.hint.text


def test_too_few_references_and_a_line_are_refused(coach):
    with pytest.raises(SigcapError, match="needs 5 usable signatures, and this one has 4"):
        Coach(REFERENCES[:4], REFERENCES[0])
    with pytest.raises(SigcapError, match="a straight line"):
        coach.assess(replace(OWN, y=OWN.x))
    with pytest.raises(SigcapError, match="drew no line"):
        coach.assess(replace(OWN, contact=np.arange(len(OWN)) % 2 == 0))
