"""A study: one file that holds a protocol, its signers and their takes."""

import os
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sigcap.arguments import checks_arguments
from sigcap.corpus import Corpus
from sigcap.files import STUDY_SUFFIX, app_folder
from sigcap.study import amendments, versions
from sigcap.study.codes import station_prefix
from sigcap.study.copies import STUDY_COPY, Copies
from sigcap.study.corpus_reader import StudyCorpus
from sigcap.study.description import Description
from sigcap.study.errors import StorageError
from sigcap.study.overview import Overview, SignerProgress
from sigcap.study.schedule import Schedule
from sigcap.study.signers import Signers
from sigcap.study.storage.backups import Backups, Reached
from sigcap.study.storage.connection import FORMAT_VERSION, format_of
from sigcap.study.storage.database import NORMS_SETTING, new_database, now
from sigcap.study.storage.derived_cache import DerivedCache
from sigcap.study.storage.erasing import remove_traces
from sigcap.study.storage.ids import new_id
from sigcap.study.storage.store import Store
from sigcap.study.storage.upgrade import open_as_it_is
from sigcap.study.takes import Takes

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol
    from sigcap.study.questions import Question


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
    copies : Copies
        Records exports and other copies, so that a withdrawal can name them.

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
        self.schedule = Schedule(store, self.signers)
        self.overview = Overview(store)
        self.derived_cache = DerivedCache(store)
        self.backups = Backups(store)
        self.copies = Copies(store)

    @classmethod
    @checks_arguments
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
            The study keeps a copy, which only `amend` changes.
        station : str, optional
            One to four letters that begin the codes it issues. Two random ones by default.
        passphrase : str, optional
            Encrypts the file. If it is forgotten, the study is lost.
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
        }
        with new_database(file, passphrase) as new, new.transaction():
            for setting, value in settings.items():
                new.set(setting, value)
            new.add_protocol(protocol.model_dump())
        return cls.open(file, passphrase)

    @classmethod
    @checks_arguments
    def open(
        cls, path: str | os.PathLike[str], passphrase: str | None = None, *, read_only: bool = False
    ) -> Self:
        """Open an existing study.

        A study of an earlier format is upgraded, unless it is opened only to be read. A file that
        is an older copy is given back what was saved since, with a warning in the log.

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
        study = cls(Store(Path(path), passphrase, read_only))
        with suppress(StorageError):  # Then `verify` says that the withdrawal is unfinished.
            if not read_only and study.store.setting("holds_traces"):
                study.finish_erasing()
        return study

    @classmethod
    def for_training(cls) -> Self:
        """Open or create the study in the app's folder that keeps attempts made outside a study."""
        from sigcap.study.protocol import Protocol

        path = app_folder() / f"training{STUDY_SUFFIX}"
        if path.exists():
            return cls.open(path)
        return cls.create(path, Protocol.of({"name": "Training", "allow_mouse": True}), station="T")

    def close(self) -> None:
        """Write any cached profiles, close the file and release its lock."""
        self.derived_cache.write()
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
        """The version in force."""
        return self.store.protocol

    def protocol_versions(self) -> list[versions.ProtocolVersion]:
        """Every version of the protocol, by number, with those of studies that were merged in."""
        return versions.protocol_versions(self.store)

    def all_questions(self) -> dict[str, "Question"]:
        """The questions of all versions, as last put: a reply outlives its question."""
        return versions.all_questions(self.store)

    def amend(self, protocol: "Protocol") -> int:
        """Put a changed protocol in force, as a new version. Earlier takes keep theirs.

        Parameters
        ----------
        protocol : Protocol

        Returns
        -------
        int
            The new version's number.

        Raises
        ------
        SigcapError
            If nothing changes, or the change does not fit the takes, consents or replies held.

        Examples
        --------
        >>> from sigcap.study.protocol import Protocol
        >>> with Study.create("amended.sigcap", Protocol.load("mcyt")) as study:
        ...     study.amend(study.protocol.adjusted(end_of_take_s=3.0))
        2
        """
        amendments.amend(self.store, protocol)
        return len(self.protocol_versions())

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
    def description(self) -> Description:
        """The title, authors and terms that exports and reports give."""
        return Description(**(self.store.setting("description") or {}))

    @checks_arguments
    def describe(self, description: Description) -> None:
        """Replace the study's description.

        Examples
        --------
        >>> with Study.open("demo.sigcap") as study:
        ...     study.describe(Description("Pilot signatures", licence="CC-BY-4.0"))
        ...     study.description.licence
        'CC-BY-4.0'
        """
        self.store.set("description", description.entered)

    @property
    def norms(self) -> str | None:
        """The JSON of the norms that the study has adopted, if it has any."""
        norms: str | None = self.store.setting(NORMS_SETTING)
        return norms

    def adopt_norms(self, norms: str | None) -> None:
        """Label by these norms, given as JSON, or with None by the study's own population."""
        with self.transaction():
            self.store.set(NORMS_SETTING, norms)

    def transaction(self) -> AbstractContextManager[None]:
        """Make the changes in a `with` block all or nothing, with a single wait for the disk."""
        return self.store.transaction()

    @checks_arguments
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
        return StudyCorpus(self.store, published_only)

    def close_collection(self) -> list[SignerProgress]:
        """Accept no more signers or takes, and return the gaps that remain."""
        self.store.set("closed", now())
        return self.overview.gaps()

    def reopen_collection(self) -> None:
        """Accept signers and takes again after `close_collection`."""
        self.store.set("closed", None)

    def finish_erasing(self) -> Reached:
        """After a withdrawal, clean the backups and remove the last traces from the file."""
        reached = self.backups.clean()
        remove_traces(self.store)
        return reached

    @checks_arguments
    def change_passphrase(self, passphrase: str | None) -> list[Path]:
        """Encrypt the study and its backups with another passphrase, or with None not at all.

        Returns
        -------
        list of Path
            The backups and folders that keep the old one: those that could not be reached, and
            those of another copy of the study.

        Examples
        --------
        >>> with Study.open("demo.sigcap") as study:
        ...     study.change_passphrase("a long phrase"), study.change_passphrase(None)
        ([], [])
        """
        return self.backups.change_passphrase(passphrase or None)

    @checks_arguments
    def continue_in(self, path: str | os.PathLike[str]) -> str:
        """Switch to a copy of the study, when its own file can no longer be written to.

        Parameters
        ----------
        path : path-like
            The copy, which must not exist yet.

        Returns
        -------
        str
            Empty if the copy is whole. If the study could not be read either, the copy holds its
            backups and what was saved on this computer, and this is a warning that says so.
        """
        old, new = self.path, Path(path).resolve()
        is_whole, has_backup = self.store.move_to(new)
        self.copies.log(old, STUDY_COPY, (signer.code for signer in self.signers.all()))
        if is_whole:
            return ""
        backup = "its latest backup and " if has_backup else ""
        return (
            f"{old} could not be copied, so {new.name} holds {backup}the latest takes saved on "
            "this computer: merge the two if the original can be read again."
        )


def needs_upgrade(path: Path, passphrase: str | None) -> bool:
    """Whether opening a study to change it will first rewrite it in the current format."""
    with closing(open_as_it_is(path.resolve(), passphrase, "ro")) as database:
        return format_of(database.connection) < FORMAT_VERSION
