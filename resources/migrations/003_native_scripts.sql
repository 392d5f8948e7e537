-- "native_script" marks a user's job script that its own scheduler runs with the script's directives.
-- "array_indices" has the scheduler's indices of a script's own array, such as 0-8:2,20.
ALTER TABLE jobs ADD COLUMN native_script INTEGER;
ALTER TABLE jobs ADD COLUMN array_indices TEXT;
CREATE INDEX scripts_by_id ON jobs (site, id) WHERE native_script = 1;
