"""Which channels each InkML trace has, and in what units."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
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
    """Follows references. Many may lead to one element, which is still gone through only once."""

    def __init__(self, root: Element) -> None:
        self._by_id = {e.get(_XML_ID) or e.get("id"): e for e in root.iter()}
        self._sources = {inner: e for e in root.iter() if tag(e) == "inkSource" for inner in e}
        self._children = cache(_children)
        self._resolutions = cache(_resolutions)
        self.channels = cache(self._channels)

    def target(self, element: Element, attribute: str) -> Element | None:
        reference = element.get(attribute)
        return self._by_id.get(reference.lstrip("#")) if reference else None

    def _channels(self, element: Element | None) -> Channels | None:
        """Those of a context, an ink source or a trace format, if it has any."""
        source = None
        for _ in range(_MAX_REFERENCES):
            if element is None:
                return None
            if tag(element) == "traceFormat":
                resolutions = self._resolutions(self._sources.get(element, source))
                return _described(self._children(element)["channel"], resolutions)
            source = self._part(element, "inkSource")
            ways = self._part(element, "traceFormat"), source, self.target(element, "contextRef")
            element = next((way for way in ways if way is not None), None)
        raise SigcapError("its contexts refer to each other in a circle.")

    def _part(self, element: Element, name: str) -> Element | None:
        """A part may stand inside its owner or be referred to."""
        return next(iter(self._children(element)[name]), self.target(element, f"{name}Ref"))


def _children(element: Element) -> dict[str, list[Element]]:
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


def _described(elements: list[Element], resolutions: dict[str, Element]) -> Channels:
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
