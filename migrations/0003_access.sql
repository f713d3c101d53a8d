CREATE TABLE tokens (
    -- Never used again, so that revoking by an old number cannot hit a new token.
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    sha256 BLOB NOT NULL UNIQUE,
    -- Null for a token of all projects.
    project TEXT,
    label TEXT NOT NULL
) STRICT;

-- Who may delete an upload: the holder of the secret with this hash, and the project's tokens.
ALTER TABLE uploads ADD COLUMN delete_sha256 BLOB;
ALTER TABLE uploads ADD COLUMN project TEXT;

CREATE INDEX uploads_by_age ON uploads (created_at) WHERE input_id IS NULL;

-- The ids of links that have ended. Whatever has a link of its own adds a trigger like those below.
CREATE TABLE gone (id BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TRIGGER upload_ends AFTER DELETE ON uploads
BEGIN
    INSERT INTO gone VALUES (old.id);
END;

CREATE TRIGGER comparison_ends AFTER DELETE ON comparisons
BEGIN
    INSERT INTO gone VALUES (old.id);
END;

CREATE TRIGGER source_goes_with_its_last_upload AFTER DELETE ON upload_files
WHEN NOT EXISTS (SELECT 1 FROM upload_files WHERE source_id = old.source_id)
BEGIN
    DELETE FROM sources WHERE id = old.source_id;
END;
