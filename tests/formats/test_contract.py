"""What every reader must do."""

import contextlib
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sigcap
from sigcap import SigcapError
from sigcap.exchange.loading import open_lazily
from sigcap.formats.options import ReadOptions
from sigcap.formats.parsing import MAX_BYTES
from sigcap.formats.registry import FORMATS, read_file
from tests.formats import files
from tests.formats.files import EXAMPLES, save

every_format = pytest.mark.parametrize("format", FORMATS)


IN_DEVICE_UNITS = {"sigcomp2011": 100, "deepsign": 1, "mobisig": 1, "txyp": 1}  # To a millimetre.
WITHOUT_ANGLES = {"sigcomp2011", "mobisig", "txyp"}
WITHOUT_A_LENGTH = {"csv", "sigcomp2011", "mobisig", "txyp"}


@every_format
def test_gives_the_signature_that_was_written(read, format):
    signature = read(*EXAMPLES[format])
    assert signature.duration == pytest.approx(1.2)
    assert signature.in_mm == (format not in IN_DEVICE_UNITS)
    assert_allclose(signature.x / IN_DEVICE_UNITS.get(format, 1), files.X, atol=0.02)
    assert_allclose(signature.y / IN_DEVICE_UNITS.get(format, 1), files.Y, atol=0.02)
    assert signature.contact.tolist() == files.CONTACT.tolist()
    assert_allclose(signature.pressure, files.PRESSURE, atol=0.01)
    assert not signature.bridged.any()
    if format in WITHOUT_ANGLES:
        assert signature.azimuth is signature.altitude is None
    else:
        assert_allclose(signature.azimuth, files.AZIMUTH, atol=0.5)
        assert_allclose(signature.altitude, files.ALTITUDE, atol=0.5)


@every_format
def test_a_lift_of_one_sample_survives_and_its_jump_is_not_inked(read, monkeypatch, format):
    contact = np.arange(121) != 60
    monkeypatch.setattr(files, "CONTACT", contact)
    monkeypatch.setattr(files, "PRESSURE", 0.5 * contact)
    monkeypatch.setattr(files, "Y", np.where(np.arange(121) < 60, 60, 90))
    signature = read(EXAMPLES[format][0], getattr(files, format)())
    heights = [signature.y[stroke] / IN_DEVICE_UNITS.get(format, 1) for stroke in signature.strokes]
    assert [(y.min(), y.max()) for y in heights] == [
        pytest.approx((level, level), abs=0.02) for level in (60, 90)
    ]


@every_format
def test_what_the_user_states_overrules_the_file_and_the_guesses(tmp_path, format):
    path = save(tmp_path, *EXAMPLES[format])
    plain, peak = read_file(path), FORMATS[format].read(path, path.read_bytes()).pressure.max()
    options = ReadOptions(y_down=not plain.y_down, rate_hz=plain.rate_hz, pressure_max=2 * peak)
    stated = read_file(path, options)
    assert_allclose(stated.signature.y, -plain.signature.y)
    assert stated.signature.pressure.max() == pytest.approx(0.5, abs=0.001)
    assert stated.signature.duration == plain.signature.duration
    assert not re.search("--(y-down|rate|pressure-max)", " ".join(stated.assumptions))


@every_format
@pytest.mark.parametrize("peaks", [(0.95, 1.1), (0.3, 2.5)])
def test_a_data_set_has_one_pressure_scale(tmp_path, monkeypatch, format, peaks):
    """The peaks are shares of the usual scale, and the second passes it where the format allows."""
    if FORMATS[format].has_pressure_scale or format in ("inkml", "iso"):
        peaks = peaks[0] / 3, peaks[1] / 3
    elif format == "svc":
        peaks = peaks[0] / 32, peaks[1] / 32
    rows = ["file,signer"]
    for writer, peak in zip(("light", "heavy"), peaks, strict=True):
        monkeypatch.setattr(files, "PRESSURE", peak * files.CONTACT)
        save(tmp_path, file := f"{writer}/{EXAMPLES[format][0]}", getattr(files, format)())
        rows.append(f"{file},{writer}")
    save(tmp_path, "manifest.csv", "\n".join(rows))
    corpus = open_lazily(tmp_path)
    light, heavy = (corpus[writer].genuine[0].pressure.max() for writer in ("light", "heavy"))
    assert light / heavy == pytest.approx(peaks[0] / peaks[1], rel=0.01)


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - WITHOUT_ANGLES))
def test_the_angles_unit_can_be_stated(read, format):
    degrees, tenths = (read(*EXAMPLES[format], angle_unit=unit) for unit in ("deg", "decideg"))
    assert_allclose(degrees.altitude, 10 * tenths.altitude)


@pytest.mark.parametrize(
    ("format", "guesses"),
    {
        "svc2004": [],
        "sigcomp2009": ["200 Hz"],
        "sigcomp2011": ["200 Hz", "run up", "1023"],
        "mcyt": ["degrees"],
        "deepsign": ["run up", "tenths", "1023"],
        "mobisig": ["lift", "to be 1 "],
        "txyp": ["1023"],
        "svc": ["5080", "tenths", "32767"],
        "inkml": [],
        "iso": [],
        "csv": ["in s.", "run up", "degrees", "to be 1 "],
    }.items(),
)
def test_every_guess_is_recorded(tmp_path, format, guesses):
    reading = read_file(save(tmp_path, *EXAMPLES[format]))
    assert reading.format == format
    for guess, sentence in zip(guesses, reading.assumptions, strict=True):
        assert guess in sentence


