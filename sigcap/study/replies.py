"""Storing replies to a protocol's own questions, and telling from them who is under 18."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.study.details import MINOR_BAND
from sigcap.study.storage.database import Database

if TYPE_CHECKING:
    from sigcap.study.questions import Question

Reply = str | float

# The reply to being asked for a new consent: the version declined. No question can have this name.
DECLINED = "(declined consent)"


def replies_of(store: Database, signer_id: str) -> dict[str, Reply]:
    """By question's name. A reply that was taken back stays as null, to hold against a merge."""
    query = "SELECT question, value FROM replies WHERE signer = ? AND value != 'null' ORDER BY 1"
    with store.decoding():
        rows = store.rows(query, signer_id)
        return {name: json.loads(value) for name, value in rows if name != DECLINED}


def record_replies(store: Database, signer_id: str, replies: Mapping[str, Reply | None]) -> None:
    """None takes a reply back, even to a question that is no longer asked."""
    questions, held = store.protocol.questions, replies_of(store, signer_id)
    for name, reply in replies.items():
        if name not in questions and not (reply is None and name in held):
            known = ", ".join(questions) or "none"
            raise SigcapError(f"The protocol has no question {name!r:.50}: it has {known}.")
        value = None if reply is None else questions[name].accept(reply)
        if value != held.get(name):
            write_reply(store, signer_id, name, value)


def write_reply(store: Database, signer_id: str, name: str, value: Reply | None) -> None:
    store.run(
        "INSERT INTO replies (signer, question, value) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
        " SET value = ?3, changed = changed + 1 WHERE value != ?3",
        signer_id,
        name,
        json.dumps(value),
    )


def declined_version(store: Database, signer_id: str) -> str | None:
    query = "SELECT value ->> '$' FROM replies WHERE signer = ? AND question = ?"
    version: str | None = store.value(query, signer_id, DECLINED)
    return version


def is_minor(
    questions: Mapping[str, "Question"], age_band: str | None, replies: Mapping[str, Reply]
) -> bool:
    """Whether the age band or any reply says so."""
    return age_band == MINOR_BAND or any(
        questions[name].means_minor(reply) for name, reply in replies.items() if name in questions
    )
