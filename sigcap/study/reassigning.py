"""Moving a visit that was filed under the wrong code."""

import json

from sigcap.errors import SigcapError
from sigcap.study import assignments
from sigcap.study.records import Role
from sigcap.study.schedule import session_now
from sigcap.study.signers import Participation, Signer
from sigcap.study.storage.connection import Row
from sigcap.study.storage.store import Store, now
from sigcap.study.storage.tallies import recount
from sigcap.study.study import Study
from sigcap.study.takes import record_event


def reassign_visit(study: Study, visit_id: str, code: str) -> None:
    """Give a visit's takes to the person who really made them.

    Others' imitations of a take that moves were of that person's signature, and move with it.
    """
    store = study.store
    with store.transaction():
        visit = store.row("SELECT * FROM visits WHERE id = ?", visit_id)
        if visit is None:
            raise SigcapError(f"This study has no visit {visit_id}.")
        right, wrong = study.signers.consenting(code), visit["signer"]
        takes = store.rows("SELECT * FROM takes WHERE visit = ?", visit_id)
        genuine = {take["id"] for take in takes if take["role"] == Role.GENUINE}
        if right.id == wrong:
            raise SigcapError(f"This visit is filed under {right.code} already.")
        if genuine and right.part is Participation.FORGER:
            raise SigcapError(f"{right.code} only forges, and this visit has genuine signatures.")
        session = session_now(store, right.id, early=bool(genuine))
        imitations = [
            take
            for take in store.rows("SELECT * FROM takes WHERE target = ?", wrong)
            if json.loads(take["circumstances"]).get("shown") in genuine
        ]
        store.update("visits", visit_id, now(), signer=right.id, session=session)
        for take in takes:
            _refile(store, take, right.id, take["target"], session)
        for take in imitations:
            _refile(store, take, take["signer"], right.id, take["session"])
        store.run(
            "INSERT OR IGNORE INTO exported SELECT ?, export FROM exported WHERE signer = ?",
            right.id,
            wrong,
        )
        for forger in {wrong, right.id, *(take["signer"] for take in imitations)}:
            assignments.release(store, forger)
            recount(store, forger)
        _exclude_unsound(study, right, imitations)


def _exclude_unsound(study: Study, right: Signer, imitations: list[Row]) -> None:
    for take in study.takes.imitating(right.code):
        if take.counts and take.signer == right.code:
            study.takes.exclude(take.id, "forged by its own target")
    if not (right.consent and right.consent.forged):
        for row in imitations:
            if study.takes.get(row["id"]).counts:
                study.takes.exclude(row["id"], "its target did not consent to being forged")


def _refile(store: Store, take: Row, signer: str, target: str | None, session: int) -> None:
    store.update("takes", take["id"], now(), signer=signer, target=target, session=session)
    record_event(store, take["id"], "reassigned")
    if target and target != signer and take["role"] != Role.TRAINING:
        assignments.assign(store, signer, target, session)
