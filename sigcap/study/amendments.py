"""Changing a study's protocol once it is under way, and what would make its takes inconsistent."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.study.storage.database import Database
from sigcap.study.storage.rules import COUNTED
from sigcap.study.storage.tallies import recount_everyone
from sigcap.study.versions import all_protocols, all_questions

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol


def amend(store: Database, new: "Protocol") -> None:
    with store.transaction():
        require_fit(store, new)
        store.add_protocol(new.model_dump())
        recount_everyone(store)


def require_fit(store: Database, new: "Protocol") -> None:
    if not changed_settings(store.protocol, new):
        raise SigcapError("That is the protocol in force: nothing would change.")
    if reasons := refusals(store, new):
        raise SigcapError(f"The protocol cannot be amended so: {'; '.join(reasons)}.")


def changed_settings(old: "Protocol", new: "Protocol") -> list[str]:
    """The names of what differs, such as ``frame_mm``, ``consent.text`` or ``questions.age``."""
    before, after, names = old.model_dump(), new.model_dump(), []
    for name, value in after.items():
        if not isinstance(value, dict):
            if value != before[name]:
                names.append(name)
        elif value != before[name]:
            keys = before[name] | value
            names += [f"{name}.{key}" for key in keys if before[name].get(key) != value.get(key)]
        elif list(value) != list(before[name]):
            names.append(f"the order of the {name}")
    return names


def refusals(store: Database, new: "Protocol") -> list[str]:
    """Why `new` does not fit what the study holds. Empty if it does."""
    return [
        *plan_conflicts(store, new),
        *_consent_conflicts(store, new),
        *_question_conflicts(store, new),
    ]


def plan_conflicts(store: Database, new: "Protocol") -> Iterator[str]:
    """Changes after which early and late signers would not give the same signatures."""
    old = store.protocol
    collected = store.rows(
        f"SELECT DISTINCT role, session, source FROM takes WHERE {COUNTED} AND protocol NOT NULL"
    )
    roles = {take["role"] for take in collected} - {"task"}
    for setting, role in (("genuine_per_set", "genuine"), ("forgeries_per_set", "forgery")):
        if role in roles and (size := getattr(old, setting)) != getattr(new, setting):
            yield f"{setting} must stay {size}, since sets of that size have been collected"
    if roles and signature_sets(old) != signature_sets(new):
        yield "the genuine and forgery sets must stay as they are, since takes are filed in them"
    if (reached := max((take["session"] for take in collected), default=0)) > new.sessions:
        yield f"sessions must be at least {reached}, since takes of that session are held"
    has_mouse_takes = any(take["source"] == "mouse" for take in collected)
    if has_mouse_takes and not new.allow_mouse:
        yield "allow_mouse cannot be switched off, since takes made with a mouse count"
    if roles and new.allow_mouse and not old.allow_mouse:
        yield "allow_mouse cannot be switched on, or mouse takes would be mixed with the pen's"


def signature_sets(protocol: "Protocol") -> list[str]:
    """A session's sets without its tasks."""
    return [name for name in protocol.sets if name in ("genuine", "forgery")]


def _consent_conflicts(store: Database, new: "Protocol") -> Iterator[str]:
    """A consent names the text that was read only by its version and its language."""
    version, wording = new.consent.version, _consent_wording(new)
    if wording != _consent_wording(store.protocol) and any(
        text != wording.get(place, text)
        for earlier in all_protocols(store)
        if earlier.consent.version == version
        for place, text in _consent_wording(earlier).items()
    ):
        yield f"the consent's wording is not that of version {version}: give it a new version"


def _consent_wording(protocol: "Protocol") -> dict[tuple[str, str], str]:
    """By language and setting. The protocol's own language is ""."""
    version = protocol.consent.version
    forms = {code: table.get("consent", {}) for code, table in protocol.translations.items()}
    forms[""] = protocol.consent.model_dump()
    return {
        (code, name): text
        for code, form in forms.items()
        if form.get("version", version) == version
        for name, text in form.items()
    }


def _question_conflicts(store: Database, new: "Protocol") -> Iterator[str]:
    """A name keeps its meaning even without replies here, since another station may have some."""
    asked = all_questions(store)
    for name, question in new.questions.items():
        if question == store.protocol.questions.get(name):
            continue
        query = "SELECT DISTINCT value FROM replies WHERE question = ? AND value != 'null'"
        replies = list(map(json.loads, store.column(query, name)))
        if (replies or name in asked) and (change := question.change_of_meaning(asked.get(name))):
            yield f"the question {name} {change}, and so needs a new name"
        elif unfit := [reply for reply in replies if not question.allows(reply)]:
            yield f"the question {name} must still take {unfit[0]!r}, which someone replied"
