-- What llc wrote for an upload is stored after the files that were sent.
ALTER TABLE upload_files ADD COLUMN is_from_llc INTEGER NOT NULL DEFAULT 0;

-- Earlier uploads were compiled whenever they were opened. They are compiled once more, the next
-- time that a service with an llc opens them.
ALTER TABLE uploads ADD COLUMN awaits_llc INTEGER NOT NULL DEFAULT 0;
UPDATE uploads SET awaits_llc = 1 WHERE input_id IS NULL;
