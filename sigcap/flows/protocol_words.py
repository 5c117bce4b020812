"""The sentences that tell an operator what a protocol adds up to."""

from sigcap.flows.messages import counted
from sigcap.study.protocol import Protocol
from sigcap.words import listed

# Guesses in seconds, for planning only.
_WRITING_S = {"genuine": 6, "forgery": 12}
_TASK_WRITING_S = 10
_PRACTICE_S = 45
_BETWEEN_SETS_S = 8
_WELCOME_S = 120


def takes_of(set_name: str, takes: int) -> str:
    if set_name == "genuine":
        return counted(takes, "signature")
    if set_name == "forgery":
        return counted(takes, "forgery", "forgeries")
    return f"{counted(takes, 'take')} of {set_name}"


def totals(protocol: Protocol) -> str:
    """What a complete signer gives and gets, and how long that takes them."""
    takes = dict.fromkeys(("genuine", "forgery", *protocol.tasks), 0)
    for name in protocol.sets:
        takes[name] += protocol.takes_in_set(name) * protocol.sessions
    parts = [takes_of(name, count) for name, count in takes.items() if count]
    gives = parts[0]
    if len(parts) > 1:
        gives = f"{counted(sum(takes.values()), 'take')}: {listed(parts)}"
    forged = "Nobody is forged."
    if forgers := protocol.forgers_per_signer:
        forged = f"Each is forged by {counted(forgers, 'person', 'people')}."
    visits = f"{counted(protocol.sessions, 'session')} of roughly {_minutes(protocol)}"
    if protocol.sessions > 1 and protocol.days_between_sessions:
        visits += f", {counted(protocol.days_between_sessions, 'day')} apart"
    return f"Each signer gives {gives}. {forged} {visits}."


def _minutes(protocol: Protocol) -> str:
    seconds: float = _WELCOME_S + _PRACTICE_S * protocol.sets.count("forgery")
    for name in protocol.sets:
        take_s = _WRITING_S.get(name, _TASK_WRITING_S) + protocol.end_of_take_s
        seconds += _BETWEEN_SETS_S + protocol.takes_in_set(name) * take_s
    return counted(round(seconds / 60), "minute")
