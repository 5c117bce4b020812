"""Importing the takes of a data set, or of another study, into a study."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sigcap.arguments import checks_arguments
from sigcap.errors import SigcapError
from sigcap.exchange.datapackage import is_synthetic
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.loading import Stated
from sigcap.exchange.transfer import summary_sentence, transfer_source
from sigcap.parallel import Progress, unreported
from sigcap.study.importing import ImportCounts, import_corpus, import_study
from sigcap.study.study import Study


@dataclass(frozen=True, slots=True)
class ImportResult:
    counts: ImportCounts
    problems: list[str]  # A sentence for each file that was left out.
    doubts: Sequence[str] = ()  # A sentence for each sign that labels may be wrong.

    @property
    def summary(self) -> str:
        """The counts in one sentence, as `sigcap import` prints them."""
        opening = f"Takes added: {self.counts.takes:,}; new signers: {self.counts.writers:,}"
        counts = {
            "takes already in the study": self.counts.present,
            "of them read differently, and replaced": self.counts.renewed,
            "of them labelled differently, and refiled": self.counts.relabelled,
            "earlier versions of changed files, now excluded": self.counts.replaced,
            "left out because a signer withdrew": self.counts.withdrawn,
        }
        return summary_sentence(opening, counts, self.problems)


@checks_arguments
def import_into(
    study: Study | str | os.PathLike[str],
    path: str | os.PathLike[str],
    format: Stated = None,
    *,
    passphrase: str | None = None,
    decrypt: bool = False,
    replace: bool = False,
    progress: Progress = unreported,
) -> ImportResult:
    """Add the takes that the study lacks, making the study if need be.

    `path` is a data-set folder, a signature file, or another study, which gives only its counted
    takes. `passphrase` is that of whichever study needs one, and encrypts a new study. An
    encrypted study goes into a plain one only with `decrypt`, and a synthetic study or its
    export never into a real one. With `replace`, a changed file takes the place of its earlier
    version even if it seems to hold other writing.
    """
    with (
        transfer_source(path, format, passphrase) as source,
        _open_or_create(study, passphrase, source) as into,
    ):
        if is_synthetic(source) and not into.is_synthetic:
            raise SigcapError(
                f"{Path(path).resolve().name} is synthetic, and {into.path.name} is not: a "
                "program's takes would pass for people's there. Import it into a new study."
            )
        if isinstance(source, DataSet):
            origin, renew = str(source.top.resolve()), not source.is_export
            counts = import_corpus(into, source, origin, progress, renew=renew, replace=replace)
            return ImportResult(counts, list(source.problems), source.doubts)

        if source.path.samefile(into.path):
            raise SigcapError(f"{Path(path)} cannot be imported into itself.")
        if source.passphrase and not into.passphrase and not decrypt:
            raise SigcapError(
                f"{source.path.name} is encrypted, and {into.path.name} is not: give that one a "
                "passphrase first, or add --decrypt to store the takes in the clear."
            )
        return ImportResult(import_study(into, source, progress), [])


def _open_or_create(
    study: Study | str | os.PathLike[str], passphrase: str | None, source: Study | DataSet
) -> AbstractContextManager[Study]:
    if isinstance(study, Study):
        return nullcontext(study)
    if Path(study).exists():
        return Study.open(study, passphrase)
    synthetic = is_synthetic(source)
    if isinstance(source, Study):
        return Study.create(study, source.protocol, passphrase=passphrase, synthetic=synthetic)
    from sigcap.study.protocol import Protocol

    # A study made to hold a data set must accept all of it. Mouse takes keep their label.
    protocol = Protocol.load("mcyt").adjusted(allow_mouse=True)
    return Study.create(study, protocol, passphrase=passphrase, synthetic=synthetic)
