"""How a collection stands, in the operator's words."""

from collections.abc import Sequence

from sigcap.study.overview import SignerProgress
from sigcap.study.signers import Participation
from sigcap.study.study import Study


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def status(standing: SignerProgress) -> str:
    if standing.signer.part is not Participation.SIGNER:
        return "Only forges" if standing.signer.part is Participation.FORGER else "Imported"
    parts = []
    if standing.due_back:
        parts.append(f"due back {standing.due_back}")
    elif standing.genuine_owed:
        parts.append(f"owes {counted(standing.genuine_owed, 'signature')}")
    if standing.forgers_owed:
        parts.append(f"needs {counted(standing.forgers_owed, 'forger')}")
    if standing.can_forge:
        parts.append(f"could forge {standing.can_forge} more")
    if standing.queries:
        parts.append(counted(standing.queries, "open query", "open queries"))
    return ", ".join(parts).capitalize() or "Complete"


def summary(standings: Sequence[SignerProgress]) -> str:
    signers = [each for each in standings if each.signer.part is not Participation.FORGER]
    return " · ".join(
        (
            counted(len(signers), "signer"),
            counted(sum(each.genuine for each in signers), "signature"),
            counted(sum(each.forgeries for each in signers), "forgery", "forgeries"),
        )
    )


def owed(standings: Sequence[SignerProgress]) -> str:
    if not standings:
        return "Nobody has signed yet."
    unsigned = sum(bool(each.genuine_owed) for each in standings)
    sets = sum(each.forgers_owed for each in standings)
    sentences = []
    if unsigned:
        sentences.append(f"Signatures are owed by {counted(unsigned, 'signer')}.")
    if sets:
        sentences.append(
            f"Still to be forged: {counted(sets, 'set')}. New signers, return visits and people "
            "who only forge are given them."
        )
    return " ".join(sentences) or "Nothing is owed."


def gaps(standings: Sequence[SignerProgress]) -> list[str]:
    return [f"{each.signer.code}: {status(each)}" for each in standings if not each.is_complete]


def notice(study: Study) -> str:
    """What to say above a closed or synthetic study. For any other, nothing."""
    if study.is_closed:
        return "This collection is closed. The Study menu reopens it."
    if study.is_synthetic:
        return "The signers of this demo are synthetic. Choose New signer to join them."
    return ""
