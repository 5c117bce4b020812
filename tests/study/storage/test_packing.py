import hashlib
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sigcap import Signature
from sigcap.capture.derive import derive
from sigcap.capture.samples import (
    SAMPLE,
    Calibration,
    Capture,
    Device,
    Frame,
    Recording,
    Source,
    Timing,
)
from sigcap.study.storage.echoes import echoes
from sigcap.study.storage.packing import (
    is_intact,
    pack_recording,
    pack_signature,
    unpack_recording,
    unpack_signature,
)
from sigcap.study.storage.packing1 import unpack_format1_recording, unpack_format1_signature
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.pens.nfi import CALIBRATION, PEN, samples_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHANNELS = ("x", "y", "pressure", "azimuth", "altitude", "contact", "bridged")


def bits(signature):
    channels = [getattr(signature, name) for name in CHANNELS]
    return signature.in_mm, [None if values is None else values.tobytes() for values in channels]


def everything(capture):
    recording = capture.recording
    setup = recording.device, recording.calibration, recording.frame, capture.timing
    return recording.samples.dtype, recording.samples.tobytes(), repr(setup)


def synthetic(signature):
    recording = replace(as_recording(signature), frame=Frame(0.0, 0.0, 960.0, 480.0))
    return Capture(recording, signature, Timing("event", 100.0))


def curve(points=40):
    """A signature whose every bit is the same on all platforms."""
    t = np.arange(points) / points
    return Signature(
        30 * t * t - 7, 9 * t * (1 - t), t < 0.8, t > 0.9, t * t, 359 * t * t, 40 + 45 * t * t, True
    )


