"""Bringing the takes of a data set, or of another study, into a study.

Takes keep their ids, and so do people whom a study enrolled. Importing therefore doubles nothing,
now or in a later merge, and a withdrawal or a refusal reaches every copy.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sigcap.corpus import UID, Corpus, Take, Writer
from sigcap.parallel import Progress, unreported
from sigcap.signature import checked
from sigcap.study.codes import EXPORTED_CODE
from sigcap.study.copies import STUDY_COPY, add_entry
from sigcap.study.reconciling import add_replies
from sigcap.study.records import Role
from sigcap.study.relabelling import FILE_NAME, Filing, follow_names, label_warnings, relabel
from sigcap.study.replacing import replace_changed
from sigcap.study.signers import Participation, conflicting_consents, require_open
from sigcap.study.storage.absorbing import Absorber, Values, absorbing, read_rows
from sigcap.study.storage.blobs import (
    LACKS_PEN_DATA,
    copy_pen_data,
    mark_losses,
    require_source_allowed,
    stored_blobs,
)
from sigcap.study.storage.database import Database, now
from sigcap.study.storage.ids import hashed_id, new_id
from sigcap.study.storage.packing import is_intact, pack_signature, unpack_signature
from sigcap.study.storage.recovery import lost_takes
from sigcap.study.storage.rules import COUNTED, LISTED, TAKE_ORDER
from sigcap.study.storage.tables import layouts
from sigcap.study.storage.tallies import drop_derived
from sigcap.study.study import Study
from sigcap.words import counted, listed

_NAMED_AT_MOST = 5


@dataclass(slots=True)
class ImportCounts:
    """What an import did."""

    writers: int = 0  # Added.
    takes: int = 0  # Added.
    present: int = 0  # Takes that the study held already.
    renewed: int = 0  # Those of them that were read differently this time, and replaced.
    relabelled: int = 0  # Those of them whose labels have been corrected since.
    replaced: int = 0  # Earlier takes that were excluded because their files have changed.
    withdrawn: int = 0  # Takes left out because their writer or forger has withdrawn.
    warnings: list[str] = field(default_factory=list)  # A sentence for each thing to look into.


def import_corpus(
    study: Study,
    corpus: Corpus,
    origin: str,
    progress: Progress = unreported,
    *,
    renew: bool = False,
    replace: bool = False,
) -> ImportCounts:
    """Add the writers and takes of a data set that the study lacks, all or nothing.

    A writer's label names someone already in the study if the writer's takes are there, or if that
    label was imported from the same `origin` before. Otherwise the writer is a new person, since
    most data sets have a writer "1".

    With `renew`, files imported before are stored as they are read and labelled now, and a changed
    file takes the place of its earlier version. If its writing differs, that needs `replace` too.
    """
    with _importing(study) as (absorber, offered, counts):
        importer = _DataSetImporter(study.store, absorber, corpus, origin)
        for writer in corpus.map(_packed, progress):
            takes = dict(importer.with_ids(writer))
            counts.renewed += importer.renew(takes) if renew else 0
            offered += importer.add(writer, takes)
        absorber.settle()
        if renew:
            importer.follow_corrections(counts, replace)
        importer.record_consents()
        importer.mention_kept_codes()
        counts.warnings += importer.warnings + label_warnings(study.store, importer.filings)
    return counts


def import_study(study: Study, source: Study, progress: Progress = unreported) -> ImportCounts:
    """Add another study's counted takes and their notes, with all that it knows of its people.

    What was imported from it before is brought up to date.
    """
    store, theirs = study.store, source.store
    with _importing(study) as (absorber, offered, counts):
        source.copies.log(study.path, STUDY_COPY, (signer.code for signer in source.signers.all()))
        offered += _add_counted_takes(theirs, store, absorber)
        _add_people(theirs, store, absorber)
        counts.warnings += add_replies(theirs, store, absorber)
        add_entry(store, source.path, STUDY_COPY, theirs.column("SELECT id FROM people"))
        absorber.settle()
        lacking = f"SELECT id FROM takes WHERE {LACKS_PEN_DATA} ORDER BY position"
        copy_pen_data(theirs, store, store.column(lacking), progress)
        mark_losses(store, store.column(lacking))
        counts.warnings += lost_takes(store)
    return counts


@contextmanager
def _importing(study: Study) -> Iterator[tuple[Absorber, list[str], ImportCounts]]:
    """Yields what takes in the rows, a list for the ids of the takes offered, and the result."""
    store, counts, offered = study.store, ImportCounts(), list[str]()
    with store.transaction():
        require_open(store)
        people_before = json.dumps(store.column("SELECT id FROM people"))
        takes_before, conflicts_before = _held_takes(store), conflicting_consents(store)
        with absorbing(store) as absorber:
            yield absorber, offered, counts
        counts.writers = store.value(
            "SELECT count(*) FROM people WHERE id NOT IN"
            f" (SELECT coalesce(same_as, id) FROM signers WHERE id IN {LISTED})",
            people_before,
        )
        held = _held_takes(store)
        added = {held[take] for take in offered if take in held and take not in takes_before}
        counts.takes = len(added - takes_before.keys())
        counts.withdrawn = sum(take not in held for take in offered)
        counts.present = len(offered) - counts.takes - counts.withdrawn
        counts.warnings += [c for c in conflicting_consents(store) if c not in conflicts_before]
    if store.setting("holds_traces"):
        study.finish_erasing()


def _held_takes(store: Database) -> dict[str, str]:
    """Each take's id, by that id and by its uid."""
    rows = store.rows("SELECT coalesce(uid, id), id FROM takes")
    return {name: row["id"] for row in rows for name in row}


