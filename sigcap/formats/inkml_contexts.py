"""Which channels each InkML trace has, and in what units."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from sigcap.errors import SigcapError
from sigcap.formats.files import quoted

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_CHANNELS = 32
_MAX_REFERENCES = 16


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    unit: str = ""
    scale: float = 1.0  # Of that unit to a count; negative for a reversed axis.
    maximum: float | None = None


Channels = tuple[Channel, ...]
_DEFAULT = (Channel("X"), Channel("Y"))


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def traces_with_channels(root: Element) -> Iterator[tuple[Element, Channels]]:
    """Every trace in document order, with the channels that its context gives it."""
    contexts = _Contexts(root)
    declared = next((e for e in root.iter() if tag(e) == "traceFormat"), None)
    # Some writers define their one format without ever referring to it.
    current = _DEFAULT if declared is None else contexts.channels(declared) or _DEFAULT
    for child in root:
        if tag(child) in ("context", "traceFormat", "inkSource"):
            current = contexts.channels(child) or current
        pending = [(child, current)]
        while pending:
            element, channels = pending.pop()
            if tag(element) in ("trace", "traceGroup"):
                channels = contexts.channels(contexts.target(element, "contextRef")) or channels
            if tag(element) == "trace":
                yield element, channels
            else:
                pending += [(inner, channels) for inner in reversed(element)]


def number(element: Element, attribute: str) -> float | None:
    text = element.get(attribute)
    try:
        return None if text is None else float(text)
    except ValueError:
        cause = f"the {attribute} {quoted(text or '')} of a {tag(element)} is not a number."
        raise SigcapError(cause) from None


class _Contexts:
    def __init__(self, root: Element) -> None:
        self._by_id = {e.get(_XML_ID) or e.get("id"): e for e in root.iter()}
        self._sources = {inner: e for e in root.iter() if tag(e) == "inkSource" for inner in e}
        self._known: dict[Element, Channels | None] = {}

    def target(self, element: Element, attribute: str) -> Element | None:
        reference = element.get(attribute)
        return self._by_id.get(reference.lstrip("#")) if reference else None

    def channels(self, element: Element | None) -> Channels | None:
        """Those of a context, an ink source or a trace format, if it has any."""
        if element is None:
            return None
        if element not in self._known:
            self._known[element] = self._resolve(element)
        return self._known[element]

    def _resolve(self, start: Element) -> Channels | None:
        element: Element | None = start
        source = None
        for _ in range(_MAX_REFERENCES):
            if element is None:
                return None
            if tag(element) == "traceFormat":
                return _described(element, self._sources.get(element, source))
            inner = {tag(child): child for child in element}
            source = inner.get("inkSource", self.target(element, "inkSourceRef"))
            ways = (
                inner.get("traceFormat"),
                self.target(element, "traceFormatRef"),
                source,
                self.target(element, "contextRef"),
            )
            element = next((way for way in ways if way is not None), None)
        raise SigcapError("its contexts refer to each other in a circle.")


def _described(trace_format: Element, source: Element | None) -> Channels:
    resolutions = {
        e.get("channel"): e
        for e in (() if source is None else source.iter())
        if tag(e) == "channelProperty" and e.get("name") == "resolution"
    }
    elements = [e for e in trace_format if tag(e) == "channel"]
    if len(elements) > _MAX_CHANNELS:
        raise SigcapError(f"it has {len(elements)} channels, and the limit is {_MAX_CHANNELS}.")
    channels = []
    for element in elements:
        name, unit = element.get("name", ""), element.get("units", "")
        scale = -1.0 if element.get("orientation") == "-ve" else 1.0
        resolution = resolutions.get(name)
        if resolution is not None and (counts := number(resolution, "value")):
            unit, scale = resolution.get("units", unit).removeprefix("1/"), scale / counts
        channels.append(Channel(name, unit, scale, number(element, "max")))
    return tuple(channels)
