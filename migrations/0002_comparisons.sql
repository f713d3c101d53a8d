-- What passes make of a function is an upload too. It has no files, only the way to make it again:
-- its input, and the passes with their options as JSON.
ALTER TABLE uploads ADD COLUMN input_id BLOB REFERENCES uploads ON DELETE CASCADE;
ALTER TABLE uploads ADD COLUMN input_function INTEGER;
ALTER TABLE uploads ADD COLUMN recipe TEXT;

CREATE UNIQUE INDEX uploads_by_input ON uploads (input_id, input_function, target, recipe)
WHERE input_id IS NOT NULL;

CREATE TABLE comparisons (
    -- Random, like an upload's, so that it says nothing of the two that it compares.
    id BLOB PRIMARY KEY,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    before_id BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE,
    before_function INTEGER NOT NULL,
    after_id BLOB NOT NULL REFERENCES uploads ON DELETE CASCADE,
    after_function INTEGER NOT NULL,
    -- Overrides the target of both uploads.
    target TEXT NOT NULL,
    UNIQUE (before_id, before_function, after_id, after_function, target)
) STRICT, WITHOUT ROWID;

CREATE INDEX comparisons_by_after ON comparisons (after_id);