def _add_counted_takes(source: Database, store: Database, absorber: Absorber) -> list[str]:
    """Returns their uids. Any other take is only brought up to date, if the study holds it."""
    counted = source.rows(
        f"SELECT id, uid, source FROM takes WHERE {COUNTED} ORDER BY {TAKE_ORDER}"
    )
    for kind in {take["source"] for take in counted}:
        require_source_allowed(store, kind)
    first = store.next_position("takes")
    positions = {take["id"]: position for position, take in enumerate(counted, first)}
    for rows in read_rows(source, "takes"):
        copies = [_copy_of_take(take, positions.get(take["id"], first)) for take in rows]
        absorber.add("takes", [take for take in copies if take["id"] in positions])
        others = [take for take in copies if take["id"] not in positions]
        absorber.add("takes", others, only_if_held=True)
    for rows in read_rows(source, "events"):
        absorber.add("events", [event for event in rows if event["take"] in positions])
    return [take["uid"] or take["id"] for take in counted]


def _add_people(source: Database, store: Database, absorber: Absorber) -> None:
    people = [person for rows in read_rows(source, "signers") for person in rows]
    people.sort(key=lambda person: (person["position"], person["issued"], person["id"]))
    for position, person in enumerate(people, store.next_position("signers")):
        person |= {"position": position, "part": Participation.IMPORTED}
    absorber.add("signers", people)
    # Last, since it unites the people who share takes, and they must be here by then.
    absorber.add_study(source, ("erased", "consents"))


def _copy_of_take(take: Values, position: int) -> Values:
    """Its visit and its protocol stay behind."""
    origin = "study" if take["origin"] == "visit" else take["origin"]
    return take | {"position": position, "origin": origin, "visit": None, "protocol": None}


class _PackedTake(NamedTuple):
    """A take made ready to store, which is work for the process that read it."""

    label: str
    uid: str
    forger: str | None
    columns: Values  # Those of its row that do not depend on the study.
    blob: bytes


class _PackedWriter(NamedTuple):
    id: str
    takes: list[_PackedTake]


def _packed(writer: Writer) -> _PackedWriter:
    genuine = [_packed_take(take, Role.GENUINE) for take in writer.genuine_takes]
    forged = [_packed_take(take, Role.FORGERY) for take in writer.forged_takes]
    return _PackedWriter(writer.id, genuine + forged)


def _packed_take(take: Take, role: Role) -> _PackedTake:
    signature = checked(take.signature, f"The take {take.id}")
    columns = {
        "role": role.value,
        "session": take.session,
        "refiled": take.refiled,
        "duration": signature.duration,
        "device": take.device,
        "source": str(take.source),
        "in_mm": int(signature.in_mm),
        "kind": take.kind and take.kind.value,
        "circumstances": json.dumps({"label": take.id}),
    }
    forger = take.forger if role is Role.FORGERY else None
    uid = take.uid or _digest(take)
    return _PackedTake(take.id, uid, forger, columns, pack_signature(signature))


