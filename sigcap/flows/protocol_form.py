"""A protocol while it is being edited: its settings as typed, which need not be valid yet."""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import cache, reduce
from pathlib import Path
from typing import Any

from sigcap.errors import SigcapError
from sigcap.files import write_atomically
from sigcap.flows import protocol_words
from sigcap.flows.messages import Message
from sigcap.flows.own_translations import OwnTranslations, SignerText
from sigcap.flows.setting_captions import full_caption, with_captions
from sigcap.study.protocol import SHIPPED, Protocol
from sigcap.study.questions import Question, check_question_name
from sigcap.study.tasks import Task, check_task_name
from sigcap.study.translations import SettingPath, wording

# A shipped protocol's name and description are untrue once one of these has changed.
_PLAN = (
    "sets",
    "genuine_per_set",
    "forgeries_per_set",
    "sessions",
    "days_between_sessions",
    "forger_sees",
    "paper",
    "tasks",
)


class ProtocolForm:
    """Edits a copy of `original`, and calls `changed` when it should be drawn again.

    A setting is named by its path in a protocol file, such as ``consent.text``, and an item of a
    list by its index, as in ``frame_mm.0``.
    """

    def __init__(self, original: Protocol, changed: Callable[[], None] = lambda: None) -> None:
        self.original, self.changed = original, changed
        self._settings = original.model_dump(mode="json")
        self._before = original.model_dump(mode="json")
        self._saved = self._before
        self._typed: set[str] = set()
        self.translations = OwnTranslations(self._settings)

    def get(self, path: str) -> Any:
        """None if there is no such setting."""
        return reduce(_item, path.split("."), self._settings)

    def set(self, path: str, value: object) -> None:
        self._typed.add(path)
        self._put(path, value)
        self._follow()

    @property
    def is_unsaved(self) -> bool:
        return self._settings not in (self._before, self._saved)

    def protocol(self) -> Protocol:
        """What the form holds. Raises SigcapError if that is no valid protocol."""
        protocol = Protocol.of(self._settings)
        consent, before = protocol.consent, self.original.consent
        if consent != before and consent.version == before.version:
            raise SigcapError("The consent's wording has changed: give it a new version.")
        return protocol

    def summary(self) -> Message:
        """The totals, or what is wrong."""
        try:
            return Message(protocol_words.totals(self.protocol()))
        except SigcapError as error:
            return Message(with_captions(str(error)), "bad")

    def advice(self) -> str:
        """What is allowed, but probably overlooked."""
        if lapsed := self.translations.lapsed():
            name = full_caption(f"translations.{lapsed[0]}")
            return f"The text of “{name}” has changed: translate it again."
        if self.tasks and self.get("consent.text") == shipped_protocols()[0].consent.text:
            return "The consent text speaks only of signatures, and promises that no name is kept."
        return ""

    def save(self, path: Path) -> None:
        """Write a protocol file, which holds its pictures too."""
        write_atomically(path, self.protocol().to_toml().encode())
        self._saved = deepcopy(self._settings)

    # The order of the sets

    @property
    def sets(self) -> list[str]:
        return list(self._settings["sets"])

    def set_caption(self, name: str) -> str:
        """A set in words, such as "5 signatures"."""
        sizes = {"genuine": "genuine_per_set", "forgery": "forgeries_per_set"}
        return protocol_words.takes_of(name, self.get(sizes.get(name, f"tasks.{name}.takes")))

    def add_set(self, name: str, index: int) -> None:
        self.set("sets", [*self.sets[:index], name, *self.sets[index:]])

    def remove_set(self, index: int) -> None:
        self.set("sets", self.sets[:index] + self.sets[index + 1 :])

    def move_set(self, index: int, to: int) -> None:
        sets = self.sets
        sets.insert(to, sets.pop(index))
        self.set("sets", sets)

    # Tasks

    @property
    def tasks(self) -> list[str]:
        return list(self._settings["tasks"])

    def add_task(self, name: str, task: Task) -> str:
        """Add a task, and a set of it at the end. Returns its name, numbered if that was taken."""
        name = self._add("tasks", name, task)
        self.add_set(name, len(self.sets))
        return name

    def remove_task(self, name: str) -> None:
        """Its sets go too."""
        del self._settings["tasks"][name]
        self.set("sets", [other for other in self.sets if other != name])

    def rename_task(self, old: str, typed: str) -> str:
        """Returns the new name: what was typed, in small letters and without spaces."""
        new = self._rename("tasks", old, typed, check_task_name)
        self.set("sets", [new if name == old else name for name in self.sets])
        return new

    # Questions

    def add_question(self, name: str, question: Question) -> str:
        name = self._add("questions", name, question)
        self._follow()
        return name

    def remove_question(self, name: str) -> None:
        del self._settings["questions"][name]
        self._follow()

    def rename_question(self, old: str, typed: str) -> str:
        new = self._rename("questions", old, typed, check_question_name)
        self._follow()
        return new

    # Languages

    def wording(self) -> dict[SettingPath, SignerText]:
        """All that a signer reads. The lab's own texts come first, since no catalogue has them."""
        shipped = wording(shipped_protocols()[0].model_dump())
        texts = wording(self._settings).items()
        return dict(sorted(texts, key=lambda text: shipped.get(text[0]) == text[1]))

    def translate(self, code: str, path: SettingPath, text: SignerText) -> None:
        self.translations.set(code, path, text)
        self._follow()

    def _add(self, table: str, name: str, entry: Task | Question) -> str:
        entries = self._settings[table]
        names = (name, *(f"{name}{number}" for number in range(2, len(entries) + 2)))
        name = next(name for name in names if name not in entries)
        entries[name] = entry.model_dump(mode="json")
        return name

    def _rename(self, table: str, old: str, typed: str, check: Callable[[str], None]) -> str:
        new, entries = "_".join(typed.lower().split()), self._settings[table]
        try:
            check(new)
        except ValueError as error:
            raise SigcapError(f"A{str(error)[1:]}.") from None
        if new != old and new in entries:
            raise SigcapError(f"Another {table.removesuffix('s')} is called {new}.")
        self._put(table, {new if name == old else name: entries[name] for name in entries})
        self.translations.rename(table, old, new)
        return new

    def _put(self, path: str, value: object) -> None:
        *parents, last = path.split(".")
        table = reduce(_item, parents, self._settings)
        table[int(last) if isinstance(table, list) else last] = value

    def _follow(self) -> None:
        """Update the settings that follow from others, unless they were typed."""
        before, now = self._before, self._settings
        version = before["consent"]["version"]
        is_reworded = now["consent"] | {"version": version} != before["consent"]
        following = {"consent.version": _next_version(version) if is_reworded else version}
        is_adjusted = any(now[name] != before[name] for name in _PLAN)
        for name, adjusted in (("name", f"{before['name']}, adjusted"), ("description", "")):
            if before[name] in (getattr(protocol, name) for protocol in shipped_protocols()):
                following[name] = adjusted if is_adjusted else before[name]
        for path in following.keys() - self._typed:
            self._put(path, following[path])
        self._put("translations", self.translations.as_setting())
        self.changed()


@cache
def shipped_protocols() -> tuple[Protocol, ...]:
    return tuple(map(Protocol.load, SHIPPED))


def _item(table: Any, key: str) -> Any:
    return table[int(key)] if isinstance(table, list) else (table or {}).get(key)


def _next_version(version: str) -> str:
    """After 1 comes 2, after pilot-3 comes pilot-4, and after final comes final-2."""
    if match := re.fullmatch(r"(.*?)(\d+)", version):
        return f"{match[1]}{int(match[2]) + 1:0{len(match[2])}}"
    return f"{version}-2"
