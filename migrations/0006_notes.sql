-- The notes of one link. They never change: other notes get another id.
CREATE TABLE notes (
    id BLOB PRIMARY KEY,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    -- They are about a function of an upload, or else about a comparison.
    upload_id BLOB REFERENCES uploads ON DELETE CASCADE,
    function INTEGER,
    comparison_id BLOB REFERENCES comparisons ON DELETE CASCADE,
    -- As JSON.
    notes TEXT NOT NULL,
    CHECK ((upload_id IS NULL) != (comparison_id IS NULL))
) STRICT, WITHOUT ROWID;

CREATE INDEX notes_by_upload ON notes (upload_id);
CREATE INDEX notes_by_comparison ON notes (comparison_id);

CREATE TRIGGER notes_end AFTER DELETE ON notes
BEGIN
    INSERT INTO gone VALUES (old.id);
END;
