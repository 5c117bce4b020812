-- From format 1, attached as `old`, to format 2: everything but the pen data.
-- Its times gave the order of rows and of their changes, so they start the counters.

INSERT INTO settings (name, value)
SELECT name, value FROM old.settings WHERE name NOT IN ('protocol', 'backup_folders')
UNION ALL SELECT name, json_quote(hashed_id('1 ' || value)) FROM old.settings WHERE name = 'protocol'
UNION ALL SELECT 'backup_folder', value -> '$[#-1]' FROM old.settings
    WHERE name = 'backup_folders' AND json_array_length(value)
UNION ALL VALUES ('upgraded', 'true');

INSERT OR IGNORE INTO protocols (id, version, made, settings)
SELECT hashed_id('1 ' || protocol), 1, (SELECT value FROM old.settings WHERE name = 'created'), protocol
FROM (SELECT value AS protocol FROM old.settings WHERE name = 'protocol'
    UNION ALL SELECT protocol FROM old.sources);

INSERT INTO sources (id, name) SELECT id, name FROM old.sources;

INSERT INTO signers (id, position, code, issued, station, number, part, enrolled, handedness,
    age_band, gender, withdrawn, changed)
SELECT id, enrolled, code, issued, station, number, part, enrolled, handedness,
    age_band, gender, withdrawn, changed - enrolled FROM old.signers;

-- An import's consent stated only a refusal to be published, or what another study had recorded.
INSERT INTO consents (id, signer, given, version, forged, training, published, replaced, changed)
SELECT id, signer, given, version,
    iif(version = 'imported', nullif(forged, 0), forged),
    iif(version = 'imported', nullif(training, 0), training),
    iif(version = 'imported', nullif(published, 1), published),
    later > 0, later > 0
FROM (SELECT *, row_number() OVER (PARTITION BY signer ORDER BY given DESC, id DESC) - 1 AS later
    FROM old.consents);

INSERT INTO skips (id, position, visit, target, takes)
SELECT id, rowid, visit, target, takes FROM old.skips;

INSERT INTO assignments (forger, target, position, session, shown, held, changed)
SELECT forger, target, made, session, shown, held, changed FROM old.assignments;

-- An imported take had an id of its own, and kept the one that it came with as its label.
INSERT INTO takes (id, uid, position, origin, role, signer, target, session, refiled, visit,
    protocol, made, duration, device, source, in_mm, rate_hz, kind, circumstances, status, reason,
    findings, severity, decision, changed)
SELECT id, iif(is_uid, label, NULL), made,
    CASE WHEN label IS NULL THEN 'visit' WHEN is_uid THEN 'files' ELSE 'format 1' END,
    role, signer, target, session,
    (SELECT count(*) FROM old.events WHERE take = stored.id AND action = 'reassigned'), visit,
    iif(label IS NULL, (SELECT value ->> '$' FROM main.settings WHERE name = 'protocol'), NULL),
    made, duration, device, source, in_mm, rate_hz, kind, circumstances, status, reason,
    findings, severity, decision, changed - made
FROM (SELECT *, length(label) = 32 AND label NOT GLOB '*[^0-9a-f]*' AS is_uid
    FROM (SELECT *, iif(json_valid(circumstances), circumstances ->> 'label', NULL) AS label
        FROM old.takes)) AS stored;

INSERT INTO visits (id, position, signer, session, refiled, started, outcome, changed)
SELECT id, started, signer, session,
    coalesce((SELECT min(refiled) FROM main.takes WHERE visit = stored.id), 0),
    started, outcome, changed - started FROM old.visits AS stored;

INSERT INTO events (id, position, take, time, action, detail)
SELECT id, time, take, time, action, detail FROM old.events;

INSERT INTO erased (take, origin, owner, refiled)
SELECT take, iif(part = 'imported', 'format 1', 'visit'), owner, 0
FROM old.erased LEFT JOIN old.signers ON id = owner;

INSERT INTO exports (id, made, path, format)
SELECT id, made, path, format FROM old.exports
UNION ALL SELECT hashed_id('backups ' || folder.value), 0, folder.value, 'backups'
FROM old.settings, json_each(settings.value) AS folder WHERE name = 'backup_folders';

INSERT INTO exported (signer, export) SELECT signer, export FROM old.exported;

-- The pen data stays where it is. These views hide the empty tables of the same names.
CREATE TEMP VIEW signatures AS SELECT take, points AS data FROM old.signatures;
CREATE TEMP VIEW recordings AS
SELECT take, CAST(setup || char(0) || samples AS BLOB) AS data FROM old.recordings;
SELECT * FROM signatures, recordings LIMIT 0;  -- Fails now if their tables are damaged.
