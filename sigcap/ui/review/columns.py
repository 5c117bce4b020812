"""The columns of the review's three tables."""

from collections.abc import Callable
from operator import attrgetter

from sigcap.analysis.forgers import ForgerRank
from sigcap.engine.menagerie import Animal
from sigcap.flows.review.signers import Concern, SignerRow
from sigcap.formats.labels import natural_order
from sigcap.ui.widgets.table import Column, Row

_UNKNOWN = "–"


def _code(title: str, code: Callable[[Row], str]) -> Column[Row]:
    return Column(title, code, 92, lambda row: natural_order(code(row)))


def _number(
    title: str, value: Callable[[Row], float | None], width: int, layout: str = ".2f"
) -> Column[Row]:
    def text(row: Row) -> str:
        number = value(row)
        return _UNKNOWN if number is None else format(number, layout)

    return Column(title, text, width, value)


def _progress(title: str, field: str, width: int) -> Column[SignerRow]:
    def text(row: SignerRow) -> str:
        count, goal = getattr(row, field), getattr(row, f"{field}_goal")
        return f"{count} / {goal}" if goal else str(count)

    return Column(title, text, width, attrgetter(field))


def _animal(row: SignerRow) -> str | None:
    if row.profile and (animal := row.profile.animal):
        return f"{animal.title()}{' ~' * row.profile.borderline}: {animal.meaning}"
    return None


SIGNERS: tuple[Column[SignerRow], ...] = (
    _code("Signer", attrgetter("code")),
    _progress("Own", "genuine", 68),
    _progress("Forgeries", "forgeries", 80),
    _number("Warnings", attrgetter("warnings"), 80, "d"),
    _number("PE", lambda row: row.profile.personal_entropy if row.profile else None, 60),
    _number("RE", lambda row: row.profile.relative_entropy if row.profile else None, 60),
    Column("Animal", lambda row: _animal(row) or _UNKNOWN, order=_animal),
)
CONCERNS: tuple[Column[Concern], ...] = (
    Column("What", attrgetter("topic.value"), 140, attrgetter("topic.urgency")),
    _code("Signer", attrgetter("code")),
    Column("Details", attrgetter("text")),
)
FORGERS: tuple[Column[ForgerRank], ...] = (
    _code("Forger", attrgetter("id")),
    _number("Skill by RE", attrgetter("skill"), 92),
    _number("By verifier", attrgetter("tuned_skill"), 92),
    _number("Targets", attrgetter("targets"), 72, "d"),
    Column(
        "Animal",
        lambda each: f"Wolf: {Animal.WOLF.meaning}" if each.wolf else "",
        order=lambda each: not each.wolf,
    ),
)
