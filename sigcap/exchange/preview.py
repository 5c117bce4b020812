"""What was understood of a data set, to be shown before it is imported."""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import median

from sigcap.corpus import Corpus, Take, Writer
from sigcap.exchange.dataset import DataSet, HowRead
from sigcap.exchange.loading import Stated, as_corpus, open_lazily
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature

_WRITERS_DRAWN = 6


@dataclass(frozen=True, slots=True)
class WriterCounts:
    """A writer's takes. The two examples are the ids of their first takes, if they have any."""

    id: str
    genuine: int
    forgeries: int
    sessions: list[int]
    forgers: list[str]
    genuine_example: str | None
    forged_example: str | None


@dataclass(frozen=True, slots=True)
class ExampleTake:
    writer: str
    forged: bool
    signature: Signature


@dataclass(frozen=True, slots=True)
class Preview:
    """What one or more paths hold. `how_read` leaves out a study, which needs no interpreting."""

    writers: list[WriterCounts] = field(default_factory=list)
    how_read: Counter[HowRead] = field(default_factory=Counter)
    label_assumptions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    examples: list[ExampleTake] = field(default_factory=list)

    def __add__(self, other: "Preview") -> "Preview":
        return Preview(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    @property
    def totals(self) -> dict[str, int]:
        return {
            "writers": len(self.writers),
            "genuine": sum(writer.genuine for writer in self.writers),
            "forgeries": sum(writer.forgeries for writer in self.writers),
            "forgers": len({forger for writer in self.writers for forger in writer.forgers}),
        }

    @property
    def sessions(self) -> list[int]:
        return sorted({session for writer in self.writers for session in writer.sessions})

    @property
    def rate_hz(self) -> dict[str, float] | None:
        """The files' own rates, before resampling."""
        rates = [take.rate_hz for take in self.how_read.elements() if take.rate_hz]
        return {"min": min(rates), "median": median(rates), "max": max(rates)} if rates else None

    @property
    def assumptions(self) -> list[str]:
        counts = Counter(text for take in self.how_read.elements() for text in take.assumptions)
        total = self.how_read.total()
        return [*dict.fromkeys(self.label_assumptions)] + [
            text if count == total else f"In {count:,} of {total:,} takes: {text}"
            for text, count in counts.most_common()
        ]

    @property
    def summary(self) -> list[str]:
        """A line on the takes, and for a data set one on their points."""
        totals = self.totals
        takes = (
            f"Writers: {totals['writers']:,}; genuine takes: {totals['genuine']:,}; "
            f"forgeries: {totals['forgeries']:,}; named forgers: {totals['forgers']:,}; "
            f"sessions: {len(self.sessions):,}."
        )
        if not self.how_read:
            return [takes]
        formats, units, y_direction = map(_shares, self._tallies().values())
        rate = self._rate_text()
        return [
            takes,
            f"Format: {formats}; positions: {units}; rate: {rate}; y runs {y_direction}.",
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "totals": self.totals,
            "sessions": self.sessions,
            "writers": [asdict(writer) for writer in self.writers],
            **self._tallies(),
            "rate_hz": self.rate_hz,
            "assumptions": self.assumptions,
            "doubts": self.doubts,
            "problems": self.problems,
        }

    def _tallies(self) -> dict[str, Counter[str]]:
        takes = list(self.how_read.elements())
        return {
            "formats": Counter(take.format for take in takes),
            "units": Counter(take.units for take in takes),
            "y_direction": Counter("down" if take.y_down else "up" for take in takes),
        }

    def _rate_text(self) -> str:
        if self.rate_hz is None:
            return "unknown"
        low, middle, high = (f"{rate:.0f}" for rate in self.rate_hz.values())
        return f"{middle} Hz" + ("" if low == high else f" ({low} to {high})")


def preview(
    path: Path,
    options: Stated = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> Preview:
    """Read every take of a data set or a study, and change nothing."""
    with as_corpus(open_lazily(path, options, passphrase)) as corpus:
        writers = [each for each in corpus.map(_counts, progress) if each.genuine + each.forgeries]
        if not isinstance(corpus, DataSet):
            return Preview(writers, problems=list(corpus.problems))
        if not writers:
            corpus.refuse_as_empty()
        return Preview(
            writers,
            corpus.how_read,
            corpus.label_assumptions,
            corpus.doubts,
            list(corpus.problems),
            _examples(corpus, writers),
        )


def _counts(writer: Writer) -> WriterCounts:
    genuine, forged = writer.genuine_takes, writer.forged_takes
    return WriterCounts(
        writer.id,
        len(genuine),
        len(forged),
        sorted({take.session for take in genuine or forged}),
        list(dict.fromkeys(take.forger for take in forged if take.forger)),
        _first_id(genuine),
        _first_id(forged),
    )


def _first_id(takes: tuple[Take, ...]) -> str | None:
    return takes[0].id if takes else None


def _examples(corpus: Corpus, writers: list[WriterCounts]) -> list[ExampleTake]:
    """The first genuine take and the first forgery of the first few writers."""
    return [
        ExampleTake(writer.id, forged, signatures[0])
        for writer in (corpus[counts.id] for counts in writers[:_WRITERS_DRAWN])
        for forged, signatures in ((False, writer.genuine), (True, writer.forgeries))
        if signatures
    ]


def _shares(counts: dict[str, int]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())
