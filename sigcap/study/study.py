"""A study: one file that holds a protocol, its signers and their takes."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sigcap.corpus import Corpus
from sigcap.folders import app_folder
from sigcap.study.clock import now
from sigcap.study.codes import station_prefix
from sigcap.study.derived import Derived
from sigcap.study.overview import Overview, Standing
from sigcap.study.reading import read_corpus
from sigcap.study.schedule import Schedule
from sigcap.study.signers import Signers
from sigcap.study.store import Store, lay_out, new_file, new_id
from sigcap.study.takes import Takes

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

SUFFIX = ".sigcap"
STUDY_COPY = "study"  # The format, in the export log, of another study with the same signers.


class Study:
    """Usable from any thread. One program may change a study while others read it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.signers = Signers(store)
        self.takes = Takes(store, self.signers)
        self.schedule = Schedule(store, self.signers)
        self.overview = Overview(store)
        self.derived = Derived(store)

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        protocol: "Protocol",
        *,
        station: str | None = None,
        passphrase: str | None = None,
        synthetic: bool = False,
    ) -> Self:
        file = Path(path).resolve()
        settings = {
            "id": new_id(),
            "name": file.stem,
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
        self.derived.write()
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
    def reference(self) -> str | None:
        """The JSON of the adopted reference; None for the built-in one."""
        reference: str | None = self.store.setting("reference")
        return reference

    def adopt_reference(self, reference: str | None) -> None:
        with self.transaction():
            self.store.set("reference", reference)
            self.derived.clear()

    def transaction(self) -> AbstractContextManager[None]:
        """Make many changes as one, with a single wait for the disk."""
        return self.store.transaction()

    def corpus(self, *, published_only: bool = False) -> Corpus:
        """The counted takes by code, read when asked for, for as long as the study is open.

        `published_only` leaves out whatever its writer or its target did not agree to publish.
        """
        return read_corpus(self.store, published_only)

    def close_collection(self) -> list[Standing]:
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
            export, where = new_id(), str(path.resolve())
            store.insert("exports", id=export, made=now(), path=where, format=format_name)
            for signer in set(map(Signers(store).identify, codes)):
                store.insert("exported", signer=signer, export=export)

    def continue_in(self, path: str | os.PathLike[str]) -> None:
        """Carry on in a copy, when the study's own folder can no longer be written to."""
        left = self.path
        self.store.move_to(Path(path).resolve())
        self.log_export(left, STUDY_COPY, (signer.code for signer in self.signers.all()))
