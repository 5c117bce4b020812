"""Which takes count, await an answer and may be shown, as conditions on the `takes` table.

They are SQL fragments and not views, because a view cannot be given `INDEXED BY`.
`TakeRecord.counts` and `TakeRecord.awaits_answer` restate two of them in Python, and
tests/study/storage/test_rules.py keeps the two forms in agreement.
"""

from sigcap.findings import FRAGMENT

_KEPT = "status = 'kept'"

COUNTED = f"({_KEPT} AND role IN ('genuine', 'forgery'))"
COUNTED_GENUINE = f"({_KEPT} AND role = 'genuine')"
COUNTED_FORGERY = f"({_KEPT} AND role = 'forgery')"

# `severity` is that of the gravest finding, which may be a fault that was overruled. `decision` is
# NULL while any query is unanswered.
AWAITS_ANSWER = f"({COUNTED} AND severity IN ('query', 'fault') AND decision IS NULL)"

# A forgery that may be only part of one does not complete its set until the operator has kept it.
OPEN_FRAGMENT = (
    f"({AWAITS_ANSWER} AND EXISTS (SELECT 1 FROM json_each(findings)"
    f" WHERE value ->> 'code' = '{FRAGMENT}' AND value ->> 'answer' IS NULL))"
)

# What may be a reference, or be shown to a forger: no take with a query or fault, even overruled.
SOUND_GENUINE = f"({COUNTED_GENUINE} AND coalesce(severity, 'note') = 'note')"
