"""The columns of the review's three tables."""

from collections.abc import Callable
from operator import attrgetter

from sigcap.analysis.forgers import ForgerRank
from sigcap.engine.menagerie import Animal
from sigcap.flows.review.signers import Concern, SignerRow
from sigcap.formats.labels import natural_order
from sigcap.ui.widgets.table import Column, Row

_UNKNOWN = "–"


def _code_column(title: str, code: Callable[[Row], str]) -> Column[Row]:
    return Column(title, code, 92, lambda row: natural_order(code(row)))


def _number_column(
    title: str, value: Callable[[Row], float | None], width: int, spec: str = ".2f"
) -> Column[Row]:
    def text(row: Row) -> str:
        number = value(row)
        return _UNKNOWN if number is None else format(number, spec)

    return Column(title, text, width, value)


def _progress_column(title: str, field: str, width: int) -> Column[SignerRow]:
    def text(row: SignerRow) -> str:
        count, goal = getattr(row, field), getattr(row, f"{field}_goal")
        return f"{count} / {goal}" if goal else str(count)

    return Column(title, text, width, attrgetter(field))


def _animal_text(row: SignerRow) -> str | None:
    if row.profile and (animal := row.profile.animal):
        mark = " ~" if row.profile.borderline else ""
        return f"{animal.title()}{mark}: {animal.meaning}"
    return None


SIGNERS: tuple[Column[SignerRow], ...] = (
    _code_column("Signer", attrgetter("code")),
    _progress_column("Own", "genuine", 68),
    _progress_column("Forgeries", "forgeries", 80),
    _number_column("Warnings", attrgetter("warnings"), 80, "d"),
    _number_column("PE", lambda row: row.profile.personal_entropy if row.profile else None, 60),
    _number_column("RE", lambda row: row.profile.relative_entropy if row.profile else None, 60),
    Column("Animal", lambda row: _animal_text(row) or _UNKNOWN, order=_animal_text),
)
CONCERNS: tuple[Column[Concern], ...] = (
    Column("What", attrgetter("kind.value"), 140, attrgetter("kind.urgency")),
    _code_column("Signer", attrgetter("code")),
    Column("Details", attrgetter("text")),
)
FORGERS: tuple[Column[ForgerRank], ...] = (
    _code_column("Forger", attrgetter("id")),
    _number_column("Skill by RE", attrgetter("skill"), 92),
    _number_column("By verifier", attrgetter("tuned_skill"), 92),
    _number_column("Targets", attrgetter("targets"), 72, "d"),
    Column(
        "Animal",
        lambda forger: f"Wolf: {Animal.WOLF.meaning}" if forger.wolf else "",
        order=lambda forger: not forger.wolf,
    ),
)
