import re
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sigcap
from sigcap import SigcapError
from sigcap.formats.inkml import write
from sigcap.formats.inkml_values import decode_trace
from tests.formats.files import ink, save
from tests.systems import only_on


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


def with_channels(channels, body, source=""):
    described = f'<traceFormat><channel name="X"/><channel name="Y"/>{channels}</traceFormat>'
    return f"<ink><inkSource>{described}{source}</inkSource>{body}</ink>"


@pytest.mark.parametrize(
    ("attributes", "value"),
    [('units="%"', 50), ("", 50), ('min="100" max="300"', 200), ('min="-1" max="1"', 0.0001)],
)
def test_half_pressure_in_percent_or_between_bounds(read, attributes, value):
    channels = f'<channel name="T"/><channel name="F" {attributes}/>'
    content = with_channels(channels, f"<trace>0 0 0 {value}, 1 1 10 {value}</trace>")
    assert_allclose(read("a.inkml", content).pressure, 0.5, atol=1e-3)


@pytest.mark.parametrize(
    ("switch", "points"),
    [
        ("{}", "0 0 0 T, 1 0 10 T, 2 0 20 F, 3 0 30 F, 4 0 40 T, 5 0 50 T"),
        (
            "<intermittentChannels>{}</intermittentChannels>",
            "0 0 0 T, 1 0 10, 2 0 20 F, 3 0 30 ?, 4 0 40 T, 5 0 50",
        ),
    ],
)
def test_the_tip_switch_parts_a_trace_of_no_stated_type(read, switch, points):
    channels = '<channel name="T"/>' + switch.format('<channel name="S" type="boolean"/>')
    signature = read("a.inkml", with_channels(channels, f"<trace>{points}</trace>"))
    assert signature.strokes == [slice(0, 2), slice(4, 6)]


@pytest.mark.parametrize(
    "later",
    [
        'time="1700000000050"',
        'timeString="2023-11-14T22:13:20.050Z"',
        'timestampRef="#a" timeOffset="50"',
    ],
)
def test_a_trace_counts_from_its_contexts_timestamp(read, later):
    body = f"""<definitions><timestamp xml:id="a" time="1700000000000"/>
    <context xml:id="one" timestampRef="#a"/><context xml:id="two"><timestamp {later}/></context>
    </definitions><trace contextRef="#one">0 0 0,1 0 10</trace>
    <trace contextRef="#two">5 0 0,6 0 10</trace>"""
    assert read("a.inkml", ink(body)).strokes == [slice(0, 2), slice(5, 7)]


@pytest.mark.parametrize(
    ("source", "duration", "stated"),
    [('<sampleRate value="50"/>', "", {}), ("", 'duration="40"', {}), ("", "", {"rate_hz": 50})],
)
def test_without_t_a_rate_or_a_duration_gives_the_times(read, source, duration, stated):
    body = f"""<trace {duration}>0 0,2 0,4 0</trace>
    <trace {duration} timeOffset="100">10 0,12 0,14 0</trace>"""
    signature = read("a.inkml", with_channels("", body, source), **stated)
    assert signature.strokes == [slice(0, 5), slice(10, 15)]
    assert_allclose(signature.x, np.arange(15))


def test_azimuth_and_tilt_agree_on_a_pen_that_leans_right_and_towards_the_writer(read):
    """OA starts at the Y axis, which points at the writer, and turns anticlockwise."""
    tilts = np.degrees(np.arctan([np.sin(np.pi / 6), np.cos(np.pi / 6)]))
    for names, values in (("OA OE", "30 45"), ("OTx OTy", "{} {}".format(*tilts))):
        signature = read("a.inkml", ink(f"<trace>0 0 0 {values}</trace>", f"X Y T {names}"))
        assert (signature.azimuth[0], signature.altitude[0]) == pytest.approx((150, 45))


def test_an_export_of_the_first_release_keeps_its_azimuth(read):
    signature = read("a.inkml", ink("<trace>0 0 0 30 45</trace>", "X Y T OA OE"))
    old = write(signature).replace(b'"sigcap"', b'"source"').replace(b" 30.00 ", b" 150.00 ")
    assert read("a.inkml", old).azimuth == read("a.inkml", write(signature)).azimuth == 150


def test_the_writer_annotation_says_whose_a_file_is(tmp_path):
    for number, writer in enumerate(("ann", " bo ", "ann")):
        notes = f'<annotation type="writer">{writer}</annotation>'
        save(tmp_path, f"{number}.inkml", ink(f"{notes}<trace>0 0 0, {number} 1 10</trace>"))
    corpus = sigcap.load(tmp_path)
    assert {name: len(writer.genuine) for name, writer in corpus.items()} == {"ann": 2, "bo": 1}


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
    with pytest.raises(SigcapError, match=r"no times, which the measures need"):
        sigcap.read(shared_data / "samples" / "inkml" / name)


def test_an_office_file_is_read_at_a_rate_that_fits_its_strokes(shared_data):
    path = shared_data / "samples" / "inkml" / "ink1.xml"
    with pytest.raises(SigcapError, match="give a higher --rate"):
        sigcap.read(path, rate_hz=100)
    assert len(sigcap.read(path, rate_hz=1000).strokes) == path.read_bytes().count(b"<inkml:trace ")


@only_on("linux", "universal-ink-library")
def test_office_traces_decode_as_an_independent_reader_has_them(shared_data, tmp_path):
    parser = import_module("uim.codec.parser.inkml").InkMLParser()
    office = (shared_data / "samples" / "inkml" / "ink2.xml").read_text(encoding="utf-8-sig")
    traces = re.findall(r"<inkml:trace .*?>(.*?)<", office)
    # The peer knows an unnamed element by its address in memory, which another may get later.
    named = re.sub(r"<inkml:trace(Group)?\b", lambda tag: f'{tag[0]} xml:id="e{tag.end()}"', office)
    path = tmp_path / "named.inkml"
    path.write_text(named, encoding="utf-8")
    theirs = parser.parse(path).sensor_data.sensor_data
    for text, stroke in zip(traces, theirs, strict=True):
        metres = decode_trace(text, 3)[:, 0] / 3971.75757 * 0.0254
        assert_allclose(metres, stroke.data_channels[0].values, atol=1e-5)


def test_an_unknown_unit_of_time_is_refused(read):
    content = with_channels('<channel name="T" units="frames"/>', "<trace>0 0 0,1 1 10</trace>")
    with pytest.raises(SigcapError, match="the unit 'frames' of T is not known"):
        read("a.inkml", content)
