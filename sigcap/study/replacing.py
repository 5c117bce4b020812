"""Takes whose files have changed since they were imported.

A file is known by its content, so a corrected one arrives as a new take. So does a second batch
that reuses the names, and only the writing tells the two apart.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study.relabelling import FILE_NAME, Filing
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database
from sigcap.study.storage.packing import unpack_signature
from sigcap.study.storage.rules import COUNTED, LISTED
from sigcap.words import counted

REPLACED = "replaced by another version of its file"

# Of an axis's spread. No two takes of a writer came nearer than 0.1 in SVC2004 or SigComp2009.
_MAX_MISFIT = 0.05
_END_SLACKS = (0, -0.25, 0.25, -0.5, 0.5)  # In points: a duration is rounded to the grid.


@dataclass(slots=True)
class Replacements:
    count: int = 0  # Takes that gave way this time.
    successors: dict[str, str] = field(default_factory=dict)  # Of all that ever did, by id.
    warnings: list[str] = field(default_factory=list)


def replace_changed(
    store: Database, names: Mapping[str, str], first_new: int, *, unchecked: bool
) -> Replacements:
    """Put each of a folder's takes in the place of its writer's earlier take of the same name.

    `names` has the folder's takes by id, and those from the position `first_new` on are new to the
    study. Raises SigcapError if one holds other writing than the earlier take, unless `unchecked`.
    """
    result, unlike, still_excluded = Replacements(), [], 0
    for take, namesakes, replaced in _with_namesakes(store, names):
        arrives = take["position"] >= first_new or take["reason"] == REPLACED
        counting = [old for old in namesakes if old["counts"]]
        rivals = namesakes if arrives else counting
        earlier = [old for old in rivals if _same_writing(store, old["id"], take["id"])]
        if arrives and counting and not earlier:
            unlike.append(names[take["id"]])
            earlier = counting[-1:]
        if arrives and earlier:
            _succeed(store, take, earlier[-1])
            still_excluded += earlier[-1]["status"] != "kept"
        for old in earlier:
            store.update("takes", old["id"], status="excluded", reason=REPLACED, approved=False)
            store.record_event(old["id"], "excluded", REPLACED)
        result.count += len(earlier)
        result.successors |= {old["id"]: take["id"] for old in earlier + replaced}
    if unlike and not unchecked:
        raise SigcapError(
            f"Nothing was imported: the study has other writing under the name of "
            f"{counted(len(unlike), 'take')}, such as {unlike[0]}. To put corrected files in the "
            "place of the earlier takes, use `sigcap import --replace`. To add new takes, give "
            "their files new names."
        )
    if still_excluded:
        result.warnings.append(
            f"{counted(still_excluded, 'corrected take stays', 'corrected takes stay')} set aside, "
            "as before the correction. Restore in the review whatever should now count."
        )
    return result


def _with_namesakes(
    store: Database, names: Mapping[str, str]
) -> Iterator[tuple[Row, list[Row], list[Row]]]:
    """Takes of the folder, each with its writer's takes of that name which the folder lacks.

    Those that were replaced before come separately, and go by the name that the file had.
    """
    rows = store.rows(
        f"SELECT id, position, status, reason, {', '.join(Filing._fields)}, {COUNTED} AS counts,"
        f" coalesce(target, signer) AS owner, {FILE_NAME} AS name FROM takes"
        " WHERE origin = 'files' AND coalesce(target, signer) IN ("
        f"  SELECT coalesce(target, signer) FROM takes WHERE id IN {LISTED}) ORDER BY position",
        json.dumps(list(names)),
    )
    lacking = defaultdict[tuple[str, str, bool], list[Row]](list)
    for row in rows:
        if row["id"] not in names:
            lacking[row["owner"], row["name"], row["reason"] == REPLACED].append(row)
    for row in rows:
        if row["id"] in names:
            namesakes = lacking.pop((row["owner"], names[row["id"]], False), [])
            replaced = lacking.pop((row["owner"], row["name"], True), [])
            if namesakes or replaced:
                yield row, namesakes, replaced


def _succeed(store: Database, take: Row, old: Row) -> None:
    """Order decides which takes are references, and the filing whose refusal covers a take."""
    filing = Filing.of(dict(old))._replace(refiled=max(old["refiled"], take["refiled"]))
    place = {name: old[name] for name in ("position", "status", "reason")}
    store.update("takes", take["id"], **place, **filing._asdict())
    store.record_event(take["id"], "replaced another version of its file")


def _same_writing(store: Database, *take_ids: str) -> bool:
    query = "SELECT CAST(data AS BLOB) FROM signatures WHERE take = ?"
    try:
        pair = [unpack_signature(store.value(query, take_id) or b"") for take_id in take_ids]
    except ValueError:
        return False
    short, long = sorted(pair, key=len)
    return any(_fits(short, long, slack) for slack in _END_SLACKS)


def _fits(short: Signature, long: Signature, slack: float) -> bool:
    """Whether they are one movement, apart from units, axes and the rate of the clock."""
    times = np.linspace(0, len(short) - 1 + slack, len(long))
    points = np.column_stack((short.x, short.y))
    others = np.column_stack([np.interp(range(len(short)), times, v) for v in (long.x, long.y)])
    points, others = points - points.mean(axis=0), others - others.mean(axis=0)
    misfit = points - others @ np.linalg.lstsq(others, points, rcond=None)[0]
    return bool((misfit.std(axis=0) <= _MAX_MISFIT * points.std(axis=0)).all())
