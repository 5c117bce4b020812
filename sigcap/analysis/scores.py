"""Which signatures are compared with which in an evaluation, and the scores that result."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sigcap.analysis.error_rates import WriterScores
from sigcap.corpus import ENROLMENT_K, Corpus, Take, Writer
from sigcap.engine.verifiers import Template
from sigcap.engine.writer_sets import with_usable_takes
from sigcap.errors import SigcapError

_DRAWS = 5  # Of references, for each writer.
_GENUINE_PROBES = 10  # At most, for each draw.
_FORGED_PROBES = 15
# Random forgeries come from so many writers, so that a large study is not read twice.
_STRANGERS = 100


@dataclass(frozen=True)
class ScoringPlan:
    """How an evaluation chooses each writer's references and probes.

    The default is the 2016 paper's protocol, with random forgeries added.

    Parameters
    ----------
    references : int
        How many genuine signatures make a template.
    first : bool
        Take the writer's first ones, once, and probe with every later signature and every skilled
        forgery. Otherwise they are drawn five times, each with up to 10 and 15 of those.
    random_forgeries : int
        How many other writers' own signatures each writer is probed with, one from each. They are
        shared among the draws.

    Raises
    ------
    SigcapError
        If `references` is under 1, or `random_forgeries` under 0.

    Examples
    --------
    >>> print(ScoringPlan(references=3, first=True, random_forgeries=0).description)
    References: each writer's first 3. Probes: every later signature and every skilled forgery.
    """

    references: int = ENROLMENT_K
    first: bool = False
    random_forgeries: int = 20

    def __post_init__(self) -> None:
        if self.references < 1:
            raise SigcapError(f"A template needs at least 1 reference, not {self.references}.")
        if self.random_forgeries < 0:
            raise SigcapError(f"There cannot be {self.random_forgeries} random forgeries.")

    @property
    def description(self) -> str:
        """The choice of references, genuine probes and skilled forgeries, in words."""
        if self.first:
            return (
                f"References: each writer's first {self.references}. Probes: every later signature "
                "and every skilled forgery."
            )
        return (
            f"References: {_DRAWS} seeded draws of {self.references} a writer. Probes for each: up "
            f"to {_GENUINE_PROBES} other genuine signatures and {_FORGED_PROBES} skilled forgeries."
        )

    def as_json(self) -> dict[str, object]:
        """A number of probes is None where all are used."""
        return {
            "draws": 1 if self.first else _DRAWS,
            "references": self.references,
            "first": self.first,
            "genuine_probes": None if self.first else _GENUINE_PROBES,
            "forged_probes": None if self.first else _FORGED_PROBES,
            "random_forgeries": self.random_forgeries,
        }


DEFAULT_PLAN = ScoringPlan()


class TakeName(NamedTuple):
    """A take's id, and who wrote it, where that is known."""

    id: str
    author: str | None


class Draw(NamedTuple):
    """One template's references, and its probes in the order of their scores."""

    references: list[TakeName]
    genuine: list[TakeName]
    skilled: list[TakeName]
    random: list[TakeName]


class Scorer:
    """Scores one writer of a corpus at a time. Every verifier meets the same draws.

    Genuine and skilled scores depend on the seed and the writer's id alone, so adding a writer to
    a corpus changes only who the random forgers are.
    """

    def __init__(
        self,
        corpus: Corpus,
        verifiers: Mapping[str, type[Template[Any]]],
        plan: ScoringPlan,
        seed: int,
    ) -> None:
        self._verifiers, self._plan, self._seed = verifiers, plan, seed
        self._strangers = self._one_take_each(corpus) if verifiers and plan.random_forgeries else {}
        self._strangers_features: dict[tuple[str, str], Any] = {}  # By verifier and author.

    def score(self, writer: Writer) -> tuple[list[Draw], dict[str, WriterScores]]:
        """The writer's draws, and each verifier's scores on them."""
        own = [TakeName(take.id, writer.id) for take in writer.genuine_takes]
        own += [TakeName(take.id, take.forger) for take in writer.forged_takes]
        choices = self._choose(writer)
        draws = [
            Draw(
                [own[index] for index in choice.references],
                [own[index] for index in choice.genuine],
                [own[index] for index in choice.skilled],
                [TakeName(self._strangers[author].id, author) for author in choice.strangers],
            )
            for choice in choices
        ]
        return draws, {name: self._scores(name, writer, choices) for name in self._verifiers}

    def _scores(self, name: str, writer: Writer, choices: "list[_Choice]") -> WriterScores:
        verifier, signatures = self._verifiers[name], writer.genuine + writer.forgeries
        features = cache(lambda index: verifier.describe(signatures[index]))
        genuine, skilled, random = [np.empty(0)], [np.empty(0)], [np.empty(0)]
        for choice in choices:
            template = verifier(list(map(features, choice.references)))
            own = list(map(features, choice.genuine + choice.skilled))
            scores = template.compare(own + [self._stranger(name, who) for who in choice.strangers])
            genuine.append(scores[: len(choice.genuine)])
            skilled.append(scores[len(choice.genuine) : len(own)])
            random.append(scores[len(own) :])
        return WriterScores(*map(np.concatenate, (genuine, skilled, random)))

    def _stranger(self, name: str, author: str) -> Any:
        known = self._strangers_features
        if (name, author) not in known:
            known[name, author] = self._verifiers[name].describe(self._strangers[author].signature)
        return known[name, author]

    def _choose(self, writer: Writer) -> "list[_Choice]":
        plan, n_genuine, n_forged = self._plan, len(writer.genuine_takes), len(writer.forged_takes)
        if n_genuine <= plan.references:
            return []
        random = np.random.default_rng([self._seed, zlib.crc32(writer.id.encode())])
        orders: list[tuple[list[int], list[int]]]
        if plan.first:
            orders = [(list(range(n_genuine)), list(range(n_genuine, n_genuine + n_forged)))]
        else:
            orders = [
                (
                    random.permutation(n_genuine)[: plan.references + _GENUINE_PROBES].tolist(),
                    (n_genuine + random.permutation(n_forged)[:_FORGED_PROBES]).tolist(),
                )
                for _ in range(_DRAWS)
            ]
        # Drawn last, so that the other probes do not depend on them.
        others = [author for author in self._strangers if author != writer.id]
        chosen = [others[i] for i in random.permutation(len(others))[: plan.random_forgeries]]
        return [
            _Choice(
                own[: plan.references], own[plan.references :], forged, chosen[i :: len(orders)]
            )
            for i, (own, forged) in enumerate(orders)
        ]

    def _one_take_each(self, corpus: Corpus) -> dict[str, Take]:
        """The random forgeries: a genuine take by each of some writers, all drawn by the seed."""
        random, ids = np.random.default_rng(self._seed), list(corpus)
        writers = (with_usable_takes(corpus[ids[index]]) for index in random.permutation(len(ids)))
        takes = (
            (writer.id, writer.genuine_takes[random.integers(len(writer.genuine_takes))])
            for writer in writers
            if writer.genuine_takes
        )
        return dict(islice(takes, min(len(ids), max(_STRANGERS, self._plan.random_forgeries + 1))))


class _Choice(NamedTuple):
    """A draw as indices into a writer's genuine takes and then forgeries, and strangers' ids."""

    references: list[int]
    genuine: list[int]
    skilled: list[int]
    strangers: list[str]