class _DataSetImporter:
    def __init__(self, store: Database, absorber: Absorber, corpus: Corpus, origin: str) -> None:
        self.warnings: list[str] = []
        self.filings: dict[str, Filing] = {}  # As the data set has each take, by its id.
        self._store, self._absorber, self._corpus, self._origin = store, absorber, corpus, origin
        self._ids_by_label: dict[str, str] = {}
        self._people_before = set(store.column("SELECT id FROM signers"))
        self._position = self._first_position = store.next_position("takes")
        self._names: dict[str, str] = {}  # Of the takes, by id.
        self._unrenewed = 0
        self._uids: set[str] = set()

    def add(self, writer: _PackedWriter, takes: dict[str, _PackedTake]) -> list[str]:
        """Returns the ids of the writer's takes."""
        if not takes or self._is_doubtful(writer):
            return []
        store, owner = self._store, self._person(writer.id)
        for source in {take.columns["source"] for take in writer.takes}:
            require_source_allowed(store, source)
        rows = [self._row(take_id, take, owner) for take_id, take in takes.items()]
        self._names |= {take_id: take.label for take_id, take in takes.items()}
        self.filings |= {row["id"]: Filing.of(row) for row in rows}
        self._absorber.add("takes", rows)
        ids = [row["id"] for row in rows]
        # What is about to be erased again gets no pen data.
        lacking = store.column(
            f"SELECT id FROM takes WHERE id IN {LISTED} AND (lost = 'signature' OR NOT EXISTS ("
            "SELECT 1 FROM signatures WHERE take = id)) AND NOT EXISTS ("
            "SELECT 1 FROM erased WHERE take = id AND erased.refiled >= takes.refiled)",
            json.dumps(ids),
        )
        blobs = [(take_id, takes[take_id].blob) for take_id in lacking]
        store.run_many("REPLACE INTO signatures VALUES (?, ?)", blobs)
        restored = f"SELECT id FROM takes WHERE id IN {LISTED} AND lost NOT NULL"
        mark_losses(store, store.column(restored, json.dumps(lacking)))
        return ids

    def renew(self, takes: dict[str, _PackedTake]) -> int:
        """Only a writer's files all together, so that they stay on one scale."""
        store = self._store
        held = store.rows(
            f"WITH owners AS (SELECT coalesce(target, signer) FROM takes WHERE id IN {LISTED})"
            f" SELECT id, {FILE_NAME}, {COUNTED} FROM takes WHERE origin = 'files'"
            " AND (target IN owners OR signer IN owners AND role = 'genuine')",
            json.dumps(list(takes)),
        )
        stored = stored_blobs(
            store, "signatures", [row["id"] for row in held if row["id"] in takes]
        )
        differing = [
            take_id
            for take_id, blob in stored
            # The bytes of one signature may differ between versions of the packing library.
            if (packed := takes[take_id].blob) != blob
            and is_intact(blob)
            and packed != pack_signature(unpack_signature(blob))
        ]
        names = {take.label for take in takes.values()}
        if any(counts and t not in takes and name not in names for t, name, counts in held):
            self._unrenewed += len(differing)
            return 0
        for take_id in differing:
            facts = {name: takes[take_id].columns[name] for name in ("duration", "in_mm")}
            store.update("takes", take_id, made=now(), **facts)
            store.run("REPLACE INTO signatures VALUES (?, ?)", take_id, takes[take_id].blob)
        if differing:
            drop_derived(store)
        return len(differing)

    def follow_corrections(self, counts: ImportCounts, replace: bool) -> None:
        """Bring the takes that the study held up to date with their files' contents and labels."""
        if self._first_position == 1:
            return  # It held none.
        store, filings, names = self._store, self.filings, self._names
        done = replace_changed(store, names, self._first_position, unchecked=replace)
        if done.count:
            drop_derived(store)
        # Earlier versions move with their file, so that its writer's withdrawal finds them.
        filings = filings | {old: filings[new] for old, new in done.successors.items()}
        names = names | {old: names[new] for old, new in done.successors.items()}
        moved = relabel(store, self._absorber, filings, self.id_from_origin)
        follow_names(store, filings, names)
        counts.replaced, counts.relabelled = done.count, len(moved - done.successors.keys())
        self.warnings += done.warnings
        if self._unrenewed:
            self.warnings.append(
                f"The study keeps its earlier reading of {counted(self._unrenewed, 'take')}, since "
                "a writer's takes are read anew only all together. Import all of their files, or "
                "exclude the takes whose files are gone."
            )

    def record_consents(self) -> None:
        """A data set can only refuse publication. Its writers never agreed to new forgeries."""
        store = self._store
        for label, given_id in self._ids_by_label.items():
            person = store.row(
                "SELECT * FROM people WHERE id = (SELECT coalesce(same_as, id) FROM signers"
                " WHERE id = ?)",
                given_id,
            )
            if person is None:
                continue
            entry = {"signer": person["id"], "given": now(), "version": "imported"}
            if person["id"] not in self._people_before and not self._has_takes(person["id"]):
                store.run("DELETE FROM signers WHERE ? IN (id, same_as)", person["id"])
            elif label in self._corpus.unpublished:
                if person["published"] or person["given"] is None:
                    store.insert("consents", id=new_id(), published=False, **entry)
            elif person["id"] not in self._people_before and person["given"] is None:
                store.insert("consents", id=hashed_id(f"imported {person['id']}"), **entry)

    def mention_kept_codes(self) -> None:
        """A code is never changed, since exports and withdrawals go by it."""
        labels = {person: label for label, person in self._ids_by_label.items()}
        united = self._store.rows(
            "SELECT signers.id, people.code FROM signers JOIN people ON people.id = signers.same_as"
            f" WHERE signers.id IN {LISTED} AND signers.issued NOT IN (people.issued, people.code)"
            " ORDER BY signers.position",
            json.dumps(list(labels)),
        )
        if united:
            pairs = [f"{labels[person]} is {code}" for person, code in united[:_NAMED_AT_MOST]]
            if others := len(united) - len(pairs):
                pairs.append(f"so on for {others:,} more")
            self.warnings.append(
                f"A signer keeps their code, so in the study {listed(pairs)}. To use the new "
                "labels, import the folder into a new study."
            )

    def with_ids(self, writer: _PackedWriter) -> Iterator[tuple[str, _PackedTake]]:
        """Equal files are numbered, so that a data set's own duplicates are kept."""
        repeats = Counter[str]()
        for take in writer.takes:
            uid = take.uid
            if uid in self._uids and not UID.fullmatch(take.label):
                repeats[uid] += 1
                uid = hashed_id(f"{uid} {writer.id} {repeats[uid]}")
            self._uids.add(uid)
            yield uid, take

    def _is_doubtful(self, writer: _PackedWriter) -> bool:
        """Whether the files may be someone's in this study, with nothing left to show it."""
        if writer.id in self._corpus.uids or any(UID.fullmatch(t.label) for t in writer.takes):
            return False
        namesake = self._store.row(
            "SELECT station, withdrawn FROM signers WHERE issued = ? AND id != ?"
            " AND (station NOT NULL OR withdrawn NOT NULL AND id IN ("
            "  SELECT owner FROM erased WHERE origin = 'format 1'))",
            writer.id,
            self.id_from_origin(writer.id),
        )
        if namesake:
            who = "someone who has withdrawn" if namesake["withdrawn"] else "a signer of this study"
            self.warnings.append(
                f"{writer.id} was left out: it is the code of {who}, and no manifest says whether "
                "these are their takes. If it is someone else, rename their files or folder."
            )
        return bool(namesake)

    def _person(self, label: str) -> str:
        if label not in self._ids_by_label:
            uid, match = self._corpus.uids.get(label), EXPORTED_CODE.fullmatch(label)
            person: Values = _blank_row("signers") | {
                "id": uid or self.id_from_origin(label),
                "position": self._store.next_position("signers"),
                "code": label,
                "issued": label,
                "part": Participation.IMPORTED,
                "enrolled": now(),
                "changed": -1,  # It knows no details, and must not outrank a copy that does.
            }
            if uid and match:
                code, issued, station, number = match.groups()
                person |= {
                    "code": code,
                    "issued": issued,
                    "station": station,
                    "number": int(number),
                }
            self._absorber.add("signers", [person])
            self._ids_by_label[label] = person["id"]
        return self._ids_by_label[label]

    def id_from_origin(self, label: str) -> str:
        return hashed_id(repr((self._origin, label)))

    def _has_takes(self, person: str) -> bool:
        return bool(
            self._store.value(
                "SELECT 1 FROM takes WHERE signer = ?1 OR target = ?1"
                " UNION ALL SELECT 1 FROM erased WHERE owner = ?1 OR forger = ?1",
                person,
            )
        )

    def _row(self, take_id: str, take: _PackedTake, owner: str) -> Values:
        role, forger = take.columns["role"], self._person(take.forger) if take.forger else None
        self._position += 1
        return {
            **_blank_row("takes"),
            **take.columns,
            "id": take_id,
            "position": self._position,
            "origin": "files",
            "signer": owner if role == Role.GENUINE else forger,
            "target": None if role == Role.GENUINE else owner,
            "made": now(),
            "status": "kept",
            "reason": "",
            "findings": "[]",
            "approved": 0,
            "changed": 0,
        }


def _blank_row(table: str) -> Values:
    return dict.fromkeys(layouts()[table].types)


def _digest(take: Take) -> str:
    """The id of a take that has no file."""
    signature = take.signature
    return hashlib.sha256(signature.x.tobytes() + signature.y.tobytes()).hexdigest()[:32]
