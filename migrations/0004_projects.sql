-- The comparison of two whole uploads, kernel by kernel.
CREATE TABLE verdicts (
    -- Random, so that it says nothing of the two that it compares.
    id BLOB PRIMARY KEY,
    before_id BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE,
    after_id BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE,
    UNIQUE (before_id, after_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX verdicts_by_after ON verdicts (after_id);

CREATE TRIGGER verdict_ends AFTER DELETE ON verdicts
BEGIN
    INSERT INTO gone VALUES (old.id);
END;

-- An upload that a project's CI made for a commit.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    upload_id BLOB NOT NULL UNIQUE REFERENCES uploads ON DELETE CASCADE,
    project TEXT NOT NULL,
    commit_name TEXT NOT NULL,
    -- Empty for none.
    branch TEXT NOT NULL,
    -- Of its target and its files' names and bytes, by which a retry is known.
    sha256 BLOB NOT NULL,
    verdict_id BLOB REFERENCES verdicts ON DELETE SET NULL,
    UNIQUE (project, commit_name, branch, sha256)
) STRICT;

CREATE INDEX runs_by_project ON runs (project, number);
CREATE INDEX runs_by_branch ON runs (project, branch, number);
CREATE INDEX runs_by_verdict ON runs (verdict_id);

-- A cache of each kernel's figures, so that a project's chart need not read all its runs.
CREATE TABLE builds (
    upload_id BLOB PRIMARY KEY REFERENCES uploads ON DELETE CASCADE,
    -- Of the analysis. A row of another version is ignored.
    version TEXT NOT NULL,
    json_zstd BLOB NOT NULL
) STRICT;
