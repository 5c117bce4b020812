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
from sigcap.study.records import new_id
from sigcap.study.schedule import Schedule
from sigcap.study.signers import Signers, station_prefix
from sigcap.study.storage.backups import Backups
from sigcap.study.storage.profile_cache import ProfileCache
from sigcap.study.storage.recovery import RecoveryBuffer
from sigcap.study.storage.store import SUFFIX as SUFFIX
from sigcap.study.storage.store import Store, lay_out, new_file, now, path_text
from sigcap.study.takes import Takes

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

# In the export log, these stand in place of a file format.
STUDY_COPY = "study"  # Another study that holds the same signers.
MEASURES_ONLY = "measures"  # A report that names a signer but shows none of their signatures.
UNFINISHED = "unfinished"  # An export that is still being written, or was killed.


class Study:
    """An open study. Get one from `Study.open` or `Study.create`, and close it when done.

    Any thread may use it. One program at a time may change a study, while others read it.

    Attributes
    ----------
    signers : Signers
        Enrols people, looks them up by code and records their consent.
    schedule : Schedule
        Begins and ends visits, and says which take comes next.
    takes : Takes
        Saves takes, reads them back and records the operator's changes.
    overview : Overview
        Each signer's progress, and totals for a report.
    backups : Backups
        Makes backups, and knows their folder.

    Examples
    --------
    >>> from sigcap.study.study import Study
    >>> with Study.open("demo.sigcap", read_only=True) as study:
    ...     study.name, study.is_synthetic, len(study.signers.all())
    ('demo', True, 24)
    """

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
        """Make a new, empty study and open it for writing.

        Parameters
        ----------
        path : path-like
            The new file, usually ending in ``.sigcap``.
        protocol : Protocol
            The study keeps a copy, which cannot be changed afterwards.
        station : str, optional
            One to four letters that begin the codes it issues. Two random ones by default.
        passphrase : str, optional
            Encrypts the file. It can be neither changed nor recovered.
        synthetic : bool
            Marks the study as holding no real signatures. It cannot be merged with a real one.
        name : str, optional
            Shown in the app and in reports. The file's stem by default.

        Returns
        -------
        Study

        Raises
        ------
        SigcapError
            If the file exists already or cannot be written, or `station` is not valid.

        Examples
        --------
        >>> from sigcap.study.protocol import Protocol
        >>> with Study.create("pilot.sigcap", Protocol.load("mcyt"), station="p") as study:
        ...     study.name, study.station
        ('pilot', 'P')
        """
        file = Path(path).resolve()
        settings = {
            "id": new_id(),
            "name": name or file.stem,
            "created": now(),
            "station": station_prefix(station),
            "synthetic": synthetic,
            "protocol": protocol.model_dump(),
        }
        with new_file(file) as temporary:
            lay_out(temporary, passphrase, settings)
        return cls.open(file, passphrase)

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], passphrase: str | None = None, *, read_only: bool = False
    ) -> Self:
        """Open an existing study.

        Parameters
        ----------
        path : path-like
        passphrase : str, optional
            Needed for an encrypted study, and ignored for a plain one.
        read_only : bool
            A reader takes no lock and needs no write access.

        Returns
        -------
        Study

        Raises
        ------
        PassphraseError
            If the study is encrypted, and the passphrase is missing or wrong.
        StorageError
            If the file is missing or damaged, or another program has it open for writing.
        SigcapError
            If the file is not a study, or comes from a newer sigcap.

        Examples
        --------
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     study.protocol.genuine_per_signer
        25
        """
        return cls(Store(Path(path), passphrase, read_only))

    @classmethod
    def for_training(cls) -> Self:
        """Open or create the study in the app's folder that keeps attempts made outside a study."""
        from sigcap.study.protocol import Protocol

        path = app_folder() / f"training{SUFFIX}"
        if path.exists():
            return cls.open(path)
        return cls.create(path, Protocol.of({"name": "Training", "allow_mouse": True}), station="T")

    def close(self) -> None:
        """Write any cached profiles, close the file and release its lock."""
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
        """Whether the study was created for synthetic signatures."""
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
        """The JSON of the norms that the study has adopted, if it has any."""
        norms: str | None = self.store.setting("reference")
        return norms

    def adopt_norms(self, norms: str | None) -> None:
        """Label by these norms, given as JSON, or with None by the study's own population."""
        with self.transaction():
            self.store.set("reference", norms)
            self.profile_cache.clear()

    def transaction(self) -> AbstractContextManager[None]:
        """Make the changes in a `with` block all or nothing, with a single wait for the disk."""
        return self.store.transaction()

    def corpus(self, *, published_only: bool = False) -> Corpus:
        """The counted takes, by writer's code.

        Writers are read when asked for, so the study must stay open while the corpus is in use.

        Parameters
        ----------
        published_only : bool
            Leave out everyone who refused publication: their own takes, the forgeries of their
            signature and the forgeries that they made.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     writer = study.corpus()[study.signers.all()[0].code]
        >>> len(writer.genuine), len(writer.forgeries)
        (25, 25)
        """
        return read_corpus(self.store, published_only)

    def close_collection(self) -> list[SignerProgress]:
        """Accept no more signers or takes, and return the gaps that remain."""
        self.store.set("closed", now())
        return self.overview.gaps()

    def reopen_collection(self) -> None:
        """Accept signers and takes again after `close_collection`."""
        self.store.set("closed", None)

    def log_export(self, path: Path, format_name: str, codes: Iterable[str]) -> None:
        """Record whose takes were exported to `path`, so that their withdrawal can name it.

        `codes` must include the forgers. This works on a read-only study too, even while another
        program has it open for writing.
        """
        with self.store.briefly_writable() as store, store.transaction():
            export, location = new_id(), path_text(path.resolve())
            store.insert("exports", id=export, made=now(), path=location, format=format_name)
            for signer in set(map(Signers(store).identify, codes)):
                store.insert("exported", signer=signer, export=export)

    @contextmanager
    def unfinished_export(self, temporary: Path, codes: Iterable[str]) -> Iterator[None]:
        """Log an export's temporary path while it exists, in case a kill leaves it behind."""
        self.log_export(temporary, UNFINISHED, codes)
        try:
            yield
        finally:
            if not temporary.exists():
                with self.store.briefly_writable() as store, store.transaction():
                    location = str(temporary.resolve())
                    export = store.value("SELECT id FROM exports WHERE path = ?", location)
                    store.run("DELETE FROM exported WHERE export = ?", export)
                    store.run("DELETE FROM exports WHERE id = ?", export)

    def continue_in(self, path: str | os.PathLike[str]) -> str:
        """Switch to a copy of the study, when its own file can no longer be written to.

        Parameters
        ----------
        path : path-like
            The copy, which must not exist yet.

        Returns
        -------
        str
            Empty if the copy is whole. If the study could not be read either, the copy holds the
            latest backup plus the visit under way, and this is a warning that says so.
        """
        old, new, warning = self.path, Path(path).resolve(), ""
        with self.store.moving_to(new):
            try:
                self.store.copy_to(new)
            except StorageError:
                if not self.recovery.holds_visit:
                    raise
                rest = "its latest backup" if self.recovery.rescue(new) else "no earlier one"
                warning = (
                    f"{old} could not be copied, so {new.name} holds this visit and {rest}: "
                    "merge the two if the original can be read again."
                )
        self.log_export(old, STUDY_COPY, (signer.code for signer in self.signers.all()))
        return warning
