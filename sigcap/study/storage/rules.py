"""Which takes count, await an answer and may be shown, as conditions on the `takes` table.

They are SQL fragments and not views, because a view cannot be given `INDEXED BY`.
`TakeRecord.counts` and `TakeRecord.awaits_answer` restate two of them in Python, and
tests/study/storage/test_rules.py keeps the two forms in agreement.
"""

_KEPT = "status = 'kept'"

COUNTED = f"({_KEPT} AND role IN ('genuine', 'forgery'))"
COUNTED_GENUINE = f"({_KEPT} AND role = 'genuine')"
COUNTED_FORGERY = f"({_KEPT} AND role = 'forgery')"

# `severity` is that of the take's gravest finding, and `decision` is the operator's answer.
AWAITS_ANSWER = f"({COUNTED} AND severity = 'query' AND decision IS NULL)"

# What a forger or trainee may be shown: never a take with a query or a fault, even if overruled.
SHOWABLE = f"({COUNTED_GENUINE} AND coalesce(severity, 'note') = 'note')"
