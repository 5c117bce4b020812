"""Which takes count, await an answer and may be shown, and which consent holds.

The conditions on `takes` are SQL fragments, because a view cannot be given `INDEXED BY`.
`TakeRecord.counts` and `TakeRecord.awaits_answer` restate two of them in Python, and
tests/study/storage/test_rules.py keeps the two forms in agreement.
"""

from sigcap.findings import FRAGMENT

_KEPT = "status = 'kept' AND lost IS NOT 'signature'"

COUNTED = f"({_KEPT} AND role IN ('genuine', 'forgery', 'task'))"
COUNTED_GENUINE = f"({_KEPT} AND role = 'genuine')"
COUNTED_FORGERY = f"({_KEPT} AND role = 'forgery')"
COUNTED_TASK = f"({_KEPT} AND role = 'task')"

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

# Damage that nobody has noticed yet must not stop a visit. This reads the pen data.
READABLE = "is_intact((SELECT data FROM signatures WHERE take = takes.id))"

_IN_FORCE = "FROM consents WHERE signer = signers.id AND NOT replaced"

# Format 1 could import a signer a second time, as someone who has only their code in common.
_NAMESAKE_OBJECTS = """station IS NULL AND EXISTS (
    SELECT 1 FROM signers AS namesake LEFT JOIN consents ON signer = namesake.id AND NOT replaced
    WHERE namesake.issued = signers.issued AND namesake.station NOT NULL
        AND (namesake.withdrawn NOT NULL OR NOT published))"""

# Everyone who remains, with their permissions. Of several consents in force, the strictest holds.
# An import that states nothing may be published, since the data set's licence governs that.
PEOPLE_VIEW = f"""
CREATE TEMP VIEW people AS SELECT signers.*, given, version, language, guardian,
    coalesce((SELECT min(forged) {_IN_FORCE}), 0) AS forged,
    coalesce((SELECT min(training) {_IN_FORCE}), 0) AS training,
    coalesce((SELECT min(published) {_IN_FORCE}), given NOT NULL)
        AND NOT ({_NAMESAKE_OBJECTS}) AS published,
    (SELECT min(forged) < max(forged) OR min(training) < max(training)
        OR min(published) < max(published) {_IN_FORCE}) AS consents_conflict
FROM signers LEFT JOIN consents
    ON consents.id = (SELECT id {_IN_FORCE} ORDER BY version = 'imported', id LIMIT 1)
WHERE withdrawn IS NULL AND same_as IS NULL;
"""

# Positions can tie after a merge. The pieces of a joined take come before the whole.
SIGNER_ORDER = "people.position, issued, people.id"
TAKE_ORDER = "takes.position, status != 'joined', takes.id"

WITHDRAWN = "(SELECT id FROM signers WHERE withdrawn NOT NULL)"

# For `WHERE id IN`, with a JSON array as the parameter.
LISTED = "(SELECT value FROM json_each(?))"
