"""InkML's contexts: the channels, rate and starting time that apply to each trace."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from xml.etree.ElementTree import Element

from sigcap.errors import SigcapError
from sigcap.formats.parsing import quoted

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_CHANNELS = 32
_MAX_DEPTH = 16
_CIRCLE = "its contexts or timestamps refer to each other in a circle."


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    unit: str = ""
    scale: float = 1.0  # Units per stored count; negative for a reversed axis.
    minimum: float | None = None
    maximum: float | None = None
    default: float | None = None  # Only an intermittent channel has one.
    origin_ms: float | None = None  # For a time channel that counts from a timestamp.


@dataclass(frozen=True, slots=True)
class Context:
    channels: tuple[Channel, ...] = (Channel("X"), Channel("Y"))
    rate_hz: float | None = None
    timestamp_ms: float = 0


def traces_in_context(root: Element) -> Iterator[tuple[Element, Context]]:
    """Every trace in document order, with its context."""
    links = _Links(root)
    # Some programs define a single format and never refer to it.
    declared = next((e for e in root.iter() if tag(e) == "traceFormat"), None)
    current = links.applied(declared, Context())
    for child in root:
        if tag(child) in ("context", "traceFormat", "inkSource", "timestamp"):
            current = links.applied(child, current)
        pending = [(child, current)]
        while pending:
            element, context = pending.pop()
            if tag(element) in ("trace", "traceGroup"):
                context = links.applied(links.referred(element, "contextRef"), context)
            if tag(element) == "trace":
                yield element, context
            else:
                pending += [(inner, context) for inner in reversed(element)]


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def number(element: Element | None, attribute: str) -> float | None:
    if element is None or (text := element.get(attribute)) is None:
        return None
    try:
        value = float({"T": "1", "F": "0"}.get(text, text))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise SigcapError(f"the {attribute} {quoted(text)} of a {tag(element)} is not a number.")
    return value


class _Links:
    """Resolves links between elements. Results are cached, since many may lead to one element."""

    def __init__(self, root: Element) -> None:
        self._by_id = {e.get(_XML_ID) or e.get("id"): e for e in root.iter()}
        self._sources = {inner: e for e in root.iter() if tag(e) == "inkSource" for inner in e}
        self._children = cache(_children_by_tag)
        self._resolutions = cache(_resolutions)
        self._channels = cache(self._channels_of)

    def referred(self, element: Element, attribute: str) -> Element | None:
        link = element.get(attribute)
        return self._by_id.get(link.lstrip("#")) if link else None

    def applied(self, element: Element | None, context: Context) -> Context:
        """`context`, with whatever a context, ink source, trace format or timestamp changes."""
        if element is None:
            return context
        trace_format = self._find(element, "traceFormat")
        source = self._find(element, "inkSource")
        if trace_format is not None:
            source = self._sources.get(trace_format, source)
            context = replace(context, channels=self._channels(trace_format, source))
        if source is not None:
            context = replace(context, rate_hz=number(self._own(source, "sampleRate"), "value"))
        if (timestamp := self._find(element, "timestamp")) is not None:
            context = replace(context, timestamp_ms=self._milliseconds(timestamp))
        return context

    def _find(self, start: Element, name: str) -> Element | None:
        """The `name` element of a context, of its ink source, or of a context that it builds on."""
        element: Element | None = start
        for _ in range(_MAX_DEPTH):
            if element is None or tag(element) == name:
                return element
            found, source = self._own(element, name), self._own(element, "inkSource")
            if found is None and source is not None:
                found = self._own(source, name)
            if found is not None:
                return found
            element = self.referred(element, "contextRef")
        raise SigcapError(_CIRCLE)

    def _own(self, element: Element, name: str) -> Element | None:
        """The child called `name`, or else the element that the attribute `{name}Ref` points to."""
        return next(iter(self._children(element)[name]), self.referred(element, f"{name}Ref"))

    def _milliseconds(self, timestamp: Element) -> float:
        """A timestamp has a time or a date, or else builds on another; and it may add an offset."""
        offset = 0.0
        for _ in range(_MAX_DEPTH):
            offset += number(timestamp, "timeOffset") or 0
            if (time := number(timestamp, "time")) is not None:
                return time + offset
            if date := timestamp.get("timeString"):
                return _date_in_ms(date) + offset
            if (earlier := self.referred(timestamp, "timestampRef")) is None:
                return offset
            timestamp = earlier
        raise SigcapError(_CIRCLE)

    def _channels_of(self, trace_format: Element, source: Element | None) -> tuple[Channel, ...]:
        children = self._children(trace_format)
        regular = children["channel"]
        intermittent = [
            element
            for group in children["intermittentChannels"]
            for element in self._children(group)["channel"]
        ]
        if (count := len(regular) + len(intermittent)) > _MAX_CHANNELS:
            raise SigcapError(f"it has {count} channels, and the limit is {_MAX_CHANNELS}.")
        return (
            *(self._channel(element, source, None) for element in regular),
            *(self._channel(e, source, number(e, "default") or 0) for e in intermittent),
        )

    def _channel(self, element: Element, source: Element | None, default: float | None) -> Channel:
        name, unit = element.get("name", ""), element.get("units", "")
        scale = -1.0 if element.get("orientation") == "-ve" else 1.0
        resolution = self._resolutions(source).get(name)
        if resolution is not None and (counts := number(resolution, "value")):
            unit, scale = resolution.get("units", unit).removeprefix("1/"), scale / counts
        origin = self.referred(element, "respectTo")
        origin_ms = None if origin is None else self._milliseconds(origin)
        bounds = number(element, "min"), number(element, "max")
        return Channel(name, unit, scale, *bounds, default, origin_ms)


def _children_by_tag(element: Element) -> dict[str, list[Element]]:
    by_tag = defaultdict(list)
    for child in element:
        by_tag[tag(child)].append(child)
    return by_tag


def _resolutions(source: Element | None) -> dict[str, Element]:
    return {
        e.get("channel", ""): e
        for e in (() if source is None else source.iter())
        if tag(e) == "channelProperty" and e.get("name") == "resolution"
    }


def _date_in_ms(text: str) -> float:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        raise SigcapError(f"the timeString {quoted(text)} is not a date and time.") from None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp() * 1000
