"""What a study knows of its takes and people, as far as an export or a report may tell it.

Unless it is `internal`, everything is counted and numbered as if those who refused publication had
never come: a gap in a visit's places, or a first day without takes, would be theirs.
"""

from collections import Counter
from datetime import date

from sigcap.corpus import may_publish
from sigcap.study.records import TakeRecord
from sigcap.study.study import Study


class Provenance:
    """Whose takes may be included, and when and under which protocols those were made.

    `people` are by code, and `task_takes` are their counted takes that are no signatures. `days`
    runs from the first take made in a visit to the last, and is 0 if all were imported.
    """

    def __init__(self, study: Study, *, internal: bool) -> None:
        self.study, self.internal = study, internal
        self.versions = study.protocol_versions()
        everyone = {signer.code: signer for signer in study.signers.all()}
        self.people = {
            code: signer
            for code, signer in everyone.items()
            if internal or (signer.consent and signer.consent.published)
        }
        self._left_out = everyone.keys() - self.people.keys()
        groups = [
            group
            for group in study.overview.counted_groups()
            if may_publish(self._left_out, group.signer, group.target)
        ]
        self.takes_by_version = Counter[int | None]()
        for group in groups:
            self.takes_by_version[group.protocol_version] += group.takes
        with_tasks = {group.signer for group in groups if group.task}
        self.task_takes = [
            take
            for code in filter(with_tasks.__contains__, self.people)
            for take in study.takes.intact_by(code)
            if take.task and take.counts
        ]
        dates = {day for group in groups for day in group.visit_days}
        self.first_day = min(dates, default=date.today())
        self.days = (max(dates) - self.first_day).days + 1 if dates else 0

    def includes(self, take: TakeRecord) -> bool:
        return take.counts and may_publish(self._left_out, take.signer, take.target)
