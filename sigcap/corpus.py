"""Writers and their signatures, whether they come from a study or a data-set folder."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from sigcap.arguments import checks_arguments, conformed
from sigcap.arrays import Floats
from sigcap.log import notices
from sigcap.parallel import Progress, stream, stream_on_threads, unreported, uses_processes
from sigcap.signature import Signature, checked
from sigcap.words import counted

# K is the number of signatures that a measure is made from.
ENROLMENT_K = 5  # An enrolment's, and the fewest that give a (provisional) category.
FULL_K = 10

UID = re.compile(r"[0-9a-f]{32}")  # The form of a take's or a person's uid.

_COMPARED_POINTS = 64

Result = TypeVar("Result")


class ForgeryKind(StrEnum):
    """What the forger was shown of the target, or that a program made the forgery."""

    STILL = "still"
    REPLAY = "replay"
    TRACED = "traced"
    SYNTHETIC = "synthetic"


@dataclass(frozen=True, slots=True)
class Take:
    """A signature and where it came from.

    Attributes
    ----------
    id : str
        The take's id in its study, or its file's path in a data set, without the suffix.
    signature : Signature
    session : int
        Counted from 1.
    forger : str or None
        Who made a forgery, where that is known.
    kind : ForgeryKind or None
        What the forger was shown, where that is known.
    device : str
        The tablet's name, or "".
    source : {"pen", "mouse", "synthetic", "imported"}
    uid : str
        The same wherever the take is exported or imported: a study's id for it, or a digest of
        its file. Empty for a take that was made in memory.
    refiled : int
        How often a study has filed it under other people. Of two copies, the higher is right.
    """

    id: str
    signature: Signature
    session: int = 1
    forger: str | None = None
    kind: ForgeryKind | None = None
    device: str = ""
    source: str = "imported"
    uid: str = ""
    refiled: int = 0


@dataclass(frozen=True, slots=True)
class Writer:
    """One person's genuine takes and the forgeries of their signature.

    Attributes
    ----------
    id : str
        The signer's code in a study, or the writer's label in a data set.
    genuine_takes, forged_takes : tuple of Take
        Each in the order made.

    Examples
    --------
    >>> import sigcap
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     writer = next(iter(corpus.values()))
    >>> len(writer.genuine), len(writer.forgeries)
    (25, 25)
    """

    id: str
    genuine_takes: tuple[Take, ...] = ()
    forged_takes: tuple[Take, ...] = ()

    def __post_init__(self) -> None:
        conformed(self.id, str, "id")
        for name in ("genuine_takes", "forged_takes"):
            takes = conformed(getattr(self, name), Iterable[Take], name)
            object.__setattr__(self, name, tuple(takes))

    @property
    def genuine(self) -> list[Signature]:
        """The signatures of `genuine_takes`."""
        return [take.signature for take in self.genuine_takes]

    @property
    def forgeries(self) -> list[Signature]:
        """The signatures of `forged_takes`."""
        return [take.signature for take in self.forged_takes]


@dataclass(frozen=True, slots=True)
class ReadingLog:
    """What came to light as one writer was read."""

    problems: list[str] = field(default_factory=list)  # A sentence for each take left out.
    how_read: Counter[Any] = field(default_factory=Counter)  # Takes, by how they were understood.
    fingerprint: str = ""  # A digest of all that the writer was made from, if the reader has one.


Work = Callable[[Writer], Any]
Reader = Callable[[Any], tuple[Writer, ReadingLog]]
"""Reads a writer, in any process, from what `Corpus._request` gives for them."""


class Corpus(Mapping[str, Writer]):
    """A mapping of id to `Writer`, as `sigcap.load` returns it.

    Writers are read when asked for, so that a large study need not fit in memory. A corpus can be
    pickled for another process, and used in a ``with`` block, which closes it.

    Parameters
    ----------
    name : str
    ids : iterable of str
        The writers' ids, in order.
    fetch : callable
        Reads the writer with a given id.
    is_study : bool
        Whether the writers come from a study.
    norms : str, optional
        The JSON of the norms that a study has adopted, which its export keeps.
    problems : iterable of str
        A sentence for each file that could not be read.
    unpublished : iterable of str
        The writers and forgers who did not consent to publication.
    uids : mapping of str to str, optional
        For each writer or forger whom a study enrolled, the id that they keep in every export.

    Examples
    --------
    >>> import sigcap
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     corpus.is_study, sum(len(writer.genuine) for writer in corpus.values())
    (True, 600)
    """

    @checks_arguments
    def __init__(
        self,
        name: str,
        ids: Iterable[str],
        fetch: Callable[[str], Writer],
        *,
        is_study: bool = False,
        norms: str | None = None,
        problems: Iterable[str] = (),
        unpublished: Iterable[str] = (),
        uids: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.is_study = is_study
        self.norms = norms
        self.unpublished = frozenset(unpublished)
        self.uids = dict(uids or {})
        self.on_close: Callable[[], None] | None = None
        self._ids = dict.fromkeys(ids)
        self._fetch = fetch
        self._problems = dict.fromkeys(problems)
        self._logs: dict[str, ReadingLog] = {}
        self._announces_problems = True

    @classmethod
    @checks_arguments
    def of(cls, name: str, writers: Iterable[Writer], problems: Iterable[str] = ()) -> "Corpus":
        """Make a corpus of writers that are already in memory.

        Parameters
        ----------
        name : str
        writers : iterable of Writer
        problems : iterable of str, optional
            A sentence for each file that could not be read.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.of("pilot", [Writer("ann"), Writer("bo")])
        <Corpus 'pilot': 2 writers>
        """
        by_id = {writer.id: writer for writer in writers}
        for writer in by_id.values():
            for take in (*writer.genuine_takes, *writer.forged_takes):
                checked(take.signature, f"The take {take.id}")
        return cls(name, by_id, by_id.__getitem__, problems=problems)

    @property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each file that could not be read, with its path and the cause.

        A study's damaged takes are added as their writers are read.
        """
        return tuple(self._problems)

    @checks_arguments
    def map(
        self,
        work: Callable[[Writer], Result],
        progress: Progress = unreported,
        *,
        threads: bool = False,
    ) -> Iterator[Result]:
        """Apply a function to each writer, on several cores if the corpus is large.

        Parameters
        ----------
        work : callable
            Takes a `Writer`. After `sigcap.parallel.allow_processes` it may run in other
            processes, so it must pickle and have no side effects.
        progress : callable, optional
            Called with the number of writers done and their total.
        threads : bool
            Use threads where processes are not used. It helps if `work` releases the GIL, as
            sigcap's measures and verifiers do.

        Returns
        -------
        iterator
            The results, in the order of the writers.

        Examples
        --------
        >>> from operator import attrgetter
        >>> corpus = Corpus.of("two", [Writer("ann"), Writer("bo")])
        >>> list(corpus.map(attrgetter("id")))
        ['ann', 'bo']
        """
        if uses_processes(self):
            return self._map_in_processes(work, list(self), progress)
        return (stream_on_threads if threads else stream)(work, self.values(), progress)

    def measured(
        self,
        works: Sequence[Work],
        progress: Progress = unreported,
        prepare: Callable[[Writer], Writer] | None = None,
    ) -> list[dict[str, Any]]:
        """Each work's results, by writer. A writer is read once, and `prepare`d once, for them all.

        A study keeps the results, and makes them again only for the writers who have changed. So
        this is for sigcap's own works, since a change in any other code would go unseen.
        """
        return self._completed([{} for _ in works], works, progress, prepare)

    def _completed(
        self,
        known: Sequence[Mapping[str, Any]],
        works: Sequence[Work],
        progress: Progress,
        prepare: Callable[[Writer], Writer] | None,
    ) -> list[dict[str, Any]]:
        """As `measured`, given some of each work's results."""
        pending = self.subset(name for name in self if any(name not in each for each in known))
        job = partial(_apply_unless_done, prepare, list(zip(works, map(set, known), strict=True)))
        made = dict(zip(pending, pending.map(job, progress, threads=True), strict=True))
        return [
            {name: each[name] if name in each else made[name][index] for name in self}
            for index, each in enumerate(known)
        ]

    @checks_arguments
    def subset(self, ids: Iterable[str] | None = None, *, session: int | None = None) -> "Corpus":
        """Select some writers, or one session, keeping the consents, norms and problems.

        Parameters
        ----------
        ids : iterable of str, optional
            The writers to keep, in this order. Unknown ids are ignored. By default, all.
        session : int, optional
            Keep only this session's genuine takes. The forgeries of all sessions are kept.

        Returns
        -------
        Corpus
            It reads through this corpus, which must stay open. Closing the subset does nothing.

        Examples
        --------
        >>> Corpus.of("pilot", [Writer("ann"), Writer("bo")]).subset(session=2)
        <Corpus 'pilot, session 2': 2 writers>
        """
        return _Subset(self, self if ids is None else filter(self.__contains__, ids), session)

    def close(self) -> None:
        """Release the study file, if `sigcap.load` opened one. Leaving a ``with`` does this."""
        if self.on_close:
            self.on_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getitem__(self, writer_id: str) -> Writer:
        if writer_id not in self._ids:
            raise KeyError(writer_id)
        return self._fetch(writer_id)

    def __contains__(self, writer_id: object) -> bool:
        return writer_id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {counted(len(self), 'writer')}>"

    # A subclass that can meet problems gives `_reader`, and `_read` as its `fetch`.

    @property
    def _reader(self) -> Reader:
        return partial(_with_empty_log, self._fetch)

    def _request(self, writer_id: str) -> Any:
        """What `_reader` needs to read this writer. Only the process that reads them is sent it."""
        return writer_id

    def _read(self, writer_id: str) -> Writer:
        writer, log = self._reader(self._request(writer_id))
        self._note(writer_id, log)
        return writer

    def _map_in_processes(
        self, work: Callable[[Writer], Result], ids: list[str], progress: Progress
    ) -> Iterator[Result]:
        job, requests = partial(_read_and_apply, self._reader, work), list(map(self._request, ids))
        for writer_id, (result, log) in zip(ids, stream(job, requests, progress), strict=True):
            self._note(writer_id, log)
            yield result

    def _note(self, writer_id: str, log: ReadingLog) -> None:
        """Every log comes here, whichever process did the reading."""
        self._logs[writer_id] = log
        for problem in log.problems:
            if problem not in self._problems:
                self._problems[problem] = None
                if self._announces_problems:
                    notices.error(problem)


