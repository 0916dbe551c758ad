-- How a range with ragged ends is planned and run. The answers are compared with stock PostgreSQL's
-- by the conformance cases time_*.sql.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
CREATE TABLE reading (at timestamptz NOT NULL, n integer NOT NULL);
INSERT INTO reading
SELECT timestamptz '2024-01-01' + n * interval '5 minutes', n FROM generate_series(0, 60000) AS n ORDER BY hashint4(n);
CREATE INDEX ON reading (at);
CREATE MATERIALIZED VIEW by_day AS SELECT date_trunc('day', at) AS day, count(*), sum(n) FROM reading GROUP BY 1;
ANALYZE reading, by_day;

CREATE FUNCTION scans(statement text) RETURNS TABLE (relation text, rows_read numeric) LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || statement INTO plan;
    RETURN QUERY
    SELECT node ->> 'Relation Name', round((node ->> 'Actual Rows')::numeric)
    FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Relation Name") && @."Actual Loops" > 0)') AS node
    ORDER BY 1, 2;
END $$;

-- The planner's own costs choose the view, though it knows nothing of the bounds.
SET mvrewrite.cost_function = planner;
SET plan_cache_mode = force_generic_plan;
PREPARE total (timestamptz, timestamptz) AS SELECT count(*), sum(n) FROM reading WHERE at >= $1 AND at < $2;
SELECT * FROM scans($$EXECUTE total('2024-01-17 23:00', '2024-04-17 02:00')$$);

-- An end that is empty is not scanned.
SELECT * FROM scans($$EXECUTE total('2024-01-17', '2024-04-17 02:00')$$);
SELECT * FROM scans($$EXECUTE total('2024-01-17', '2024-04-17')$$);
DEALLOCATE total;

-- The functions in such a plan are open to everyone, and check their arguments.
\set days '{86400000000,0,0,0,0,0,1,1,0,0,1}'
SELECT mvrewrite.timestamptz_boundary(timestamptz '2024-03-31 12:00', comparison, :'days', 'Europe/Berlin')
FROM unnest('{>=, <}'::text[]) AS comparison;
SELECT mvrewrite.timestamptz_boundary(1, '>=', :'days', '');
SELECT mvrewrite.timestamptz_boundary(now(), '=', :'days', '');
SELECT mvrewrite.timestamptz_boundary(now(), '>=', '{0}', '');
SELECT mvrewrite.timestamptz_boundary(now(), '>=', :'days', 'Atlantis');

DROP FUNCTION scans;
DROP TABLE reading CASCADE;