def flips(blob):
    for bit in range(8 * len(blob)):
        damaged = bytearray(blob)
        damaged[bit // 8] ^= 1 << bit % 8
        yield bytes(damaged)


def any_bits(kind, length):
    """Columns of every bit pattern, NaNs with payloads included."""
    kind = np.dtype(kind)
    if kind == np.dtype(bool):
        return arrays(kind, length)
    raw = arrays(f"u{kind.itemsize}", length).map(lambda values: values.view(kind))
    return raw | arrays(kind, length)


@st.composite
def columns(draw, kind, length):
    """Numbers on a grid, as a tablet gives them, mixed with any others."""
    wild = draw(any_bits(kind, length))
    steps = np.random.default_rng(draw(st.integers(0, 99))).integers(-9, 10, length)
    tidy = (steps.cumsum() * draw(st.sampled_from([1, 0.01, 1 / 1023]))).astype(kind)
    return np.where(draw(arrays(bool, length)), tidy, wild)


@st.composite
def signatures(draw):
    length = draw(st.integers(0, 300))
    numbers, flags = columns(float, length), arrays(bool, length)
    needed = [draw(channel) for channel in (numbers, numbers, flags, flags)]
    return Signature(*needed, *(draw(st.none() | numbers) for _ in range(3)), draw(st.booleans()))


@st.composite
def captures(draw):
    signature, number = draw(signatures()), st.floats()
    samples = np.zeros(draw(st.just(len(signature)) | st.integers(0, 300)), SAMPLE)
    for name in SAMPLE.names:
        samples[name] = draw(columns(SAMPLE[name], len(samples)))
    recording = Recording(
        samples,
        draw(st.builds(Device, st.text(), st.sampled_from(Source), st.text())),
        draw(st.none() | st.builds(Calibration, number, number, st.text(), st.text())),
        draw(st.none() | st.builds(Frame, number, number, number, number)),
    )
    repairs = st.dictionaries(st.text(), st.integers(0), max_size=2)
    return Capture(
        recording, signature, draw(st.builds(Timing, st.text(), number, repairs, number))
    )


@given(signatures())
def test_any_signature_comes_back_bit_for_bit(signature):
    assert bits(unpack_signature(pack_signature(signature))) == bits(signature)


@given(captures())
def test_any_recording_comes_back_bit_for_bit(capture):
    unpacked = unpack_recording(pack_recording(capture), capture.signature)
    assert everything(unpacked) == everything(capture)


@pytest.mark.parametrize("odd", [np.nan, -0.0, np.inf, -1e30, 1e-45])
def test_an_odd_sample_among_those_that_repeat_the_signature_comes_back(odd):
    capture = synthetic(curve(300))
    for name in ("x", "y", "pressure", "x_tilt", "y_tilt"):
        capture.recording.samples[name][7] = odd
    unpacked = unpack_recording(pack_recording(capture), capture.signature)
    assert everything(unpacked) == everything(capture)


def test_every_flipped_bit_and_every_cut_is_noticed():
    capture = synthetic(curve(10))
    for blob, unpack in (
        (pack_signature(capture.signature), unpack_signature),
        (pack_recording(capture), lambda blob: unpack_recording(blob, capture.signature)),
    ):
        assert is_intact(blob)
        cuts = [blob[:length] for length in range(len(blob))]
        for damaged in (*flips(blob), *cuts, bytes(len(blob)), None, "text"):
            assert not is_intact(damaged)
            with pytest.raises(ValueError, match="checksum"):
                unpack(damaged)


def test_a_blob_of_the_other_kind_is_refused():
    capture = synthetic(curve())
    with pytest.raises(ValueError, match="not a signature"):
        unpack_signature(pack_recording(capture))
    with pytest.raises(ValueError, match="not a recording"):
        unpack_recording(pack_signature(capture.signature), capture.signature)


def test_another_signature_never_gives_other_samples():
    blob = pack_recording(synthetic(curve()))
    for other in (curve(41), replace(curve(), x=curve().x + 1)):
        with pytest.raises(ValueError, match="of this signature"):
            unpack_recording(blob, other)


def test_blobs_that_were_stored_once_stay_readable():
    signature = unpack_signature((FIXTURES / "v2-signature.bin").read_bytes())
    assert bits(signature) == bits(curve())
    capture = unpack_recording((FIXTURES / "v2-recording.bin").read_bytes(), signature)
    assert capture.recording.samples["y_tilt"] == pytest.approx(
        as_recording(curve()).samples["y_tilt"]
    )


def test_echoes_never_change_by_a_bit():
    fields = echoes(curve(5000), Calibration(0.1, 0.3, "sheet", ""), 5000)
    digest = hashlib.sha256(np.array(list(fields.values()), "<f8").tobytes()).hexdigest()
    assert digest[:16] == "b4e14eb7ff8ca2bd"


def share_of_format_1(captures, sample_bytes):
    """Format 1 took 500 bytes of set-up, 42 a point, and about `sample_bytes` a sample."""
    packed = sum(len(pack_signature(c.signature)) + len(pack_recording(c)) for c in captures)
    return packed / sum(
        500 + 42 * len(c.signature) + sample_bytes * len(c.recording.samples) for c in captures
    )


def test_synthetic_takes_are_halved():
    takes = [synthetic(SyntheticSigner(seed).sign(1)[0]) for seed in range(10)]
    assert share_of_format_1(takes, 26) < 0.48


def test_real_takes_are_halved_and_their_samples_need_no_signature(nfi_folder):
    paths = sorted(nfi_folder.glob("*/*.hwr"))[::150]
    takes = [derive(Recording(np.array(samples_of(p), SAMPLE), PEN, CALIBRATION)) for p in paths]
    assert share_of_format_1(takes, 17) < 0.48
    for take in takes:
        assert everything(unpack_recording(pack_recording(take), curve())) == everything(take)


@pytest.fixture(scope="module")
def format_1_takes():
    address = f"{(FIXTURES / 'v1.sigcap').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as study:
        query = "SELECT points, setup, samples FROM signatures JOIN recordings USING (take)"
        return study.execute(query).fetchall()


def test_a_format_1_take_is_packed_anew_with_nothing_lost(format_1_takes):
    assert format_1_takes
    for points, setup, samples in format_1_takes:
        old = unpack_format1_recording(
            f"{setup}\0".encode() + samples, unpack_format1_signature(points)
        )
        signature = unpack_signature(pack_signature(old.signature))
        assert bits(signature) == bits(old.signature)
        assert everything(unpack_recording(pack_recording(old), signature)) == everything(old)


def test_damage_to_a_format_1_take_is_a_value_error(format_1_takes):
    points, setup, samples = format_1_takes[0]
    for damaged in (None, b"", points[:-1], next(flips(points))):
        with pytest.raises(ValueError, match="signature"):
            unpack_format1_signature(damaged)
    for text, rest in (
        (setup, samples[:-1]),
        ("", samples),
        (setup.replace("<f8", "<g8"), samples),
    ):
        with pytest.raises(ValueError, match="damaged"):
            unpack_format1_recording(f"{text}\0".encode() + rest, curve())
