-- Format 2. Ids are globally unique. Times are microseconds since 1970, UTC, and only ever shown:
-- `position` gives the order of rows, and `changed` counts the changes to one. Of two copies of a
-- row, the one that was changed more often holds. `checksum` covers the rest of its row.
-- Only a withdrawal deletes what was recorded.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL,      -- JSON
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;

-- How often the study was written to at each place: a computer and a path. A copy with a lower
-- count is an older one.
CREATE TABLE writes (
    place TEXT PRIMARY KEY,
    changed INTEGER NOT NULL,
    checksum INTEGER
) STRICT;

-- Every version of the protocol, also of studies that were merged in. A setting names the current.
CREATE TABLE protocols (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    made INTEGER NOT NULL,
    settings TEXT NOT NULL,   -- JSON
    checksum INTEGER
) STRICT;

-- Each study that was merged into this one.
CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    checksum INTEGER
) STRICT;

CREATE TABLE signers (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    code TEXT NOT NULL,       -- As issued, with a suffix where two people were issued the same.
    issued TEXT NOT NULL,
    station TEXT,             -- With `number`, what `issued` is made of. NULL if no study enrolled
    number INTEGER,           -- the person, who is then known only by a data set's label.
    part TEXT NOT NULL,       -- signer, forger or imported
    enrolled INTEGER NOT NULL,
    handedness TEXT,
    age_band TEXT,
    gender TEXT,
    withdrawn INTEGER,
    same_as TEXT,             -- The person whom this one turned out to be.
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;
CREATE INDEX signers_by_position ON signers (position);
CREATE INDEX signers_by_code ON signers (code);
CREATE INDEX signers_by_issued ON signers (issued);
CREATE INDEX signers_by_number ON signers (station, number);

-- A new consent replaces those that its copy of the study holds. Where a merge leaves several, a
-- permission holds only if none refuses it. NULL is a permission that an import did not state.
CREATE TABLE consents (
    id TEXT PRIMARY KEY,
    signer TEXT NOT NULL REFERENCES signers,
    given INTEGER NOT NULL,
    version TEXT NOT NULL,    -- Of the consent text, or 'imported'.
    language TEXT,
    guardian INTEGER NOT NULL DEFAULT 0,  -- Whether a guardian consented too.
    forged INTEGER,
    training INTEGER,
    published INTEGER,
    replaced INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;
CREATE INDEX consents_by_signer ON consents (signer, replaced);

-- Replies to the protocol's own questions.
CREATE TABLE replies (
    signer TEXT NOT NULL REFERENCES signers,
    question TEXT NOT NULL,
    value TEXT NOT NULL,      -- JSON
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER,
    PRIMARY KEY (signer, question)
) STRICT;

CREATE TABLE visits (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    signer TEXT NOT NULL REFERENCES signers,
    session INTEGER NOT NULL,
    refiled INTEGER NOT NULL DEFAULT 0,  -- How often those two were changed.
    started INTEGER NOT NULL,
    station TEXT,
    operator TEXT,            -- Initials.
    language TEXT,
    outcome TEXT,             -- finished or left; NULL while under way or paused
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;
CREATE INDEX visits_by_position ON visits (position);
CREATE INDEX visits_by_signer ON visits (signer, position);

-- A skip of no takes marks the end of a forger's practice.
CREATE TABLE skips (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    visit TEXT NOT NULL REFERENCES visits,
    target TEXT REFERENCES signers,  -- NULL unless forgeries were skipped.
    task TEXT,
    takes INTEGER NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;
CREATE INDEX skips_by_visit ON skips (visit);

CREATE TABLE assignments (
    forger TEXT NOT NULL REFERENCES signers,
    target TEXT NOT NULL REFERENCES signers,
    position INTEGER NOT NULL,
    session INTEGER NOT NULL,
    shown TEXT,               -- The target's take that this forger is given to imitate.
    held INTEGER NOT NULL,    -- 0 once the forger has gone home: others may fill the gap.
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER,
    PRIMARY KEY (forger, target)
) STRICT;
CREATE INDEX assignments_by_target ON assignments (target);

CREATE TABLE takes (
    id TEXT PRIMARY KEY,
    uid TEXT,                 -- Its id everywhere, if that is not `id`: for imports of format 1.
    position INTEGER NOT NULL,
    origin TEXT NOT NULL DEFAULT 'visit',  -- visit, or imported from: study, files or format 1
    -- Where it is filed, and how often that was changed.
    role TEXT NOT NULL,       -- genuine, forgery, practice, training or task
    signer TEXT REFERENCES signers,  -- Who held the pen; NULL if a data set does not say.
    target TEXT REFERENCES signers,  -- Whose signature it imitates.
    session INTEGER NOT NULL,
    refiled INTEGER NOT NULL DEFAULT 0,
    -- How it was made.
    task TEXT,
    visit TEXT REFERENCES visits,
    protocol TEXT,            -- The version in force. NULL for an imported take.
    made INTEGER NOT NULL,
    duration REAL NOT NULL,
    device TEXT NOT NULL,
    source TEXT NOT NULL,     -- pen, mouse, synthetic or imported
    in_mm INTEGER NOT NULL,
    rate_hz REAL,
    kind TEXT,                -- still, replay, traced or synthetic
    circumstances TEXT NOT NULL,  -- JSON
    -- What became of it.
    status TEXT NOT NULL DEFAULT 'kept',  -- kept, redone, excluded or joined
    reason TEXT NOT NULL DEFAULT '',
    findings TEXT NOT NULL DEFAULT '[]',  -- JSON, with the operator's answers.
    severity TEXT,            -- Of the gravest finding.
    decision TEXT,            -- agreed or overruled
    approved INTEGER NOT NULL DEFAULT 0,  -- By a reviewer.
    lost TEXT,                -- signature or recording: damaged, and in no backup.
    changed INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER
) STRICT;
CREATE INDEX takes_by_position ON takes (position);
CREATE INDEX takes_by_uid ON takes (uid) WHERE uid IS NOT NULL;
CREATE INDEX takes_by_signer ON takes (signer, role, target, status, lost);
CREATE INDEX takes_by_target ON takes (target, role, status, lost);
CREATE INDEX takes_by_visit ON takes (visit);
CREATE INDEX takes_flagged ON takes (severity) WHERE severity IS NOT NULL;

-- Pen data has its own tables, so that listing takes never reads it. It has its own checksums.
CREATE TABLE signatures (take TEXT PRIMARY KEY REFERENCES takes, data BLOB NOT NULL) STRICT;
CREATE TABLE recordings (take TEXT PRIMARY KEY REFERENCES takes, data BLOB NOT NULL) STRICT;

-- What was done to a take after it was saved.
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    take TEXT NOT NULL REFERENCES takes,
    time INTEGER NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL,     -- A reason, or a note: the last annotation is the take's note.
    checksum INTEGER
) STRICT;
CREATE INDEX events_by_take ON events (take, position, id);

-- Takes that a withdrawal erased, so that neither a merge nor an import brings them back.
CREATE TABLE erased (
    take TEXT PRIMARY KEY,    -- Its uid.
    origin TEXT NOT NULL,
    role TEXT,                -- NULL where format 1 did not say.
    owner TEXT NOT NULL,      -- The signer whose signature it was, or imitated.
    forger TEXT,
    refiled INTEGER NOT NULL,
    checksum INTEGER
) STRICT;

-- All that holds pen data or measures outside the study, and whose.
CREATE TABLE exports (
    id TEXT PRIMARY KEY,
    made INTEGER NOT NULL,
    path TEXT NOT NULL,
    format TEXT NOT NULL,     -- A file format, or another kind of copy.
    checksum INTEGER
) STRICT;

CREATE TABLE exported (
    signer TEXT NOT NULL REFERENCES signers,
    export TEXT NOT NULL REFERENCES exports,
    checksum INTEGER,
    PRIMARY KEY (signer, export)
) STRICT;

-- The last two tables are derived from the others: counts, and cached profiles.
CREATE TABLE tallies (
    signer TEXT PRIMARY KEY REFERENCES signers,
    position INTEGER NOT NULL,
    revision TEXT NOT NULL,      -- A digest of which takes count.
    genuine INTEGER NOT NULL,
    genuine_owed INTEGER NOT NULL,  -- What each session lacks, summed.
    forgeries INTEGER NOT NULL,  -- Of this signer.
    forgers INTEGER NOT NULL,    -- Who gave a whole set of them.
    forged INTEGER NOT NULL,     -- By this signer.
    warnings INTEGER NOT NULL,
    queries INTEGER NOT NULL,
    session INTEGER NOT NULL,
    due INTEGER,
    lacking INTEGER NOT NULL,    -- Sets of forgeries that could be collected now.
    unclaimed INTEGER NOT NULL,  -- Those of them that no forger holds.
    checksum INTEGER
) STRICT;
CREATE INDEX tallies_lacking ON tallies (position) WHERE lacking > 0;
CREATE INDEX tallies_unclaimed ON tallies (position) WHERE unclaimed > 0;

CREATE TABLE derived (
    signer TEXT NOT NULL REFERENCES signers,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    checksum INTEGER,
    PRIMARY KEY (signer, name)
) STRICT;
