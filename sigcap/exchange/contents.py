"""Counting what a database holds, take by take, for its README and its report."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sigcap.exchange.columns import FORGERY, GENUINE, Cells


class Contents:
    """The counts that a database is summed up by.

    `people` has everyone who is named, in order, with the takes of each role that are filed under
    them: a forgery is filed under its target.
    """

    def __init__(self) -> None:
        self.people = defaultdict[str, Counter[str]](Counter)
        self.forgers: set[str] = set()
        self.roles = Counter[str]()
        self.sessions = Counter[int]()  # Of genuine takes.
        self.tasks = Counter[str]()
        self.devices = Counter[str]()  # Those that have a name.
        self.sources = Counter[str]()

    def count(
        self,
        signer: str,
        role: str,
        session: int,
        device: str,
        source: str,
        *,
        forger: str | None = None,
        task: str | None = None,
    ) -> None:
        self.people[signer][role] += 1
        self.roles[role] += 1
        self.sources[source] += 1
        if role == GENUINE:
            self.sessions[session] += 1
        if device:
            self.devices[device] += 1
        if forger:
            self.forgers.add(forger)
            self.people.setdefault(forger, Counter())
        if task:
            self.tasks[task] += 1

    def people_with(self, role: str) -> int:
        return sum(takes[role] > 0 for takes in self.people.values())


class Setup(NamedTuple):
    device: str
    source: str
    channels: str
    units: str


@dataclass(slots=True)
class SetupUse:
    takes: int = 0
    rates_hz: list[float] = field(default_factory=list)
    pressure_levels: list[int] = field(default_factory=list)


class ManifestCounts(Contents):
    """`Contents`, with what else a README tells of a manifest's whole rows."""

    def __init__(self) -> None:
        super().__init__()
        self.setups = defaultdict[Setup, SetupUse](SetupUse)
        self.kinds = Counter[str | None]()
        self.findings = Counter[str]()
        self.reviews = Counter[str | None]()
        self.languages: set[str | None] = set()
        self.first_file = self.first_raw_file = ""
        self.raw_files = 0

    def add(self, row: Cells) -> None:
        labels = (row[name] for name in ("signer", "role", "session", "device", "source"))
        self.count(*labels, forger=row["forger"], task=row.get("task"))
        use = self.setups[Setup(*(row[name] for name in Setup._fields))]
        use.takes += 1
        if row.get("rate_hz"):
            use.rates_hz.append(row["rate_hz"])
        if row.get("pressure_levels"):
            use.pressure_levels.append(row["pressure_levels"])
        if row["role"] == FORGERY:
            self.kinds[row["kind"]] += 1
        self.findings.update(row.get("findings", "").split())
        self.reviews[row.get("review")] += 1
        self.languages.add(row.get("language"))
        self.first_file = self.first_file or row["file"]
        self.first_raw_file = self.first_raw_file or row.get("raw_file", "")
        self.raw_files += "raw_file" in row
