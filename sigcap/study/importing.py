"""Bringing the writers of a data set into a study."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

from sigcap.corpus import Corpus, Take, Writer
from sigcap.parallel import Progress, unreported
from sigcap.study.duplicates import find_same_take, hashed_id, with_content_ids
from sigcap.study.records import Role
from sigcap.study.signers import (
    Consent,
    Details,
    Participation,
    Signer,
    record_consent,
    separate_codes,
)
from sigcap.study.storage.blobs import insert_take
from sigcap.study.storage.store import Store, now
from sigcap.study.storage.tallies import recount
from sigcap.study.study import Study


@dataclass(slots=True)
class ImportCounts:
    """What an import did."""

    writers: int = 0  # Added.
    takes: int = 0  # Added.
    present: int = 0  # Takes that the study held already.
    withdrawn: int = 0  # Takes left out because their writer or forger has withdrawn.


def import_corpus(
    study: Study,
    corpus: Corpus,
    origin: str,
    progress: Progress = unreported,
    signers: Iterable[Signer] = (),
    writers: Iterable[Writer] | None = None,
) -> ImportCounts:
    """Add the writers and takes that the study lacks, all or nothing.

    A writer's label names someone already in the study if one of the writer's takes is there, or
    if that label was imported from the same `origin` before. Otherwise the writer is a new person,
    since most data sets have a writer "1".

    If the corpus is another study's, pass its `signers`, to keep their consent and details.
    `writers` gives the corpus's writers in order, where the caller can read them faster.
    """
    store = study.store
    source_signers = {signer.code: signer for signer in signers}

    def consent_and_details(label: str) -> tuple[Consent, Details]:
        if signer := source_signers.get(label):
            return signer.consent or Consent(), signer.details
        # The data set's licence governs publication. Its writers never agreed to new forgeries.
        return Consent(published=label not in corpus.unpublished), Details()

    with store.transaction():
        importer = _Importer(store, origin, consent_and_details)
        for done, writer in enumerate(writers or corpus.values(), 1):
            importer.add(writer)
            progress(done, len(corpus))
        importer.link_forgers()
        recount(store, *importer.ids_by_label.values())
    return importer.result


class _Importer:
    def __init__(
        self,
        store: Store,
        origin: str,
        consent_and_details: Callable[[str], tuple[Consent, Details]],
    ) -> None:
        self.result = ImportCounts()
        self.ids_by_label: dict[str, str] = {}
        self._store = store
        self._origin = origin
        self._consent_and_details = consent_and_details
        self._forgeries: list[tuple[str, str]] = []  # Take's id and forger's label.
        self._time = now()

    def add(self, writer: Writer) -> None:
        takes = list(with_content_ids(writer))
        if not takes:
            return
        matches = {
            take_id: find_same_take(self._store, take_id, take.id) for take_id, _, take in takes
        }
        person = self._find_or_enrol(
            writer.id, next((row["owner"] for row in matches.values() if row), None)
        )
        withdrawn = self._is_withdrawn(person)
        for take_id, role, take in takes:
            match = matches[take_id]
            if withdrawn or (match and match["erased"]):
                self.result.withdrawn += 1
            elif match:
                self.result.present += 1
            else:
                self._insert(take_id, role, take, person)

    def link_forgers(self) -> None:
        """Set each forgery's forger. This comes last, since a forger may be a later writer."""
        for take_id, label in self._forgeries:
            forger = self._find_or_enrol(label)
            if self._is_withdrawn(forger):
                self._store.run("DELETE FROM signatures WHERE take = ?", take_id)
                self._store.run("DELETE FROM takes WHERE id = ?", take_id)
                self.result.takes -= 1
                self.result.withdrawn += 1
            else:
                self._store.run("UPDATE takes SET signer = ? WHERE id = ?", forger, take_id)

    def _insert(self, take_id: str, role: Role, take: Take, person: str) -> None:
        self._time = now(self._time)
        insert_take(
            self._store,
            take_id,
            take.signature,
            self._time,
            {"label": take.id},
            role=role,
            session=take.session,
            device=take.device,
            source=take.source,
            kind=take.kind,
            **{"signer" if role is Role.GENUINE else "target": person},
        )
        self.result.takes += 1
        if role is Role.FORGERY and take.forger:
            self._forgeries.append((take_id, take.forger))

    def _find_or_enrol(self, label: str, known_id: str | None = None) -> str:
        if label not in self.ids_by_label:
            self.ids_by_label[label] = known_id or self._enrol(label)
        return self.ids_by_label[label]

    def _enrol(self, label: str) -> str:
        store = self._store
        id_from_origin = hashed_id(repr((self._origin, label)).encode())
        # A withdrawn signer is also recognised by code, since a lossy export of this study
        # changes the takes' ids.
        withdrawn_query = (
            "SELECT id FROM signers WHERE code = ? AND station NOT NULL AND withdrawn NOT NULL"
        )
        person: str = store.value(withdrawn_query, label) or id_from_origin
        if not store.value("SELECT 1 FROM signers WHERE id = ?", person):
            self._time = now(self._time)
            consent, details = self._consent_and_details(label)
            store.insert(
                "signers",
                id=person,
                code=label,
                issued=label,
                part=Participation.IMPORTED,
                enrolled=self._time,
                changed=self._time,
                **asdict(details),
            )
            record_consent(store, person, consent, "imported")
            separate_codes(store, label)
            self.result.writers += 1
        return person

    def _is_withdrawn(self, person: str) -> bool:
        return bool(self._store.value("SELECT withdrawn FROM signers WHERE id = ?", person))
