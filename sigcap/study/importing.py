"""Bringing the writers of a data set into a study."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from sigcap.corpus import Corpus, Take, Writer
from sigcap.progress import Progress, unreported
from sigcap.study.clock import now
from sigcap.study.packing import pack_signature
from sigcap.study.pen_data import insert_take
from sigcap.study.records import Role
from sigcap.study.signers import Consent, Details, Part, Signer, record_consent, separate_codes
from sigcap.study.store import Store
from sigcap.study.study import Study
from sigcap.study.tallies import recount

# A data set comes with its own terms, and nobody asked its writers about being imitated anew.
_DATA_SET = Consent(published=True)


@dataclass(slots=True)
class Imported:
    writers: int = 0  # New ones.
    takes: int = 0  # New ones.
    present: int = 0  # Takes that the study held already.
    withdrawn: int = 0  # Takes left out because their writer or forger has withdrawn.


def import_corpus(
    study: Study,
    corpus: Corpus,
    origin: str,
    progress: Progress = unreported,
    signers: Iterable[Signer] = (),
) -> Imported:
    """Add what the study lacks, all or nothing.

    A label names the same person as before if it comes with a take that the study holds, or
    from the same `origin`. Otherwise it is someone new: most data sets have a writer "1".
    If the corpus is another study's, its `signers` bring their consent and details along.
    """
    store = study.store
    with store.transaction():
        importer = _Importer(store, origin, signers, Consent() if corpus.is_study else _DATA_SET)
        for done, writer in enumerate(corpus.values(), 1):
            importer.add(writer)
            progress(done, len(corpus))
        importer.name_forgers()
        recount(store, *importer.people.values())
    return importer.result


class _Importer:
    def __init__(
        self, store: Store, origin: str, signers: Iterable[Signer], consent: Consent
    ) -> None:
        self.result = Imported()
        self.people: dict[str, str] = {}
        self._store = store
        self._origin = origin
        self._signers = {signer.code: signer for signer in signers}
        self._consent = consent
        self._forgeries: list[tuple[str, str]] = []
        self._time = now()

    def add(self, writer: Writer) -> None:
        takes = list(_identified(writer))
        known = {take_id: self._owner(take_id, take.id) for take_id, _, take in takes}
        person = self._person(writer.id, next(filter(None, known.values()), None))
        for take_id, role, take in takes:
            if known[take_id]:
                self.result.present += 1
            elif self._is_withdrawn(person) or self._was_erased(take_id, take.id):
                self.result.withdrawn += 1
            else:
                self._insert(take_id, role, take, person)

    def name_forgers(self) -> None:
        """Last, since a forger may turn up as a writer after their forgeries."""
        for take_id, label in self._forgeries:
            forger = self._person(label)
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

    def _person(self, label: str, known: str | None = None) -> str:
        if label not in self.people:
            self.people[label] = known or self._enrol(label)
        return self.people[label]

    def _enrol(self, label: str) -> str:
        store = self._store
        # Someone who withdrew stays out, even of a lossy export of this very study.
        gone = "SELECT id FROM signers WHERE code = ? AND station NOT NULL AND withdrawn NOT NULL"
        person: str = store.value(gone, label) or _digest(repr((self._origin, label)).encode())
        if not store.value("SELECT 1 FROM signers WHERE id = ?", person):
            self._time, known = now(self._time), self._signers.get(label)
            store.insert(
                "signers",
                id=person,
                code=label,
                issued=label,
                part=Part.IMPORTED,
                enrolled=self._time,
                changed=self._time,
                **asdict(known.details if known else Details()),
            )
            record_consent(store, person, (known and known.consent) or self._consent, "imported")
            separate_codes(store, label)
            self.result.writers += 1
        return person

    def _owner(self, *take_ids: str) -> str | None:
        query = "SELECT coalesce(target, signer) FROM takes WHERE id IN (?, ?)"
        owner: str | None = self._store.value(query, *take_ids)
        return owner

    def _was_erased(self, *take_ids: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM erased WHERE take IN (?, ?)", *take_ids))

    def _is_withdrawn(self, person: str) -> bool:
        return bool(self._store.value("SELECT withdrawn FROM signers WHERE id = ?", person))


def _identified(writer: Writer) -> Iterator[tuple[str, Role, Take]]:
    """Ids made from content. A data set's own duplicates are numbered, not silently dropped."""
    seen = Counter[str]()
    for role, takes in ((Role.GENUINE, writer.genuine_takes), (Role.FORGERY, writer.forged_takes)):
        for take in takes:
            content = _digest(
                repr((writer.id, role.value)).encode() + pack_signature(take.signature)
            )
            seen[content] += 1
            yield _digest(f"{content} {seen[content]}".encode()), role, take


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
