"""The sentences in which a study's screen tells the operator how far the collection has come."""

from collections.abc import Sequence

from sigcap.flows.messages import counted
from sigcap.flows.protocol_words import takes_of
from sigcap.study.overview import SignerProgress
from sigcap.study.signers import Participation
from sigcap.study.study import Study
from sigcap.words import listed


def status(person: SignerProgress) -> str:
    """What one person still owes or needs, for the table."""
    signer, parts = person.signer, ["interrupted"] if person.is_interrupted else []
    if signer.participation is not Participation.SIGNER:
        parts.append("only forges" if signer.participation is Participation.FORGER else "imported")
        return ", ".join(parts).capitalize()
    if person.has_declined:
        parts.append("declined the new consent text")
    elif person.due_back:
        parts.append(f"due back {person.due_back}")
    elif takes := takes_owed(person):
        parts.append(f"owes {takes}")
    if person.forgers_owed:
        parts.append(f"needs {counted(person.forgers_owed, 'forger')}")
    if person.sets_available:
        parts.append(f"could forge {person.sets_available} more")
    if person.queries:
        parts.append(counted(person.queries, "open query", "open queries"))
    parts = parts or ["complete"]
    if signer.consent and not signer.consent.forged:
        parts.append("refused to be forged")
    return ", ".join(parts).capitalize()


def takes_owed(person: SignerProgress) -> str:
    """Such as "2 signatures and 1 take of spiral". Empty if they owe none of their own."""
    owed = {"genuine": person.genuine_owed, **person.tasks_owed}
    return listed(takes_of(name, takes) for name, takes in owed.items() if takes)


def summary(everyone: Sequence[SignerProgress]) -> str:
    signers = [
        person for person in everyone if person.signer.participation is not Participation.FORGER
    ]
    return " · ".join(
        (
            counted(len(signers), "signer"),
            counted(sum(person.genuine for person in signers), "signature"),
            counted(sum(person.forgeries for person in signers), "forgery", "forgeries"),
        )
    )


def owed(everyone: Sequence[SignerProgress]) -> str:
    """What the whole study still lacks."""
    if not everyone:
        return "Nobody has signed yet."
    owing = sum(bool(person.genuine_owed) for person in everyone)
    sets = sum(person.forgers_owed for person in everyone)
    sentences = []
    if owing:
        sentences.append(f"Signatures are owed by {counted(owing, 'signer')}.")
    if owing := sum(bool(person.tasks_owed) for person in everyone):
        sentences.append(f"Tasks are owed by {counted(owing, 'signer')}.")
    if sets:
        sentences.append(
            f"Still to be forged: {counted(sets, 'set')}. New signers, return visits and people "
            "who only forge are given them."
        )
    return " ".join(sentences) or "Nothing is owed."


def gaps(everyone: Sequence[SignerProgress]) -> list[str]:
    """A line for each person whose takes are incomplete."""
    return [
        f"{person.signer.code}: {status(person)}" for person in everyone if not person.is_complete
    ]


def notice(study: Study) -> str:
    """What to say above a closed or synthetic study. For any other, nothing."""
    if study.is_closed:
        return "This collection is closed. The Study menu reopens it."
    if study.is_synthetic:
        return "The signers of this demo are synthetic. Choose New signer to join them."
    return ""
