"""Bringing together studies whose protocols differ, in a merge or an import."""

import json
from collections.abc import Iterator, Sequence
from itertools import combinations

from sigcap.errors import SigcapError
from sigcap.study.amendments import plan_conflicts, signature_sets
from sigcap.study.storage.absorbing import Absorber, read_rows
from sigcap.study.storage.database import Database
from sigcap.study.versions import all_protocols, all_questions, numbers_by_id

_PLAN = ("genuine_per_set", "forgeries_per_set", "sessions", "allow_mouse")


def most_amended(sources: Sequence[Database]) -> Database:
    """The study whose protocol a merge puts in force. Of equals, the first."""
    return max(sources, key=lambda source: source.value("SELECT max(version) FROM protocols"))


def require_same_plan(leader: Database, other: Database) -> None:
    """Two plans may differ only by amendments to one protocol, which would suit both studies."""
    plans = [
        {"sets": signature_sets(protocol)} | {name: getattr(protocol, name) for name in _PLAN}
        for protocol in (leader.protocol, other.protocol)
    ]
    differing = [name for name in plans[0] if plans[0][name] != plans[1][name]]
    mouse_takes = "SELECT 1 FROM takes WHERE source = 'mouse'"
    if "allow_mouse" in differing and not (leader.value(mouse_takes) or other.value(mouse_takes)):
        differing.remove("allow_mouse")  # A study that an import made allows it, just in case.
    are_related = any(protocol in all_protocols(leader) for protocol in all_protocols(other))
    if differing and (not are_related or any(plan_conflicts(other, leader.protocol))):
        values = " and ".join(json.dumps(plan[differing[0]]) for plan in plans)
        raise SigcapError(
            f"{leader.path.name} and {other.path.name} cannot be merged: their protocols set "
            f"{differing[0]} to {values}."
        )


def add_replies(source: Database, into: Database, absorber: Absorber) -> list[str]:
    """Take in the replies, but not under a question that means something else in `into`.

    Returns a warning for each question whose replies were left out, or that `into` does not ask.
    """
    theirs, ours = all_questions(source), all_questions(into)
    held = set(map(tuple, into.rows("SELECT signer, question, value FROM replies")))
    left_out, unasked = {}, set[str]()
    for rows in read_rows(source, "replies"):
        new = {r["question"] for r in rows if (r["signer"], r["question"], r["value"]) not in held}
        unasked |= (new & theirs.keys()) - ours.keys()
        for name in new & ours.keys():
            if change := ours[name].change_of_meaning(theirs.get(name)):
                left_out[name] = change
        absorber.add("replies", [row for row in rows if row["question"] not in left_out])
    outcomes = {name: f"were left out, since that question now {c}" for name, c in left_out.items()}
    outcomes |= dict.fromkeys(unasked, "will not be exported, as this study has no such question")
    return [
        f"The replies to {name} in {source.path.name} {outcome}."
        for name, outcome in sorted(outcomes.items())
    ]


def version_warnings(sources: Sequence[Database], merged: Database) -> Iterator[str]:
    """What is no longer as it was in one of the merged studies."""
    numbers = numbers_by_id(merged)
    for source in sources:
        own, in_force = numbers_by_id(source), numbers[merged.setting("protocol")]
        changes = [f"its version {own[v]} is now {numbers[v]}" for v in own if own[v] != numbers[v]]
        if source.protocol != merged.protocol:
            changes.append(f"version {in_force} is in force, and not its own")
        if changes:
            yield f"{source.path.name} had another protocol: {', and '.join(changes)}."
    forms = {protocol.consent for protocol in all_protocols(merged)}
    pairs = combinations(forms, 2)
    for version in sorted({one.version for one, other in pairs if one.version == other.version}):
        yield (
            f"Different consent texts are called version {version}. Amend the protocol with a new "
            "consent version, so that whoever returns is asked again."
        )
