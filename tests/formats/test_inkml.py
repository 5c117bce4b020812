import re
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sigcap
from sigcap import SigcapError
from sigcap.formats.inkml import decode_trace
from tests.formats.files import ink


def test_prefixes_persist_by_channel_and_signs_part_values():
    decoded = decode_trace("""10 20,'2'-3,"1-4,0-1,!7*, 8 '#A""", 2)
    assert decoded.tolist() == [[10, 20], [12, 17], [15, 13], [18, 12], [7, 11], [8, 21]]


@given(st.lists(st.integers(-9999, 9999), min_size=3, max_size=30))
def test_second_differences_add_up_to_the_values(values):
    bends = ",".join(map(str, np.diff(values, 2)))
    decoded = decode_trace(f"""{values[0]},'{values[1] - values[0]},"{bends}""", 1)
    assert decoded[:, 0].tolist() == values


def test_intermittent_values_are_passed_over():
    assert decode_trace("1 2 T, 3 4, 5 6 F", 2).tolist() == [[1, 2], [3, 4], [5, 6]]


def test_y_runs_down_and_a_new_trace_is_a_new_stroke(read):
    signature = read("a.inkml", ink("<trace>0 0 0,1 1 10</trace><trace>5 5 50,6 6 60</trace>"))
    assert_allclose(signature.y, -np.arange(7))
    assert signature.strokes == [slice(0, 2), slice(5, 7)]
    assert signature.pressure is None
    assert not signature.in_mm


def test_traces_are_put_in_time_order_by_their_offsets(read):
    later, earlier = "<trace timeOffset='50'>5 0 0,6 0 10</trace>", "<trace>0 0 0,1 0 10</trace>"
    signature = read("a.inkml", ink(f"<traceGroup>{later}</traceGroup>{earlier}"))
    assert_allclose(signature.x, np.arange(7))


def test_traces_whose_clocks_each_start_again_are_refused(read):
    with pytest.raises(SigcapError, match="traces overlap in time"):
        read("a.inkml", ink("<trace>0 0 0,1 0 10,2 0 20,3 0 30,4 0 40,5 0 50</trace>" * 2))


def test_a_group_gives_its_context_to_its_traces(read):
    definitions = """<definitions><traceFormat xml:id="f"><channel name="T" units="s"/>
    <channel name="X" units="cm"/><channel name="Y" units="cm" orientation="-ve"/>
    <channel name="OTx" units="rad"/></traceFormat><context xml:id="base" traceFormatRef="#f"/>
    <context xml:id="c" contextRef="#base"/></definitions>"""
    group = '<traceGroup contextRef="#c"><trace>0 1 2 0.5, 0.01 3 4 0.5</trace></traceGroup>'
    signature = read("a.inkml", ink(definitions + group))
    assert_allclose([signature.x, signature.y], [[10, 30], [20, 40]])
    assert_allclose(signature.altitude, 90 - np.degrees(0.5))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ink("<trace>1 1 0, 2 x 10</trace>"), "in trace 1, point 2, '2 x 10', is not 3 numbers"),
        (ink("<trace>1 1 0,, 2 2 10</trace>"), "point 2, '', is not 3 numbers"),
        (ink("\n\n<trace>"), "line 3: the XML is broken"),
        (ink(""), "no traces"),
        (ink("<trace>1 1, 2 2</trace>", "X Y"), "no time"),
        (ink('<context xml:id="a" contextRef="#a"/><trace>1 1 0</trace>'), "in a circle"),
        ("<svg/>", "not InkML"),
    ],
)
def test_faults_are_named(read, content, cause):
    with pytest.raises(SigcapError, match=cause):
        read("a.inkml", content)


@pytest.mark.parametrize("name", ["ink1.xml", "ink2.xml"])
def test_office_files_have_no_time_and_say_so(shared_data, name):
    with pytest.raises(SigcapError, match=r"no time .* which the measures need"):
        sigcap.read(shared_data / "samples" / "inkml" / name)


def test_office_traces_decode_as_an_independent_reader_has_them(shared_data):
    parser = import_module("uim.codec.parser.inkml").InkMLParser()
    path = shared_data / "samples" / "inkml" / "ink2.xml"
    traces = re.findall(r"<inkml:trace .*?>(.*?)<", path.read_text(encoding="utf-8-sig"))
    theirs = parser.parse(path).sensor_data.sensor_data
    for text, stroke in zip(traces, theirs, strict=True):
        metres = decode_trace(text, 3)[:, 0] / 3971.75757 * 0.0254
        assert_allclose(metres, stroke.data_channels[0].values, atol=1e-5)
