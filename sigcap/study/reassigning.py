"""Moving a visit that was filed under the wrong code."""

import json

from sigcap.errors import SigcapError
from sigcap.study import assignments
from sigcap.study.records import Role
from sigcap.study.schedule import session_now
from sigcap.study.signers import Participation
from sigcap.study.storage.refiling import refile
from sigcap.study.storage.tallies import recount
from sigcap.study.study import Study


def reassign_visit(study: Study, visit_id: str, code: str) -> None:
    """Move a visit's takes to the person with this code, who really made them.

    Other people's imitations of those takes move too, since they imitate that person's signature.
    """
    store = study.store
    with store.transaction():
        visit = store.row("SELECT * FROM visits WHERE id = ?", visit_id)
        if visit is None:
            raise SigcapError(f"This study has no visit {visit_id}.")
        new_signer, old_signer_id = study.signers.get(code), visit["signer"]
        if new_signer.consent is None:  # An earlier text will do: the takes are already made.
            raise SigcapError(f"{new_signer.code} has not consented yet: record that first.")
        if study.signers.lacks_guardian(new_signer):
            raise SigcapError(f"{new_signer.code} is under 18: record a guardian's consent first.")
        takes = store.rows("SELECT * FROM takes WHERE visit = ?", visit_id)
        genuine = {take["id"] for take in takes if take["role"] == Role.GENUINE}
        has_own_takes = any(take["target"] is None for take in takes)  # Genuine, or of a task.
        if new_signer.id == old_signer_id:
            raise SigcapError(f"This visit is filed under {new_signer.code} already.")
        if has_own_takes and new_signer.participation is Participation.FORGER:
            raise SigcapError(
                f"{new_signer.code} only forges, and this visit has genuine signatures or tasks."
            )
        session = session_now(store, new_signer.id, early=has_own_takes)
        imitations = [
            take
            for take in store.rows("SELECT * FROM takes WHERE target = ?", old_signer_id)
            if json.loads(take["circumstances"]).get("shown") in genuine
        ]
        study.copies.gather(old_signer_id)  # So that `refile` records them for the new signer too.
        store.update(
            "visits", visit_id, signer=new_signer.id, session=session, refiled=visit["refiled"] + 1
        )
        for take in takes:
            refile(store, take, new_signer.id, take["target"], session)
        for take in imitations:
            refile(store, take, take["signer"], new_signer.id, take["session"])
        for forger in {old_signer_id, new_signer.id, *(take["signer"] for take in imitations)}:
            assignments.release(store, forger)
            recount(store, forger)
