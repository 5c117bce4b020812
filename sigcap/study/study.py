"""A study: one file that holds a protocol, its signers and their takes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sigcap.corpus import Corpus
from sigcap.files import app_folder
from sigcap.study.corpus_reader import read_corpus
from sigcap.study.errors import StorageError
from sigcap.study.overview import Overview, SignerProgress
from sigcap.study.schedule import Schedule
from sigcap.study.signers import Signers, station_prefix
from sigcap.study.storage.backups import Backups
from sigcap.study.storage.profile_cache import ProfileCache
from sigcap.study.storage.recovery import RecoveryBuffer
from sigcap.study.storage.store import SUFFIX as SUFFIX
from sigcap.study.storage.store import Store, lay_out, new_file, new_id, now, path_text
from sigcap.study.takes import Takes

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

STUDY_COPY = "study"  # The format, in the export log, of another study with the same signers.
MEASURES_ONLY = "measures"  # Of a report that names a signer and shows no signature of theirs.
UNFINISHED = "unfinished"


class Study:
    """Usable from any thread. One program may change a study while others read it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.signers = Signers(store)
        self.takes = Takes(store, self.signers)
        self.recovery = RecoveryBuffer(store)
        self.schedule = Schedule(store, self.signers, self.recovery)
        self.overview = Overview(store)
        self.profile_cache = ProfileCache(store)
        self.backups = Backups(store)

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        protocol: "Protocol",
        *,
        station: str | None = None,
        passphrase: str | None = None,
        synthetic: bool = False,
        name: str | None = None,
    ) -> Self:
        file = Path(path).resolve()
        settings = {
            "id": new_id(),
            "name": name or file.stem,
            "created": now(),
            "station": station_prefix(station),
            "synthetic": synthetic,
            "protocol": protocol.model_dump(),
        }
        with new_file(file) as partial:
            lay_out(partial, passphrase, settings)
        return cls.open(file, passphrase)

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], passphrase: str | None = None, *, read_only: bool = False
    ) -> Self:
        return cls(Store(Path(path), passphrase, read_only))

    @classmethod
    def for_training(cls) -> Self:
        """The file in the user's profile that keeps attempts made outside any study."""
        from sigcap.study.protocol import Protocol

        path = app_folder() / f"training{SUFFIX}"
        if path.exists():
            return cls.open(path)
        return cls.create(path, Protocol.of({"name": "Training", "allow_mouse": True}), station="T")

    def close(self) -> None:
        self.profile_cache.write()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self.store.path

    @property
    def protocol(self) -> "Protocol":
        return self.store.protocol

    @property
    def passphrase(self) -> str | None:
        """None unless the file is encrypted."""
        return self.store.passphrase

    @property
    def name(self) -> str:
        return str(self.store.setting("name"))

    @property
    def is_synthetic(self) -> bool:
        return bool(self.store.setting("synthetic"))

    @property
    def is_closed(self) -> bool:
        """Whether the collection has been declared over."""
        return bool(self.store.setting("closed"))

    @property
    def station(self) -> str:
        """The prefix of the codes issued from now on. Give each copy of a study its own."""
        return str(self.store.setting("station"))

    @station.setter
    def station(self, prefix: str) -> None:
        self.store.set("station", station_prefix(prefix))

    @property
    def norms(self) -> str | None:
        """The JSON of the adopted reference; None for the built-in one."""
        norms: str | None = self.store.setting("reference")
        return norms

    def adopt_norms(self, norms: str | None) -> None:
        with self.transaction():
            self.store.set("reference", norms)
            self.profile_cache.clear()

    def transaction(self) -> AbstractContextManager[None]:
        """Make many changes as one, with a single wait for the disk."""
        return self.store.transaction()

    def corpus(self, *, published_only: bool = False) -> Corpus:
        """The counted takes by code, read when asked for, for as long as the study is open.

        `published_only` leaves out whatever its writer or its target did not agree to publish.
        """
        return read_corpus(self.store, published_only)

    def close_collection(self) -> list[SignerProgress]:
        """Accept no more signers or takes, and return the gaps that remain."""
        self.store.set("closed", now())
        return self.overview.gaps()

    def reopen_collection(self) -> None:
        self.store.set("closed", None)

    def log_export(self, path: Path, format_name: str, codes: Iterable[str]) -> None:
        """Remember whose takes left the study, forgers included, for when one of them withdraws.

        A reader may do this too, even while the app has the study open.
        """
        with self.store.briefly_writable() as store, store.transaction():
            export, where = new_id(), path_text(path.resolve())
            store.insert("exports", id=export, made=now(), path=where, format=format_name)
            for signer in set(map(Signers(store).identify, codes)):
                store.insert("exported", signer=signer, export=export)

    @contextmanager
    def unfinished_export(self, draft: Path, codes: Iterable[str]) -> Iterator[None]:
        """Log a draft until it is gone, so that a withdrawal finds what a hard kill leaves."""
        self.log_export(draft, UNFINISHED, codes)
        try:
            yield
        finally:
            if not draft.exists():
                with self.store.briefly_writable() as store, store.transaction():
                    where = str(draft.resolve())
                    export = store.value("SELECT id FROM exports WHERE path = ?", where)
                    store.run("DELETE FROM exported WHERE export = ?", export)
                    store.run("DELETE FROM exports WHERE id = ?", export)

    def continue_in(self, path: str | os.PathLike[str]) -> str:
        """Carry on in a copy, when the study's own file can no longer be written to.

        If it cannot be read either, the copy is the latest backup plus the visit under way, and
        the result is a sentence that says so. Otherwise it is "".
        """
        left, new, warning = self.path, Path(path).resolve(), ""
        with self.store.moving_to(new):
            try:
                self.store.copy_to(new)
            except StorageError:
                if not self.recovery.is_under_way:
                    raise
                rest = "its latest backup" if self.recovery.rescue(new) else "no earlier one"
                warning = (
                    f"{left} could not be copied, so {new.name} holds this visit and {rest}: "
                    "merge the two if the original can be read again."
                )
        self.log_export(left, STUDY_COPY, (signer.code for signer in self.signers.all()))
        return warning
