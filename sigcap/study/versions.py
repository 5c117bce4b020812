"""The numbered versions of a study's protocol."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from sigcap.study.storage.database import Database, local_time

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol
    from sigcap.study.questions import Question

# Two copies of a study can each make a second version. Their merge numbers those 2 and 3.
NUMBERED_VERSIONS = (
    "(SELECT id AS protocol_id, row_number() OVER (ORDER BY version, id) AS protocol_version"
    " FROM protocols)"
)


@dataclass(frozen=True, slots=True)
class ProtocolVersion:
    """One version of a study's protocol.

    Attributes
    ----------
    number : int
        From 1, as in `TakeRecord.protocol_version`. No two in a study have the same.
    made : datetime
    protocol : Protocol
    in_force : bool
        Whether takes are now collected under it. After a merge it need not be the last.
    takes : int
        How many were made under it, in any role and status.
    """

    number: int
    made: datetime
    protocol: "Protocol"
    in_force: bool
    takes: int


def protocol_versions(store: Database) -> list[ProtocolVersion]:
    with store.snapshot(), store.decoding():
        takes = store.mapping("SELECT protocol, count(*) FROM takes GROUP BY 1")
        rows = store.rows(
            f"SELECT protocol_version, made, id FROM {NUMBERED_VERSIONS}"
            " JOIN protocols ON id = protocol_id ORDER BY 1"
        )
        return [
            ProtocolVersion(
                number,
                local_time(made),
                store.protocol_version(version_id),
                version_id == store.setting("protocol"),
                takes.get(version_id, 0),
            )
            for number, made, version_id in rows
        ]


def all_protocols(store: Database) -> list["Protocol"]:
    """Every version, with the one in force last."""
    query = "SELECT id FROM protocols ORDER BY id = ?, version, id"
    return list(map(store.protocol_version, store.column(query, store.setting("protocol"))))


def numbers_by_id(store: Database) -> dict[str, int]:
    return store.mapping(f"SELECT * FROM {NUMBERED_VERSIONS}")


def all_questions(store: Database) -> dict[str, "Question"]:
    """Every question ever asked, as last put. It is publishable only if it always was."""
    found: dict[str, Question] = {}
    for protocol in all_protocols(store):
        for name, question in protocol.questions.items():
            is_confidential = name in found and not found[name].publishable
            found[name] = question.model_copy(
                update={"publishable": False} if is_confidential else {}
            )
    return found
