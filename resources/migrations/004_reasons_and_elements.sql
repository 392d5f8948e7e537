-- "reason" is the StatusReason::Code of "note": 0 for none, 1 for other, 2 for memory and 3 for the time limit.
ALTER TABLE jobs ADD COLUMN reason INTEGER;
UPDATE jobs SET reason = CASE
    WHEN note GLOB '*Out of memory*' THEN 2
    WHEN note GLOB '*Stopped at its time limit*' THEN 3
    ELSE 1 END
    WHERE note <> '';

-- The size of a task job's array in the scheduler, which is less than its tasks if an element runs several.
ALTER TABLE jobs ADD COLUMN element_count INTEGER;
