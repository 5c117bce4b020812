"""The people in a study, known by their codes, and what each has agreed to."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

from sigcap.arguments import checks_arguments
from sigcap.errors import SigcapError
from sigcap.phrases import phrase
from sigcap.study.assignments import release
from sigcap.study.codes import make_code, read_code
from sigcap.study.details import DETAIL_CHOICES
from sigcap.study.replies import (
    DECLINED,
    Reply,
    is_minor,
    record_replies,
    replies_of,
    write_reply,
)
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database, local_time, now
from sigcap.study.storage.ids import new_id
from sigcap.study.storage.places import is_backup
from sigcap.study.storage.rules import LISTED, SIGNER_ORDER
from sigcap.study.storage.tallies import recount
from sigcap.study.storage.uniting import separate_codes
from sigcap.study.versions import all_questions


class Participation(StrEnum):
    """How a person takes part in a study."""

    SIGNER = "signer"
    FORGER = "forger"  # Only forges or trains, and gives no signature of their own.
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class Consent:
    """Agreement to take part, with three separate permissions. Each is refused by default.

    Parameters
    ----------
    forged : bool
        Other participants may be asked to forge the signature.
    training : bool
        Trainees may be shown the signature.
    published : bool
        Exports that are not marked internal may include the person's takes.
    guardian : bool
        A parent or guardian has consented too. Nobody under 18 gives a take without that.

    Examples
    --------
    >>> Consent(published=True)
    Consent(forged=False, training=False, published=True, guardian=False)
    """

    forged: bool = False
    training: bool = False
    published: bool = False
    guardian: bool = False


@dataclass(frozen=True, slots=True)
class Details:
    """Optional facts about a person. Each is chosen from a list, so that none can hold a name.

    Parameters
    ----------
    handedness, age_band, gender : str, optional
        Each one of its `DETAIL_CHOICES`.

    Raises
    ------
    SigcapError
        If a value is not among the choices.

    Examples
    --------
    >>> Details(handedness="left", age_band="30-44")
    Details(handedness='left', age_band='30-44', gender=None)
    """

    handedness: str | None = None
    age_band: str | None = None
    gender: str | None = None

    def __post_init__(self) -> None:
        for name, choices in DETAIL_CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise SigcapError(f"The {name} is one of {', '.join(choices)}, not {value!r}.")


@dataclass(frozen=True, slots=True)
class Signer:
    """A person in a study.

    Attributes
    ----------
    id : str
        Globally unique, and never shown.
    code : str
        What is on their slip, such as ``KD-014-J``. An imported writer's is the data set's label.
    participation : Participation
    enrolled : datetime
    details : Details
    consent : Consent or None
        The one in force. None if they have not been asked.
    consent_version : str or None
        The version of the consent text that they read.
    consent_time : datetime or None
    consent_language : str or None
        The language in which they read it, if that was recorded.
    """

    id: str
    code: str
    participation: Participation
    enrolled: datetime
    details: Details
    consent: Consent | None
    consent_version: str | None
    consent_time: datetime | None
    consent_language: str | None = None

    @classmethod
    def from_row(cls, row: Row) -> "Signer":
        has_consent = row["given"] is not None
        permissions = (bool(row[name]) for name in ("forged", "training", "published", "guardian"))
        return cls(
            row["id"],
            row["code"],
            Participation(row["part"]),
            local_time(row["enrolled"]),
            Details(row["handedness"], row["age_band"], row["gender"]),
            Consent(*permissions) if has_consent else None,
            row["version"],
            local_time(row["given"]) if has_consent else None,
            row["language"],
        )


class Signers:
    """The people in a study who have not withdrawn, as `study.signers`.

    Examples
    --------
    >>> from sigcap.study.study import Study
    >>> with Study.open("demo.sigcap") as study:
    ...     signer = study.signers.enrol(Consent(forged=True))
    ...     study.signers.get(signer.code.lower()) == signer
    True
    """

    def __init__(self, store: Database) -> None:
        self._store = store

    def all(self) -> list[Signer]:
        """List everyone.

        Returns
        -------
        list of Signer
            In order of enrolment.
        """
        return self._select("true")

    def get(self, code: str) -> Signer:
        """Look up a signer.

        Parameters
        ----------
        code : str
            As typed from a slip. Case, dashes, leading zeros, O for 0 and l for 1 do not matter.

        Returns
        -------
        Signer

        Raises
        ------
        SigcapError
            If nobody has the code, several people were given it, or its holder has withdrawn.
        """
        found = self._select("id = ?", self.identify(code))
        if not found:
            raise SigcapError(f"{code} has withdrawn from this study.")
        return found[0]

    @checks_arguments
    def identify(self, code: str) -> str:
        """The id for a code, read as by `get`, even if its holder has withdrawn."""
        store = self._store
        found = store.rows("SELECT * FROM signers WHERE code = ? AND same_as IS NULL", code.strip())
        if not found:
            stations = store.column("SELECT DISTINCT station FROM signers WHERE station NOT NULL")
            candidates = [code.strip(), *(read_code(code, station) for station in stations)]
            found = store.rows(
                f"SELECT * FROM signers WHERE (issued IN {LISTED} OR code = ?)"
                " AND same_as IS NULL ORDER BY position, id",
                json.dumps(candidates),
                code.strip().upper(),
            )
        if not found:
            raise SigcapError(
                phrase(
                    "Nobody in this study has the code {code}: check the slip.",
                    code=f"{code!r:.40}",
                )
            )
        if len(found) > 1:
            choices = " or ".join(
                f"{row['code']} (enrolled {local_time(row['enrolled']):%Y-%m-%d %H:%M})"
                for row in found
            )
            raise SigcapError(f"Several people were given the code {code}: use {choices}.")
        return str(found[0]["id"])

    @checks_arguments
    def enrol(
        self,
        consent: Consent | None,
        details: Details | None = None,
        *,
        forge_only: bool = False,
        replies: Mapping[str, Reply | None] | None = None,
        language: str | None = None,
    ) -> Signer:
        """Add a person, and issue the station's next code.

        Parameters
        ----------
        consent : Consent or None
            Without it a person can give no take in a visit.
        details : Details, optional
        forge_only : bool
            Whether they only forge or train, and give no signature of their own.
        replies : mapping, optional
            As for `set_replies`.
        language : str, optional
            The code of the language in which they read the consent text.

        Returns
        -------
        Signer

        Raises
        ------
        SigcapError
            If the collection is closed, or a reply does not fit its question.

        Examples
        --------
        >>> from sigcap.study.study import Study
        >>> with Study.open("demo.sigcap") as study:
        ...     study.signers.enrol(Consent(published=True)).code[:5]
        'D-025'
        """
        store = self._store
        with store.transaction():
            require_open(store)
            station = store.setting("station")
            last = store.value("SELECT max(number) FROM signers WHERE station = ?", station)
            number = (last or 0) + 1
            signer_id, code = new_id(), make_code(station, number)
            store.insert(
                "signers",
                id=signer_id,
                position=store.next_position("signers"),
                code=code,
                issued=code,
                station=station,
                number=number,
                part=Participation.FORGER if forge_only else Participation.SIGNER,
                enrolled=now(),
                **asdict(details or Details()),
            )
            if consent:
                record_consent(store, signer_id, consent, store.protocol.consent.version, language)
            record_replies(store, signer_id, replies or {})
            recount(store, signer_id)
            separate_codes(store, code)
            return self._select("id = ?", signer_id)[0]

    @checks_arguments
    def set_consent(self, code: str, consent: Consent, *, language: str | None = None) -> None:
        """Record a consent to the text in force. It applies at once. Earlier ones stay on file.

        For someone who changes a permission but has not read a new text, use `decline`.

        Parameters
        ----------
        code : str
        consent : Consent
        language : str, optional
            The code of the language in which they read the text.
        """
        with self._store.transaction():
            signer_id = self.get(code).id
            record_consent(
                self._store, signer_id, consent, self._store.protocol.consent.version, language
            )
            recount(self._store, signer_id)

    def decline(self, code: str, consent: Consent | None = None) -> None:
        """Record that a person does not agree to a new consent text. They give no more takes.

        What they gave stays under the text that they agreed to. They may still agree later.

        Parameters
        ----------
        code : str
        consent : Consent, optional
            Their permissions under the earlier text, if they change those too.
        """
        store = self._store
        with store.transaction():
            signer, in_force = self.get(code), store.protocol.consent.version
            if signer.consent_version is None or signer.consent_version == in_force:
                raise SigcapError(f"{signer.code} has no earlier consent to stay with.")
            write_reply(store, signer.id, DECLINED, in_force)
            if consent and consent != signer.consent:
                earlier = signer.consent_version, signer.consent_language
                record_consent(store, signer.id, consent, *earlier)
            release(store, signer.id)
            recount(store, signer.id)

    def replies(self, code: str) -> dict[str, Reply]:
        """A person's replies, by the question's name. What they left open is absent."""
        return replies_of(self._store, self.get(code).id)

    def set_replies(self, code: str, replies: Mapping[str, Reply | None]) -> None:
        """Record or change some of a person's replies, and leave their others as they are.

        Parameters
        ----------
        code : str
        replies : mapping
            A choice or a number, by the question's name. None takes a reply back.

        Raises
        ------
        SigcapError
            If there is no such question, or a reply does not fit. Then none is recorded.
        """
        with self._store.transaction():
            record_replies(self._store, self.get(code).id, replies)

    def is_minor(self, code: str) -> bool:
        """Whether their age band, or their reply to a question of age, is under 18."""
        return self._is_minor(self.get(code), self.replies(code))

    @checks_arguments
    def set_details(self, code: str, details: Details) -> None:
        """Replace all of a person's details."""
        self._store.update("signers", self.get(code).id, **asdict(details))

    def consenting(self, code: str) -> Signer:
        """Like `get`, but raises SigcapError if the person may not give a take yet."""
        signer = self.get(code)
        if lacking := self.still_to_ask(signer):
            raise SigcapError(lacking)
        return signer

    def still_to_ask(self, signer: Signer) -> str:
        """What must be recorded before this person gives a take, as a sentence. Or else empty."""
        protocol, code = self._store.protocol, signer.code
        if signer.consent is None:
            return f"{code} has not consented yet: record their consent first."
        if signer.consent_version != (version := protocol.consent.version):
            return f"{code} has not agreed to version {version} of the consent text: ask them."
        if self.lacks_guardian(signer):
            return f"{code} is under 18: record a guardian's consent first."
        replies = replies_of(self._store, signer.id)
        for name, question in protocol.questions.items():
            if question.required and name not in replies:
                return f"{code} has not replied to the required question {name}: ask them."
        return ""

    def lacks_guardian(self, signer: Signer) -> bool:
        """Whether they are under 18, and no guardian has consented."""
        has_guardian = signer.consent and signer.consent.guardian
        return not has_guardian and self._is_minor(signer, replies_of(self._store, signer.id))

    def _is_minor(self, signer: Signer, replies: Mapping[str, Reply]) -> bool:
        questions = all_questions(self._store) if replies else {}
        return is_minor(questions, signer.details.age_band, replies)

    def _select(self, condition: str, *parameters: object) -> list[Signer]:
        query = f"SELECT * FROM people WHERE {condition} ORDER BY {SIGNER_ORDER}"
        with self._store.decoding():
            return [Signer.from_row(row) for row in self._store.rows(query, *parameters)]


def record_consent(
    store: Database, signer_id: str, consent: Consent, version: str, language: str | None
) -> None:
    store.run(
        "UPDATE consents SET replaced = 1, changed = changed + 1 WHERE signer = ? AND NOT replaced",
        signer_id,
    )
    store.insert(
        "consents",
        id=new_id(),
        signer=signer_id,
        given=now(),
        version=version,
        language=language,
        **asdict(consent),
    )


def conflicting_consents(store: Database) -> list[str]:
    """A sentence for each person whose consent differed between merged copies."""
    return [
        f"Copies of the consent of {code} differ, so the stricter holds: ask them, and record it."
        for code in store.column(
            f"SELECT code FROM people WHERE consents_conflict ORDER BY {SIGNER_ORDER}"
        )
    ]


def require_open(store: Database) -> None:
    if store.setting("closed"):
        raise SigcapError("This study's collection is closed: reopen it to collect more.")
    if is_backup(store):
        raise SigcapError(
            "This is a backup, which sigcap deletes in time: copy it out of its folder, and "
            "collect in the copy."
        )
