"""The people in a study, known by their codes, and what each has agreed to."""

import json
import re
import secrets
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

from sigcap.errors import SigcapError
from sigcap.study.storage.connection import Row
from sigcap.study.storage.store import Store, local_time, new_id, now
from sigcap.study.storage.tallies import recount

# A prime number of letters, none like a digit: any wrong or swapped digit changes the check.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


def make_code(station: str, number: int) -> str:
    check = _LETTERS[int(f"{station}{number:09}", 36) % len(_LETTERS)]
    return f"{station}-{number:03}-{check}"


def station_prefix(wanted: str | None) -> str:
    """The prefix asked for, or else a random one, so that stations rarely share it."""
    if not wanted:
        return "".join(secrets.choice(_LETTERS) for _ in range(2))
    if not re.fullmatch("[A-Za-z]{1,4}", wanted.strip()):
        raise SigcapError(f"A station prefix is one to four letters A to Z, not {wanted!r}.")
    return wanted.strip().upper()


def read_code(typed: str, station: str) -> str | None:
    """The code of this station that was typed, whatever the case, dashes and leading zeros."""
    plain = re.sub(r"[\W_]", "", typed.upper()).translate(_LOOKALIKES)
    match = re.fullmatch(station.translate(_LOOKALIKES) + "([0-9]{1,9})([A-Z])", plain)
    if match and (code := make_code(station, int(match[1]))).endswith(match[2]):
        return code
    return None


DETAIL_CHOICES = {
    "handedness": ("right", "left", "both"),
    "age_band": ("under 18", "18-29", "30-44", "45-59", "60-74", "75 and over"),
    "gender": ("female", "male", "other"),
}


class Participation(StrEnum):
    SIGNER = "signer"
    FORGER = "forger"  # Only forges or trains, and gives no signature of their own.
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class Consent:
    """Agreement to take part, with three separate permissions."""

    forged: bool = False
    training: bool = False
    published: bool = False


@dataclass(frozen=True, slots=True)
class Details:
    """Optional, and each one of its DETAIL_CHOICES, so that none can hold a name."""

    handedness: str | None = None
    age_band: str | None = None
    gender: str | None = None

    def __post_init__(self) -> None:
        for name, choices in DETAIL_CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise SigcapError(f"The {name} is one of {', '.join(choices)}, not {value!r}.")


@dataclass(frozen=True, slots=True)
class Signer:
    id: str
    code: str
    part: Participation
    enrolled: datetime
    details: Details
    consent: Consent | None
    consent_version: str | None
    consent_time: datetime | None

    @classmethod
    def from_row(cls, row: Row) -> "Signer":
        asked = row["given"] is not None
        permissions = (bool(row[name]) for name in ("forged", "training", "published"))
        return cls(
            row["id"],
            row["code"],
            Participation(row["part"]),
            local_time(row["enrolled"]),
            Details(row["handedness"], row["age_band"], row["gender"]),
            Consent(*permissions) if asked else None,
            row["version"],
            local_time(row["given"]) if asked else None,
        )


class Signers:
    """Everyone who has not withdrawn."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Signer]:
        return self._select("true")

    def get(self, code: str) -> Signer:
        """Look up a code as someone might type it from a slip."""
        found = self._select("id = ?", self.identify(code))
        if not found:
            raise SigcapError(f"{code} has withdrawn from this study.")
        return found[0]

    def identify(self, code: str) -> str:
        """The id behind a code, even that of someone who has withdrawn."""
        store = self._store
        found = store.rows("SELECT * FROM signers WHERE code = ?", code.strip())
        if not found:
            stations = store.column("SELECT DISTINCT station FROM signers WHERE station NOT NULL")
            readings = [code.strip(), *(read_code(code, station) for station in stations)]
            found = store.rows(
                "SELECT * FROM signers WHERE issued IN (SELECT value FROM json_each(?))"
                " OR code = ? ORDER BY enrolled",
                json.dumps(readings),
                code.strip().upper(),
            )
        if not found:
            raise SigcapError(f"Nobody in this study has the code {code!r:.40}: check the slip.")
        if len(found) > 1:
            choices = " or ".join(
                f"{row['code']} (enrolled {local_time(row['enrolled']):%Y-%m-%d %H:%M})"
                for row in found
            )
            raise SigcapError(f"Several people were given the code {code}: use {choices}.")
        return str(found[0]["id"])

    def enrol(
        self, consent: Consent | None, details: Details | None = None, *, forge_only: bool = False
    ) -> Signer:
        """Issue the next code. Without consent a person can train, but give no other take."""
        store = self._store
        with store.transaction():
            require_open(store)
            station = store.setting("station")
            last = store.row(
                "SELECT number, enrolled FROM signers WHERE station = ? ORDER BY number DESC"
                " LIMIT 1",
                station,
            )
            number, enrolled = (last["number"] + 1, now(last["enrolled"])) if last else (1, now())
            signer_id, code = new_id(), make_code(station, number)
            store.insert(
                "signers",
                id=signer_id,
                code=code,
                issued=code,
                station=station,
                number=number,
                part=Participation.FORGER if forge_only else Participation.SIGNER,
                enrolled=enrolled,
                changed=enrolled,
                **asdict(details or Details()),
            )
            if consent:
                record_consent(store, signer_id, consent, store.protocol.consent.version)
            recount(store, signer_id)
            separate_codes(store, code)
            return self._select("id = ?", signer_id)[0]

    def set_consent(self, code: str, consent: Consent) -> None:
        """Record a first or a changed consent. The earlier ones stay on file."""
        with self._store.transaction():
            signer_id = self.get(code).id
            record_consent(self._store, signer_id, consent, self._store.protocol.consent.version)
            recount(self._store, signer_id)

    def set_details(self, code: str, details: Details) -> None:
        self._store.update("signers", self.get(code).id, now(), **asdict(details))

    def consenting(self, code: str) -> Signer:
        signer = self.get(code)
        if signer.consent is None:
            raise SigcapError(f"{signer.code} has not consented yet: record their consent first.")
        return signer

    def _select(self, condition: str, *parameters: object) -> list[Signer]:
        query = f"SELECT * FROM people WHERE {condition} ORDER BY enrolled, id"
        with self._store.decoding():
            return [Signer.from_row(row) for row in self._store.rows(query, *parameters)]


def record_consent(store: Store, signer_id: str, consent: Consent, version: str) -> None:
    given = now(store.value("SELECT max(given) FROM consents WHERE signer = ?", signer_id))
    store.insert(
        "consents", id=new_id(), signer=signer_id, given=given, version=version, **asdict(consent)
    )


def separate_codes(store: Store, issued: str) -> None:
    """Give a suffix to people who share a code.

    If it is on two slips, both get one, so that a slip never silently finds the other person.
    """
    holders = store.rows(
        "SELECT id, station FROM signers WHERE issued = ? ORDER BY station IS NULL, enrolled, id",
        issued,
    )
    on_two_slips = sum(holder["station"] is not None for holder in holders) > 1
    for holder in holders if on_two_slips else holders[1:]:
        code = f"{issued}-{holder['id'][:6].upper()}"
        store.run("UPDATE signers SET code = ? WHERE id = ?", code, holder["id"])


def require_open(store: Store) -> None:
    if store.setting("closed"):
        raise SigcapError("This study's collection is closed: reopen it to collect more.")
