"""A database in plain words: what its export's README and its report both open with."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sigcap.capture.samples import Source
from sigcap.exchange.columns import FORGERY, GENUINE, TASK
from sigcap.exchange.contents import Contents
from sigcap.exchange.provenance import Provenance
from sigcap.study.description import LABELS, Description
from sigcap.words import counted, listed

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

NOT_STATED = "not stated"
NO_PROTOCOL = "How the takes were collected is not recorded here."
PAPER_2008 = (
    "S. Garcia-Salicetti, N. Houmani and B. Dorizzi (2008). A client-entropy measure for on-line "
    "signatures. Biometrics Symposium, 83–88. doi:10.1109/BSYM.2008.4655527"
)
PAPER_2016 = (
    "N. Houmani and S. Garcia-Salicetti (2016). On hunting animals of the biometric menagerie for "
    "online signature. PLoS ONE 11(4): e0151691. doi:10.1371/journal.pone.0151691"
)

_DEVICES_NAMED = 3
_FORGER_SEES = {
    "still": "a still image",
    "replay": "a replay in real time",
    "traced": "the target under the pen, to trace",
}


@dataclass(frozen=True)
class Datasheet:
    """All its text is plain, and may hold whatever a user typed. Only a study has `provenance`."""

    name: str
    description: Description
    contents: Contents
    provenance: Provenance | None

    @property
    def title(self) -> str:
        return self.description.title or self.name

    @property
    def credits(self) -> dict[str, str]:
        """Who made it and on what terms, by label. What was not entered is said to be missing."""
        return {
            LABELS[name].capitalize(): text or NOT_STATED
            for name, text in self.description.texts.items()
            if name != "title"
        }

    @property
    def summary(self) -> str:
        """A paragraph on what was collected, how and on what."""
        sentences = self._signatures(), self._tasks(), self._collection(), *self._devices()
        return " ".join(filter(None, sentences))

    @property
    def protocol_settings(self) -> dict[str, str]:
        """By label, for the versions under which takes were made. Empty if all were imported."""
        values = defaultdict[str, dict[str, list[int]]](dict)
        protocols = self._protocols_used()
        for number, protocol in protocols.items():
            for label, value in _settings(protocol).items():
                values[label].setdefault(value, []).append(number)
        return {
            label: ". ".join(
                value if len(numbers) == len(protocols) else f"{_versions(numbers)}: {value}"
                for value, numbers in versions_by_value.items()
            )
            for label, versions_by_value in values.items()
        }

    def _protocols_used(self) -> dict[int, "Protocol"]:
        if not self.provenance:
            return {}
        takes = self.provenance.takes_by_version
        return {v.number: v.protocol for v in self.provenance.versions if takes[v.number]}

    def _signatures(self) -> str:
        contents = self.contents
        genuine = counted(contents.roles[GENUINE], "genuine online signature")
        text = f"This database holds {genuine} by {_people(contents.people_with(GENUINE))}"
        if len(contents.sessions) > 1:
            text += f" from {len(contents.sessions)} sessions"
        if not contents.roles[FORGERY]:
            return f"{text}, and no forgeries."
        forgeries = counted(contents.roles[FORGERY], "forgery", "forgeries")
        text += f", and {forgeries} of the signatures of {_people(contents.people_with(FORGERY))}"
        if contents.forgers:
            text += f" by {counted(len(contents.forgers), 'known forger')}"
        return f"{text}."

    def _tasks(self) -> str:
        contents = self.contents
        if not contents.tasks:
            return ""
        tasks = listed(f"{name} ({takes:,})" for name, takes in contents.tasks.items())
        takes = counted(contents.roles[TASK], "take")
        return f"It also holds {takes} of other tasks than signing: {tasks}."

    def _collection(self) -> str:
        if not (self.provenance and (protocols := self._protocols_used())):
            return NO_PROTOCOL
        names = listed(dict.fromkeys(f"“{protocol.name}”" for protocol in protocols.values()))
        days = self.provenance.days
        period = "on one day" if days == 1 else f"over {days:,} days"
        text = f"The takes were collected with sigcap {period}, under the protocol {names}"
        if len(protocols) > 1:
            text += f" in {len(protocols)} versions"
        if imported := self.provenance.takes_by_version[None]:
            text += f", except for {imported:,} that came from elsewhere"
        return f"{text}."

    def _devices(self) -> Iterable[str]:
        devices, sources = self.contents.devices, self.contents.sources
        if len(devices) > _DEVICES_NAMED:
            yield f"They were made on {len(devices):,} devices."
        elif devices:
            yield f"They were made on {listed(f'“{name}”' for name in sorted(devices))}."
        for source, what in (
            (Source.SYNTHETIC, "synthetic: a program made them, and nobody wrote them"),
            (Source.MOUSE, "made with a mouse"),
        ):
            if sources[source] == sources.total() > 0:
                yield f"All are {what}."
            elif sources[source]:
                yield f"Some ({sources[source]:,}) are {what}."


def _settings(protocol: "Protocol") -> dict[str, str]:
    sessions = str(protocol.sessions)
    if protocol.sessions > 1:
        sessions += f", at least {counted(protocol.days_between_sessions, 'day')} apart"
    asked = counted(protocol.genuine_per_signer, "genuine signature")
    forging = {}
    if protocol.forgers_per_signer:
        asked += f", and {counted(protocol.forgeries_per_signer, 'forgery', 'forgeries')}"
        asked += f" of {counted(protocol.forgers_per_signer, 'other')}"
        forging = {"A forger sees": _FORGER_SEES[protocol.forger_sees]}
    tasks = {
        f"Task {name}": f"“{task.prompt}”, in {_size(protocol.frame_for(name))}"
        + (", with a picture to copy" if task.picture else "")
        for name, task in protocol.tasks.items()
    }
    return {
        "Protocol": protocol.name,
        "A session": _describe_session(protocol),
        "Sessions": sessions,
        "Asked of a signer": asked,
        **forging,
        **tasks,
        "Frame": _size(protocol.frame_mm) + (", on paper" if protocol.paper else ""),
        "A take ends": "when the pen stays up and the take looks finished, or after "
        f"{protocol.end_of_take_s:g} s where there is nothing to judge that by",
        "Live feedback": "shown to the signer" if protocol.show_feedback else "hidden",
        "Consent text": f"version {protocol.consent.version}",
    }


def _describe_session(protocol: "Protocol") -> str:
    """The sets in order, with a repeating pattern written once."""
    names = {
        GENUINE: f"{protocol.genuine_per_set} genuine",
        FORGERY: counted(protocol.forgeries_per_set, "forgery", "forgeries"),
        **{name: f"{task.takes} of the task {name}" for name, task in protocol.tasks.items()},
    }
    sets = [names[role] for role in protocol.sets]
    period = next(n for n in range(1, len(sets) + 1) if sets == sets[:n] * (len(sets) // n))
    pattern = ", then ".join(sets[:period])
    return f"{pattern}; {len(sets) // period} times" if period < len(sets) else pattern


def _size(size_mm: tuple[float, float]) -> str:
    return "{:g} × {:g} mm".format(*size_mm)


def _people(number: int) -> str:
    return counted(number, "person", "people")


def _versions(numbers: list[int]) -> str:
    return f"In protocol version{'s' * (len(numbers) > 1)} {listed(map(str, numbers))}"