class _Subset(Corpus):
    """See `Corpus.subset`. The whole corpus does the reading, and so learns of any problem."""

    def __init__(self, whole: Corpus, ids: Iterable[str], session: int | None) -> None:
        super().__init__(
            whole.name if session is None else f"{whole.name}, session {session}",
            ids,
            self._writer,
            is_study=whole.is_study,
            norms=whole.norms,
            unpublished=whole.unpublished,
            uids=whole.uids,
        )
        self._whole, self._session, self._problems = whole, session, whole._problems

    def _writer(self, writer_id: str) -> Writer:
        return _in_session(self._whole[writer_id], self._session)

    def _map_in_processes(
        self, work: Callable[[Writer], Result], ids: list[str], progress: Progress
    ) -> Iterator[Result]:
        job = partial(_apply_in_session, work, self._session)
        return self._whole._map_in_processes(job, ids, progress)


def _with_empty_log(fetch: Callable[[str], Writer], writer_id: str) -> tuple[Writer, ReadingLog]:
    return fetch(writer_id), ReadingLog()


def _read_and_apply(
    reader: Reader, work: Callable[[Writer], Result], request: object
) -> tuple[Result, ReadingLog]:
    writer, log = reader(request)
    return work(writer), log


def _apply_unless_done(
    prepare: Callable[[Writer], Writer] | None, works: list[tuple[Work, set[str]]], writer: Writer
) -> list[Any]:
    """Each work comes with the writers for whom it is done."""
    prepared = prepare(writer) if prepare else writer
    return [None if writer.id in done else work(prepared) for work, done in works]


