"""The folder in which an enrolment, or a signature checked against one, is saved."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ENROLMENT_K, Corpus, ForgeryKind, Take, Writer
from sigcap.engine.enrolment import WRONG_TAKES, EnrolmentOutcome
from sigcap.engine.usable import flaws
from sigcap.errors import SigcapError
from sigcap.files import atomic_folder, write_atomically
from sigcap.signature import Signature

VERDICT_FILE = "verdict.json"


@dataclass(frozen=True, slots=True)
class SavedEnrolment:
    """An enrolment that signatures can be checked against."""

    id: str
    takes: tuple[Take, ...]  # Without those that the enrolment was flagged for as wrong.
    is_flagged: bool = False
    clerk_number: str = ""

    @property
    def references(self) -> list[Signature]:
        return [take.signature for take in self.takes]

    @property
    def by_mouse(self) -> bool:
        """Whether most of it was written with a mouse."""
        return 2 * sum(take.source == Source.MOUSE for take in self.takes) > len(self.takes)


class ListedEnrolment(NamedTuple):
    """What a clerk finds an enrolment by. Its folder's name says nothing of the person."""

    folder: Path
    clerk_number: str
    saved: datetime
    outcome: EnrolmentOutcome


def enrolments_under(parent: Path) -> list[ListedEnrolment]:
    """Those in the folders of `parent` whose verdict can be read, the latest first."""
    found = []
    for file in parent.glob(f"*/{VERDICT_FILE}"):
        with suppress(SigcapError, OSError):
            verdict = _read_verdict(file.parent)
            saved = datetime.fromtimestamp(file.stat().st_mtime)
            outcome = EnrolmentOutcome(str(verdict["verdict"]))
            found.append(ListedEnrolment(file.parent, _number_in(verdict), saved, outcome))
    return sorted(found, key=lambda each: each.saved, reverse=True)


def read_enrolment(folder: Path, expected_number: str = "") -> SavedEnrolment:
    """Raises SigcapError if it is not whole, was rejected, or lacks an `expected_number`."""
    from sigcap.exchange.loading import open_corpus

    verdict = _read_verdict(folder)
    if verdict["verdict"] == EnrolmentOutcome.REJECT:
        raise SigcapError(
            f"The enrolment in {folder} was rejected, so nothing can be checked against it:"
            " enrol the person again."
        )
    writer_id, number = str(verdict["id"]), _number_in(verdict)
    if expected_number.strip() not in ("", number):
        found = f"the number {number!r}" if number else "no number"
        raise SigcapError(f"The enrolment in {folder} has {found}, not {expected_number!r}.")
    with open_corpus(folder) as corpus:
        takes = corpus[writer_id].genuine_takes if writer_id in corpus else ()
        problems = corpus.problems
    if len(takes) != ENROLMENT_K or any(flaws([take.signature for take in takes])):
        cause = problems[0] if problems else "it does not hold five usable signatures."
        raise SigcapError(f"The enrolment in {folder} is damaged: {cause}")
    is_flagged = verdict["verdict"] == EnrolmentOutcome.FLAG
    # A stranger whose signature stayed among the references would often be accepted.
    wrong = _wrong_takes(folder, verdict) if is_flagged else set()
    trusted = tuple(take for index, take in enumerate(takes) if index not in wrong)
    return SavedEnrolment(writer_id, trusted or takes, is_flagged, number)


def write_folder(
    folder: Path,
    writer_id: str,
    documents: Mapping[str, object],
    takes: Sequence[Capture],
    forgeries: Sequence[Capture] = (),
    extras: Sequence[Capture] = (),
) -> None:
    """Write the takes as a CSV export into a new folder, with JSON `documents` by file name."""
    from sigcap.exchange.exporting import write_corpus

    genuine = {f"{writer_id}-g{n}": take for n, take in enumerate(takes, 1)}
    forged = {f"{writer_id}-f{n}": take for n, take in enumerate(forgeries, 1)}
    writer = Writer(writer_id, _as_takes(genuine), _as_takes(forged, ForgeryKind.REPLAY))
    with atomic_folder(folder) as temporary:
        for name, document in documents.items():
            write_atomically(temporary / name, json.dumps(document, indent=2).encode())
        if genuine:
            write_corpus(Corpus.of(writer_id, [writer]), temporary, genuine | forged)
            _write_extras(temporary, extras)


def _write_extras(folder: Path, extras: Sequence[Capture]) -> None:
    """They go beside the raw samples, where no reader takes them for the writer's references."""
    from sigcap.exchange.encoding import samples_as_csv
    from sigcap.exchange.manifest import RAW_FOLDER
    from sigcap.formats import plain_csv

    raw = folder / RAW_FOLDER
    for number, take in enumerate(extras, 1):
        write_atomically(raw / f"extra-{number}.csv", plain_csv.write(take.signature))
        write_atomically(raw / f"extra-{number}-samples.csv", samples_as_csv(take.recording))


def _read_verdict(folder: Path) -> dict[str, object]:
    if not folder.is_dir():
        raise SigcapError(f"There is no folder at {folder}: name that of a saved enrolment.")
    if not (folder / VERDICT_FILE).is_file():
        inside = next(folder.glob(f"*/{VERDICT_FILE}"), None)
        remedy = (
            f"choose one of the folders in it, such as {inside.parent.name}"
            if inside
            else "choose a folder that the enrolment check saved"
        )
        raise SigcapError(f"{folder} is not an enrolment, as it has no {VERDICT_FILE}: {remedy}.")
    try:
        verdict = json.loads((folder / VERDICT_FILE).read_bytes())
    except (ValueError, RecursionError):
        verdict = None
    match verdict:
        case {"id": str(), "verdict": str(outcome)} if outcome in list(EnrolmentOutcome):
            return dict(verdict)
    raise _no_verdict(folder)


def _wrong_takes(folder: Path, verdict: Mapping[str, Any]) -> set[int]:
    """The indices of the takes that may be incomplete, doubled or someone else's."""
    try:
        return {
            index
            for index, take in enumerate(verdict["takes"])
            if any(finding["code"] in WRONG_TAKES for finding in take["findings"])
        }
    except (KeyError, TypeError):
        raise _no_verdict(folder) from None


def _no_verdict(folder: Path) -> SigcapError:
    return SigcapError(f"The enrolment in {folder} is damaged: {VERDICT_FILE} holds no verdict.")


def _number_in(verdict: Mapping[str, object]) -> str:
    return str(verdict.get("clerk_number") or "")


def _as_takes(captures: dict[str, Capture], kind: ForgeryKind | None = None) -> tuple[Take, ...]:
    return tuple(
        Take(
            take_id,
            capture.signature,
            kind=kind,
            device=capture.recording.device.name,
            source=capture.recording.device.source,
        )
        for take_id, capture in captures.items()
    )
