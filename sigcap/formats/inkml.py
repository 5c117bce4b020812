"""W3C InkML: traces of points in XML, with y running down and hover as `penUp` traces."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError
from xml.parsers import expat

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.formats import channels
from sigcap.formats.files import check_point_count, file_error, read_bytes
from sigcap.formats.inkml_contexts import Channel, Channels, number, tag, traces_with_channels
from sigcap.formats.inkml_traces import decode_trace
from sigcap.signature import Signature

_MAX_MARKUP = 200_000  # Tags and attributes.
_OVERLAP_S = 0.03  # What an uneven clock can explain.
_INK = re.compile(rb"<(\w+:)?ink[\s>]|<!DOCTYPE (\w+:)?ink")
_ANGLES = ("OA", "OE", "OTx", "OTy")
_DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<ink xmlns="http://www.w3.org/2003/InkML">
<definitions>
<context xml:id="context">
<inkSource xml:id="source">
<traceFormat>
{channels}</traceFormat>
<sampleRate uniform="false" value="100"/>
<channelProperties>
{properties}</channelProperties>
</inkSource>
</context>
</definitions>
{traces}</ink>
"""


@dataclass(frozen=True, slots=True)
class _Trace:
    values: dict[str, Floats]  # By channel, in seconds, degrees and, if `in_mm`, millimetres.
    in_mm: bool
    full_pressure: float | None
    starts_stroke: bool


def read(path: Path) -> Signature:
    found = [pair for pair in traces_with_channels(_root(path)) if (pair[0].text or "").strip()]
    if not found:
        raise SigcapError("it has no traces.")
    check_point_count(path, sum((element.text or "").count(",") + 1 for element, _ in found))
    traces = []
    for index, (element, described) in enumerate(found, 1):
        try:
            traces.append(_trace(element, described))
        except SigcapError as error:
            raise SigcapError(f"in trace {index}, {error}") from error
    traces.sort(key=lambda trace: trace.values["T"][0])  # Office groups them by word instead.
    if any(a.values["T"][-1] > b.values["T"][0] + _OVERLAP_S for a, b in pairwise(traces)):
        raise SigcapError("its traces overlap in time: give each a timeOffset, or one clock.")

    def joined(name: str) -> Floats:
        return np.concatenate([t.values.get(name, np.zeros_like(t.values["T"])) for t in traces])

    if any(trace.values.keys() & {"OA", "OE"} for trace in traces):
        azimuth, altitude = channels.angles_in_degrees(joined("OA"), joined("OE"))
    else:
        azimuth, altitude = channels.angles_of_tilt(joined("OTx"), joined("OTy"))
    starts = [np.arange(len(t.values["T"])) < t.starts_stroke for t in traces]
    full = max(trace.full_pressure or 0 for trace in traces)
    return Signature.from_points(
        joined("T"),
        joined("X"),
        -joined("Y"),
        channels.unit_pressure(joined("F"), full),
        contact=joined("contact"),
        stroke_starts=np.concatenate(starts),
        azimuth=azimuth,
        altitude=altitude,
        in_mm=all(trace.in_mm for trace in traces),
    )


def write(signature: Signature) -> bytes:
    length = "mm" if signature.in_mm else "dev"
    places = channels.position_decimals(signature)
    columns = [
        ("X", length, signature.x, places),
        ("Y", length, -signature.y, places),
        ("T", "ms", signature.t * 1000, 0),
        ("F", "dev", signature.pressure, 5),
        ("OA", "deg", signature.azimuth, 2),
        ("OE", "deg", signature.altitude, 2),
    ]
    names, units, values, decimals = zip(*(c for c in columns if c[2] is not None), strict=True)
    kept = channels.recorded(signature)
    contact = signature.contact[kept]
    stroke = np.cumsum(np.diff(signature.contact, prepend=False))[kept]
    firsts = np.flatnonzero(np.diff(stroke, prepend=-1))
    points = channels.as_text(np.column_stack(values)[kept], decimals, " ").decode().splitlines()
    traces = [
        f'<trace xml:id="t{index}" contextRef="#context" '
        f'type="{"penDown" if contact[first] else "penUp"}">'
        f"{', '.join(points[first:stop])}</trace>\n"
        for index, (first, stop) in enumerate(zip(firsts, [*firsts[1:], None], strict=True), 1)
    ]
    bounds = {"F": ' min="0" max="1"'}
    return _DOCUMENT.format(
        channels="".join(
            f'<channel name="{name}" type="decimal" units="{unit}"{bounds.get(name, "")}/>\n'
            for name, unit in zip(names, units, strict=True)
        ),
        properties="".join(
            f'<channelProperty channel="{name}" name="resolution" value="1" units="1/{unit}"/>\n'
            for name, unit in zip(names, units, strict=True)
        ),
        traces="".join(traces),
    ).encode()


def resembles(head: bytes) -> bool:
    return _INK.search(head) is not None


def _root(path: Path) -> Element:
    data = read_bytes(path)
    if data.count(b"<") + data.count(b"=") > _MAX_MARKUP:
        raise SigcapError(f"it has more than {_MAX_MARKUP:,} XML tags and attributes.")
    try:
        root = ElementTree.fromstring(data.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise SigcapError("it declares a DTD or XML entities, which InkML never needs.") from error
    except ParseError as error:
        cause = f"the XML is broken ({expat.ErrorString(error.code)})."
        raise file_error(path, cause, error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise SigcapError("its XML encoding is not supported; save it as UTF-8.") from error
    if tag(root) != "ink":
        raise SigcapError("it is XML, but not InkML: its root is not <ink>.")
    return root


def _trace(element: Element, described: Channels) -> _Trace:
    by_name = {channel.name: channel for channel in described}
    if not {"X", "Y"} <= by_name.keys():
        raise SigcapError("there are no X and Y channels.")
    if "T" not in by_name:
        raise SigcapError("the points have no time (channel T), which the measures need.")
    rows = decode_trace(element.text or "", len(described))
    counts = {channel.name: column for channel, column in zip(described, rows.T, strict=True)}
    in_mm = all(by_name[axis].unit in channels.MILLIMETRES for axis in "XY")
    values = {name: column * _factor(by_name[name], in_mm) for name, column in counts.items()}

    # Times may count from the start of each trace, which its offset then gives.
    if values["T"][0] < (offset := (number(element, "timeOffset") or 0) / 1000) - 0.001:
        values["T"] += offset
    kind = element.get("type", "penDown")
    values["contact"] = np.full(len(rows), float(kind != "penUp"))
    if kind == "indeterminate":
        values["contact"] = counts.get("S", counts.get("F", values["contact"]))
    continued = element.get("continuation") in ("middle", "end")
    return _Trace(values, in_mm, by_name["F"].maximum if "F" in by_name else None, not continued)


def _factor(channel: Channel, in_mm: bool) -> float:
    """What turns a channel's counts into millimetres, seconds or degrees."""
    if channel.name in ("X", "Y"):
        return channel.scale * (channels.MILLIMETRES[channel.unit] if in_mm else 1)
    if channel.name == "T":
        return channel.scale * channels.SECONDS.get(channel.unit, 1e-3)
    if channel.name in _ANGLES:
        return channel.scale * (180 / np.pi if channel.unit == "rad" else 1)
    return 1.0
