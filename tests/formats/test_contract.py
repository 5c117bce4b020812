"""What every reader must do."""

import contextlib
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sigcap
from sigcap import SigcapError
from sigcap.formats.parsing import MAX_BYTES
from sigcap.formats.registry import FORMATS
from tests.formats import files
from tests.formats.files import EXAMPLES, save

every_format = pytest.mark.parametrize("format", FORMATS)


@every_format
def test_gives_the_signature_that_was_written(read, format):
    signature = read(*EXAMPLES[format])
    assert signature.duration == pytest.approx(1.2)
    assert signature.in_mm == (format != "deepsign")
    assert_allclose(signature.x, files.X, atol=0.02)
    assert_allclose(signature.y, files.Y, atol=0.02)
    assert signature.contact.tolist() == files.CONTACT.tolist()
    assert_allclose(signature.pressure, files.PRESSURE, atol=0.01)
    assert_allclose(signature.azimuth, files.AZIMUTH, atol=0.5)
    assert_allclose(signature.altitude, files.ALTITUDE, atol=0.5)
    assert not signature.bridged.any()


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


@pytest.mark.parametrize("format", FORMATS.keys() - {"csv"})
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
@settings(max_examples=150)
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


@pytest.mark.parametrize("format", ["sigcomp2009", "mcyt", "deepsign", "inkml", "iso", "csv"])
def test_content_decides_where_only_one_format_fits(read, format):
    assert len(read("take.dat", EXAMPLES[format][1])) == 121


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
    with pytest.raises(SigcapError, match="none of the formats"):
        read("notes.txt", "Some notes\n")