@every_format
def test_the_name_may_be_in_any_case_or_be_overruled(read, format):
    name, content = EXAMPLES[format]
    assert len(read(name.swapcase(), content)) == len(read("x.dat", content, format)) == 121


@every_format
@pytest.mark.parametrize("content", [b"", b"\0" * 99, b"<html>Not found</html>", b"\xff\xfe1\0"])
def test_rubbish_is_refused_by_name(read, format, content):
    name = EXAMPLES[format][0]
    with pytest.raises(SigcapError, match=name):
        read(name, content)


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - WITHOUT_A_LENGTH))
def test_a_file_cut_short_is_refused(read, format):
    name, content = EXAMPLES[format]
    for share in (0.02, 0.5, 0.9):
        with pytest.raises(SigcapError, match=name):
            read(name, content[: int(len(content) * share)])


@every_format
def test_an_outsize_file_is_refused_unread(tmp_path, format):
    path = save(tmp_path, *EXAMPLES[format])
    with path.open("ab") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(SigcapError, match="limit is 20,000,000"):
        sigcap.read(path)


_BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
_YEAR_MS = 365 * 86_400_000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("U1S1.TXT", "1000000000\n1 1 0 1\n", "line 1: 1,000,000,000 points are over"),
        ("a.fpg", files.fpg([[1] * 5], count=10**9), "1,000,000,000 points are over"),
        ("a.sdi", files.record("C080 00 00 84BC80", [1], [1], count=2**24 - 1), "points are over"),
        ("U1S1.TXT", f"3\n1 1 0 1\n2 2 10 1\n3 3 {_YEAR_MS} 1\n", "line 4: the clock .* 600 s"),
        ("a.csv", f"t_ms,x,y\n0,1,1\n10,2,2\n{-_YEAR_MS},3,3\n", "line 4: the clock .* 600 s"),
        (
            "a.inkml",
            files.ink(f"<trace>1 1 0, 2 2 {_YEAR_MS}</trace>"),
            "point 2, the clock .* 600 s",
        ),
        ("a.inkml", f'<!DOCTYPE ink [<!ENTITY e0 "a">{_BOMB}]><ink>&e9;</ink>', "entities"),
        ("a.inkml", files.ink("<a>" * 200_000), "more than 200,000 XML tags"),
        ("a.inkml", files.ink(f"<trace>{'1,' * 250_000}1</trace>"), "250,001 points are over"),
        ("a.svc", "9\n" + "1 " * 500_000, "line 2: a row may have 1000 characters"),
        ("a.svc", "9" + "\n" * 1_000_000, "more lines than the limit"),
        ("a.csv", "t,x,y\n" + "," * 1_000_000, "line 2: a line must be under"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path, name, content, cause):
    path, read = save(tmp_path, name, content), sigcap.read
    tracemalloc.start()
    try:
        with pytest.raises(SigcapError, match=cause):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


_PIECES = st.binary(max_size=4) | st.sampled_from(
    [b"nan", b"1e308", b"-", b"\n", b"\r", b",", b" ", b'"', b"'", b"9" * 20, b"\xff" * 4, b"0"]
)
_EDITS = st.tuples(st.integers(0, 80) | st.integers(0, 6000), st.integers(0, 8), _PIECES)


@every_format
@pytest.mark.filterwarnings("error")
@settings(max_examples=100)
@given(edits=st.lists(_EDITS, min_size=1, max_size=4))
def test_any_damage_gives_a_sound_signature_or_a_clear_error(tmp_path_factory, format, edits):
    name, content = EXAMPLES[format]
    for start, length, piece in edits:
        start %= len(content)
        content = content[:start] + piece + content[start + length :]
    with contextlib.suppress(SigcapError):
        signature = sigcap.read(save(tmp_path_factory.getbasetemp(), name, content))
        assert np.isfinite([signature.x, signature.y]).all()
        assert signature.contact[[0, -1]].all()
        assert signature.pressure is None or signature.pressure.max() <= 1


def test_an_ambiguous_file_names_its_candidates(read):
    with pytest.raises(SigcapError, match="could be svc2004 or deepsign or svc; say which"):
        read("take.txt", files.svc2004())


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"svc2004", "svc"}))
def test_content_decides_where_only_one_format_fits(tmp_path, format):
    assert read_file(save(tmp_path, "take.dat", EXAMPLES[format][1])).format == format


@pytest.mark.parametrize("format", ["sigcomp2009", "sigcomp2011"])
@pytest.mark.parametrize("name", ["001_01.hwr", "NFI-00101001.hwr", "a.HWR"])
def test_content_decides_between_formats_that_share_a_suffix(tmp_path, format, name):
    assert read_file(save(tmp_path, name, EXAMPLES[format][1])).format == format


def test_the_wrong_reader_names_the_right_one(read):
    with pytest.raises(SigcapError, match="looks like mcyt, not iso"):
        read("take.sdi", files.mcyt())


def test_mistaken_paths_and_names_are_explained(tmp_path, read):
    with pytest.raises(SigcapError, match="no such file"):
        sigcap.read(tmp_path / "absent.svc")
    with pytest.raises(SigcapError, match="is a folder"):
        sigcap.read(tmp_path)
    with pytest.raises(SigcapError, match="no format 'sv': choose from svc2004"):
        read("a.svc", files.svc(), "sv")
    with pytest.raises(SigcapError, match=r"begins 'Some notes'.*none of the formats.*--format"):
        read("notes.txt", "Some notes\n")
