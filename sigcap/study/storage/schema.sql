-- Format 1. Ids are globally unique. Times are microseconds since 1970, UTC.
-- Only a withdrawal, or undoing a skip, deletes rows. Where a row can change, a merge keeps the
-- version with the latest `changed`. A skip of no takes marks the end of a forger's practice.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;  -- Values are JSON.

-- Each study that was merged into this one, with the consent text that its signers read.
CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    protocol TEXT NOT NULL
) STRICT;

CREATE TABLE signers (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL,       -- As issued, with a suffix where two people were issued the same.
    issued TEXT NOT NULL,
    station TEXT,             -- With `number`, what `issued` is made of; NULL for an import.
    number INTEGER,
    part TEXT NOT NULL,       -- signer, forger or imported
    enrolled INTEGER NOT NULL,
    handedness TEXT,
    age_band TEXT,
    gender TEXT,
    withdrawn INTEGER,
    changed INTEGER NOT NULL
) STRICT;
CREATE INDEX signers_by_code ON signers (code);
CREATE INDEX signers_by_issued ON signers (issued);
CREATE INDEX signers_by_number ON signers (station, number);

-- The latest row of a signer is in force.
CREATE TABLE consents (
    id TEXT PRIMARY KEY,
    signer TEXT NOT NULL REFERENCES signers,
    given INTEGER NOT NULL,
    version TEXT NOT NULL,
    forged INTEGER NOT NULL,
    training INTEGER NOT NULL,
    published INTEGER NOT NULL
) STRICT;
CREATE INDEX consents_by_signer ON consents (signer, given, id);

CREATE TABLE visits (
    id TEXT PRIMARY KEY,
    signer TEXT NOT NULL REFERENCES signers,
    session INTEGER NOT NULL,
    started INTEGER NOT NULL,
    outcome TEXT,             -- finished or left; NULL while under way or paused
    changed INTEGER NOT NULL
) STRICT;
CREATE INDEX visits_by_signer ON visits (signer, started);

CREATE TABLE skips (
    id TEXT PRIMARY KEY,
    visit TEXT NOT NULL REFERENCES visits,
    target TEXT REFERENCES signers,  -- NULL for genuine takes.
    takes INTEGER NOT NULL
) STRICT;
CREATE INDEX skips_by_visit ON skips (visit);

CREATE TABLE assignments (
    forger TEXT NOT NULL REFERENCES signers,
    target TEXT NOT NULL REFERENCES signers,
    session INTEGER NOT NULL,
    made INTEGER NOT NULL,
    shown TEXT,               -- The target's take that this forger is given to imitate.
    held INTEGER NOT NULL,    -- 0 once the forger has gone home: others may fill the gap.
    changed INTEGER NOT NULL,
    PRIMARY KEY (forger, target)
) STRICT;
CREATE INDEX assignments_by_target ON assignments (target);

CREATE TABLE takes (
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL,       -- genuine, forgery, practice or training
    signer TEXT REFERENCES signers,  -- Who held the pen; NULL if a data set does not say.
    target TEXT REFERENCES signers,  -- Whose signature it imitates.
    visit TEXT REFERENCES visits,
    session INTEGER NOT NULL,
    made INTEGER NOT NULL,
    duration REAL NOT NULL,
    device TEXT NOT NULL,
    source TEXT NOT NULL,     -- pen, mouse, synthetic or imported
    in_mm INTEGER NOT NULL,
    rate_hz REAL,
    kind TEXT,                -- still, replay, traced or synthetic
    circumstances TEXT NOT NULL,  -- JSON
    status TEXT NOT NULL DEFAULT 'kept',  -- kept, redone, excluded or joined
    reason TEXT NOT NULL DEFAULT '',
    findings TEXT NOT NULL DEFAULT '[]',  -- JSON
    severity TEXT,            -- Of the gravest finding.
    decision TEXT,            -- agreed or overruled
    changed INTEGER NOT NULL
) STRICT;
CREATE INDEX takes_by_signer ON takes (signer, role, target, status);
CREATE INDEX takes_by_target ON takes (target, role, status);
CREATE INDEX takes_by_visit ON takes (visit);
CREATE INDEX takes_flagged ON takes (severity) WHERE severity IS NOT NULL;

-- Pen data has its own tables, so that listing takes never reads it.
CREATE TABLE signatures (
    take TEXT PRIMARY KEY REFERENCES takes,
    points BLOB NOT NULL
) STRICT;

CREATE TABLE recordings (
    take TEXT PRIMARY KEY REFERENCES takes,
    setup TEXT NOT NULL,      -- JSON: device, calibration, frame, timing and the samples' layout.
    samples BLOB NOT NULL
) STRICT;

-- What was done to a take after it was saved.
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    take TEXT NOT NULL REFERENCES takes,
    time INTEGER NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL      -- A reason, or a note: the latest annotation is the take's note.
) STRICT;
CREATE INDEX events_by_take ON events (take, time, id);

-- Takes that a withdrawal erased, so that neither a merge nor an import brings them back.
CREATE TABLE erased (
    take TEXT PRIMARY KEY,
    owner TEXT NOT NULL       -- The signer whose signature it was, or imitated.
) STRICT;

CREATE TABLE exports (
    id TEXT PRIMARY KEY,
    made INTEGER NOT NULL,
    path TEXT NOT NULL,
    format TEXT NOT NULL
) STRICT;

CREATE TABLE exported (
    signer TEXT NOT NULL REFERENCES signers,
    export TEXT NOT NULL REFERENCES exports,
    PRIMARY KEY (signer, export)
) STRICT;

-- The last two tables are derived from the others: counts, and cached profiles.
CREATE TABLE tallies (
    signer TEXT PRIMARY KEY REFERENCES signers,
    enrolled INTEGER NOT NULL,
    revision TEXT NOT NULL,      -- A digest of which takes count.
    genuine INTEGER NOT NULL,
    forgeries INTEGER NOT NULL,  -- Of this signer.
    forgers INTEGER NOT NULL,    -- Who gave a whole set of them.
    forged INTEGER NOT NULL,     -- By this signer.
    warnings INTEGER NOT NULL,
    queries INTEGER NOT NULL,
    session INTEGER NOT NULL,
    due INTEGER,
    lacking INTEGER NOT NULL,    -- Sets of forgeries that could be collected now.
    unclaimed INTEGER NOT NULL   -- Those of them that no forger holds.
) STRICT;
CREATE INDEX tallies_lacking ON tallies (enrolled) WHERE lacking > 0;
CREATE INDEX tallies_unclaimed ON tallies (enrolled) WHERE unclaimed > 0;

CREATE TABLE derived (
    signer TEXT NOT NULL REFERENCES signers,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (signer, name)
) STRICT;

CREATE VIEW people AS
SELECT signers.*, given, version, forged, training, published
FROM signers LEFT JOIN consents ON consents.id = (
    SELECT id FROM consents WHERE signer = signers.id ORDER BY given DESC, id DESC LIMIT 1
)
WHERE withdrawn IS NULL;
