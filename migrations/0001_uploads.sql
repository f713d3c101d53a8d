-- The bytes of a file, kept once however often they are uploaded.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    -- Last, so that reading the other columns does not walk its overflow pages.
    zstd BLOB NOT NULL
) STRICT;

CREATE TABLE uploads (
    -- 128 random bits. Knowing them is the permission to read.
    id BLOB PRIMARY KEY,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    -- What the uploader said of the GPU, as JSON: {"mcpu", "wave", "lds"}, each of which may be null.
    target TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE upload_files (
    upload_id BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    source_id INTEGER NOT NULL REFERENCES sources,
    PRIMARY KEY (upload_id, position)
) STRICT, WITHOUT ROWID;

CREATE INDEX upload_files_by_source ON upload_files (source_id);
