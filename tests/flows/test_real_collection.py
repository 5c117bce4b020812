"""A whole MCYT collection of NFI's people, from pen samples to stored takes.

Every take goes through the recorder and the visit with its real pauses and hover. The signers
and the operator make mistakes, and the operator answers each query truthfully.
"""

import cmath
from collections import Counter, defaultdict
from itertools import count

import numpy as np
import pytest

from sigcap.capture.derive import derive
from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import SAMPLE, Frame, Recording
from sigcap.flows.pauses import try_join
from sigcap.flows.visit import Visit
from sigcap.flows.visit_exit import ExitState
from sigcap.flows.visit_state import Phase
from sigcap.study.integrity import check_integrity
from sigcap.study.protocol import Protocol
from sigcap.study.records import OperatorAnswer, Role, Status
from tests.flows.runner import run_now
from tests.pens.nfi import CALIBRATION, PEN, TAP_PX, samples_of
from tests.study.collecting import ALL, new_study

WRITERS = ["016", "093", "077", "024", "089", "084"]  # Among them, those forged most haltingly.
CENTRE = 960 + 540j
FRAME = Frame(810, 470, 300, 140)  # MCYT's, around CENTRE.
POLL_MS, REACTION_MS = 40, 800


def delayed(samples, ms):
    return [
        sample._replace(stamp_ms=sample.stamp_ms + ms, arrival_ns=sample.arrival_ns + ms * 10**6)
        for sample in samples
    ]


def turned(samples, angle):
    """NFI has 12 signatures a writer and MCYT wants 25, so files come again at another slope."""
    places = ((complex(s.x, s.y) - CENTRE) * cmath.rect(1, angle) + CENTRE for s in samples)
    return [s._replace(x=z.real, y=z.imag) for s, z in zip(samples, places, strict=True)]


def middle_lift(samples):
    """The index of the first sample after the lift nearest to half of the ink, if one is near."""
    contact = np.array([sample.contact for sample in samples])
    lifts = np.flatnonzero(contact[:-1] & ~contact[1:]) + 1
    shares = contact.cumsum()[lifts] / contact.sum()
    nearest = np.abs(shares - 0.5).argmin()
    return lifts[nearest] + 1 if 0.25 < shares[nearest] < 0.65 else None


def ink(samples):
    return [(sample.stamp_ms, sample.x, sample.y) for sample in samples if sample.contact]


class Station:
    """A tablet, its clock, and whoever sits at it."""

    def __init__(self, study, folder):
        self.study, self.now_ms = study, 1_000_000
        self.files = defaultdict(list)  # By hand, then target.
        for path in sorted(folder.glob("*/*.hwr")):
            self.files[path.stem[4:7], path.stem[9:12]].append(path)
        self.writer_of, self.uses = {}, defaultdict(count)
        self.sources = []  # (what it should be stored as, its ink)
        self.mistakes, self.waits_s = Counter(), defaultdict(list)
        self.recorder = Recorder(TAP_PX, study.protocol.end_of_take_s)
        self.recorder.on_pause = lambda samples, then: self.visit.pen_paused(
            self.capture(samples).signature, then
        )

    def sit_down(self, code):
        self.visit = Visit(self.study, code, run_now, lambda is_new_query: None)
        self.visit.start()

    def capture(self, samples):
        return derive(Recording(samples, PEN, CALIBRATION, FRAME))

    def signature_of(self, writer):
        round_, place = divmod(next(self.uses[writer]), len(self.files[writer, writer]))
        return turned(samples_of(self.files[writer, writer][place], 0), 0.03 * round_)

    def forgery_of(self, writer):
        paths = [
            path
            for (hand, target), found in self.files.items()
            if target == writer != hand
            for path in found
        ]
        round_, place = divmod(next(self.uses["forged", writer]), len(paths))
        return turned(samples_of(paths[place], 0), 0.03 * round_)

    def write(self, samples, expected):
        """Write, and then wait for the take's end, as a signer waits for its sound."""
        samples = delayed(samples, self.now_ms + REACTION_MS - samples[0].stamp_ms)
        self.sources.append((expected, ink(samples)))
        for sample in samples:
            self.wait(sample.stamp_ms)
            was_started = self.recorder.started
            if self.finish(self.recorder.add(sample)):
                was_started = False
            if self.recorder.started and not was_started:
                self.visit.pen_started()
        while self.recorder.has_ink:
            self.wait(self.now_ms + POLL_MS)
        if expected:
            self.waits_s[expected[0]].append((self.now_ms - ink(samples)[-1][0]) / 1000)
        self.answer_queries()

    def wait(self, until_ms):
        while self.now_ms + POLL_MS <= until_ms:
            self.now_ms += POLL_MS
            self.finish(self.recorder.poll(self.now_ms * 10**6))

    def finish(self, samples):
        if samples is not None:
            self.visit.pen_finished(self.capture(samples))
        return samples is not None

    def stored_ink(self, take):
        samples = self.study.takes.capture(take.id).recording.samples
        return samples[samples["contact"]][["stamp_ms", "x", "y"]].tolist()

    def answer_queries(self):
        while self.visit.queries:
            stored = self.stored_ink(self.visit.queries[0][0])
            is_good = any(expected and stored == source for expected, source in self.sources)
            self.visit.answer(OperatorAnswer.OVERRULED if is_good else OperatorAnswer.AGREED)

    def attend(self, code):
        self.sit_down(code)
        while self.visit.phase is not Phase.DONE:
            if self.visit.phase is Phase.SIGNING:
                self.give_take(code)
            else:
                self.go_on(code)
        self.visit.end()
        assert self.visit.exit_state is ExitState.OVER

    def go_on(self, code):
        visit, step = self.visit, self.visit.step
        if visit.phase is Phase.PRACTISING:
            self.write(self.forgery_of(self.writer_of[step.target]), None)
        elif step.target:
            self.mistakes["Enter twice"] += 1
            visit.proceed()
            visit.proceed()
            visit.undo()
            assert visit.phase is Phase.PRACTISING
            return
        elif step.set_number == 3:
            self.mistakes["signs too early"] += 1
            self.write(self.signature_of(self.writer_of[code]), (Role.GENUINE, code, None))
            visit.count()
            self.answer_queries()
            return
        visit.pen_gestured()

    def give_take(self, code):
        step, writer = self.visit.step, self.writer_of[code]
        place = step.role, step.set_number, step.number
        is_new = next(self.uses[code, place]) == 0
        samples = (
            self.forgery_of(self.writer_of[step.target])
            if step.target
            else self.signature_of(writer)
        )
        lift = middle_lift(samples)
        if is_new and place == (Role.GENUINE, 1, 3):
            self.mistakes["a stranger signs"] += 1
            self.write(self.signature_of(WRITERS[WRITERS.index(writer) - 1]), None)
        elif is_new and lift and step.number == 5 and step.set_number % 2:
            self.mistakes["stops half way"] += 1
            self.write(samples[:lift], None)
        else:
            if lift and step.number == 5:
                self.mistakes["a pause beyond any wait"] += 1
                samples = samples[:lift] + delayed(samples[lift:], 50_000 if step.target else 6000)
            self.write(samples, (step.role, code, step.target))
        if is_new and place == (Role.FORGERY, 1, 1):
            self.mistakes["the window is closed"] += 1
            self.sit_down(code)
        elif is_new and place == (Role.GENUINE, 2, 2):
            self.mistakes["S by a slip"] += 1
            self.visit.skip()
            self.visit.undo()