def _in_session(writer: Writer, session: int | None) -> Writer:
    genuine = tuple(take for take in writer.genuine_takes if session in (None, take.session))
    return Writer(writer.id, genuine, writer.forged_takes)


def _apply_in_session(
    work: Callable[[Writer], Result], session: int | None, writer: Writer
) -> Result:
    return work(_in_session(writer, session))


def may_publish(unpublished: Container[str], *people: str | None) -> bool:
    """Whether a take may be published: only if both its writer and whom it imitates agreed."""
    return not any(person in unpublished for person in people)


def most_typical(signatures: Sequence[Signature]) -> int:
    """The index of a writer's typical signature, which forgers and reports are shown.

    It is the medoid: the one nearest to all the others, in shape and in duration.
    """
    shapes = np.array([_sampled_in_time(signature) for signature in signatures])
    size = np.median([signature.radius for signature in signatures]) or 1.0
    shape_distances = np.abs(shapes[:, None] - shapes).mean(axis=2) / size
    log_lengths = np.log([len(signature) for signature in signatures])
    distances = shape_distances + np.abs(log_lengths[:, None] - log_lengths)
    return int(distances.sum(axis=1).argmin())


def _sampled_in_time(signature: Signature) -> Floats:
    """Centred x and y at equal steps in time."""
    points = np.linspace(0, len(signature) - 1, _COMPARED_POINTS).astype(int)
    return np.concatenate([axis[points] - axis.mean() for axis in (signature.x, signature.y)])
