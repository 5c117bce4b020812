"""Bringing a data set's takes into a study."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.loading import is_study
from sigcap.parallel import Progress, unreported
from sigcap.study.importing import Imported, import_corpus
from sigcap.study.study import STUDY_COPY, Study


@dataclass(frozen=True, slots=True)
class ImportResult:
    counts: Imported
    problems: list[str]  # A sentence for each file that was left out.

    @property
    def summary(self) -> str:
        counts = self.counts
        parts = [
            f"Takes added: {counts.takes:,}; new signers: {counts.writers:,}",
            counts.present and f"takes already in the study: {counts.present:,}",
            counts.withdrawn and f"left out because a signer withdrew: {counts.withdrawn:,}",
            self.problems and f"files that could not be read: {len(self.problems):,}",
        ]
        return "; ".join(str(part) for part in parts if part) + "."


def import_into(
    study: Study | str | os.PathLike[str],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> ImportResult:
    """Add the takes that the study lacks, making the study if need be.

    `path` is a data-set folder, a signature file, or another study, which gives only its counted
    takes. `passphrase` is that of whichever study needs one, and encrypts a new study.
    """
    path = Path(path)
    if not is_study(path):
        data_set = DataSet(path, format)
        data_set.require_readable()
        origin = str(data_set.top.resolve())
        with _opened(study, passphrase) as into:
            counts = import_corpus(
                into, data_set.corpus(), origin, progress, writers=data_set.writers()
            )
        return ImportResult(counts, data_set.problems)

    with Study.open(path, passphrase, read_only=True) as source, _opened(study, passphrase) as into:
        if source.path.samefile(into.path):
            raise SigcapError(f"{path} cannot be imported into itself.")
        signers = source.signers.all()
        source.log_export(into.path, STUDY_COPY, (signer.code for signer in signers))
        counts = import_corpus(into, source.corpus(), str(source.path), progress, signers)
        return ImportResult(counts, [])


def _opened(
    study: Study | str | os.PathLike[str], passphrase: str | None
) -> AbstractContextManager[Study]:
    if isinstance(study, Study):
        return nullcontext(study)
    if Path(study).exists():
        return Study.open(study, passphrase)
    from sigcap.study.protocol import Protocol

    # A study made to hold a data set must take all of it; mouse takes stay labelled as such.
    protocol = Protocol.load("mcyt").adjusted(allow_mouse=True)
    return Study.create(study, protocol, passphrase=passphrase)