@pytest.fixture(scope="module")
def station(tmp_path_factory, nfi_folder):
    with new_study(tmp_path_factory.mktemp("nfi"), protocol=Protocol.load("mcyt")) as study:
        station = Station(study, nfi_folder)
        for writer in WRITERS:
            code = study.signers.enrol(ALL).code
            station.writer_of[code] = writer
            station.attend(code)
        for code in list(station.writer_of)[:5]:  # The first signers had too few people to forge.
            station.attend(code)
        yield station


@pytest.fixture(scope="module")
def takes(station):
    return [take for code in station.writer_of for take in station.study.takes.by(code)]


def test_the_collection_is_complete_and_sound_despite_every_mistake(station):
    report = check_integrity(station.study)
    assert (report.problems, report.gaps) == ([], [])
    counts = {(len(w.genuine), len(w.forgeries)) for w in station.study.corpus().values()}
    assert counts == {(25, 25)}
    assert len(station.mistakes) == 7


def test_each_counted_take_is_one_whole_source_in_its_right_role(station, takes):
    expected_by_ink = {tuple(source): expected for expected, source in station.sources}
    for take in takes:
        if take.counts:
            expected = expected_by_ink.get(tuple(station.stored_ink(take)))
            assert expected == (take.role, take.signer, take.target)


def test_nothing_that_was_written_is_lost(station, takes):
    stored = Counter(
        point
        for take in takes
        if take.status is not Status.JOINED
        for point in station.stored_ink(take)
    )
    assert stored == Counter(point for _, source in station.sources for point in source)


def test_few_genuine_takes_show_the_operator_anything(station):
    """Before any file comes again: a near copy among the references makes the rest look odd."""
    shown = [
        bool(take.findings)
        for code in station.writer_of
        for take in [
            take for take in station.study.takes.by(code) if take.counts and not take.target
        ][:10]
    ]
    assert np.mean(shown) <= 0.1


def test_the_wait_after_a_take_is_short(station):
    """In the replay's own clock, so no timing is involved."""
    assert np.median(station.waits_s[Role.GENUINE]) <= 0.8
    assert np.mean(station.waits_s[Role.FORGERY]) < 4


def test_a_strangers_take_as_the_only_reference_joins_no_two_signatures(nfi_folder):
    """084's short signature, written twice, is more like 077's long one than it is once."""

    def capture_of(name, start_s):
        samples = samples_of(nfi_folder / "genuines" / f"NFI-{name}.hwr", start_s)
        return derive(Recording(np.array(samples, SAMPLE), PEN, CALIBRATION))

    first, second = capture_of("08401084", 10), capture_of("08402084", 20)
    joined = []
    for number in range(1, 13):
        stranger = capture_of(f"077{number:02}077", 30).signature
        try_join(run_now, first, second, [stranger], joined.append)
    assert joined == [None] * 12
