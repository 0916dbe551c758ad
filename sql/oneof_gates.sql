-- Readiness is read when a statement is planned, and again whenever its plan is started.
CREATE SCHEMA gates;
SET search_path = gates;
CREATE TABLE sale (id int, store int NOT NULL, day int NOT NULL, qty int);
INSERT INTO sale SELECT i, i % 5, i % 400, i % 7 FROM generate_series(1, 4000) i;
CREATE MATERIALIZED VIEW by_store AS SELECT store, count(*) AS n, sum(qty) AS qty FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW by_day AS SELECT store, day, count(*) AS n, sum(qty) AS qty FROM sale GROUP BY 1, 2;
ANALYZE sale, by_store, by_day;

-- The lines that OneOf prints.
CREATE FUNCTION one_of(statement text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (COSTS off) ' || statement LOOP
        IF line ~ 'OneOf|Candidate|Choice|Scan' THEN RETURN NEXT btrim(line); END IF;
    END LOOP;
END $$;
-- The views that running the statement reads. EXPLAIN would search more widely than a plain run.
CREATE FUNCTION hits(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mvrewrite.reset_counters();
    EXECUTE statement;
    RETURN (SELECT coalesce(string_agg(view::text, ', '), 'base') FROM mvrewrite.views WHERE hits > 0);
END $$;
\pset format unaligned
\pset tuples_only on

-- The base is branch 0, and the views follow by name.
SELECT one_of('SELECT count(*) FROM sale');
DO $$
DECLARE plan jsonb; document text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) SELECT count(*) FROM sale' INTO plan;
    plan := plan -> 0 -> 'Plan';
    RAISE NOTICE '% %: branch %, %', plan ->> 'Node Type', plan ->> 'Custom Plan Provider',
        plan -> 'Chosen Branch', plan -> 'Choice';
    RAISE NOTICE '%', (SELECT jsonb_agg(c - 'Cost') FROM jsonb_array_elements(plan -> 'Candidates') c
                       WHERE (c -> 'Cost')::float > 0);
    EXECUTE 'EXPLAIN (FORMAT xml) SELECT count(*) FROM sale' INTO document;
    RAISE NOTICE 'xml: %', regexp_count(document, '<Candidate>');
    EXECUTE 'EXPLAIN (FORMAT yaml) SELECT count(*) FROM sale' INTO document;
    RAISE NOTICE 'yaml: %', regexp_count(document, '- Branch: ');
END $$;

-- First gate: an unpopulated view is no candidate, and without any there is no OneOf.
REFRESH MATERIALIZED VIEW by_store WITH NO DATA;
SELECT one_of('SELECT count(*) FROM sale');
REFRESH MATERIALIZED VIEW by_day WITH NO DATA;
SELECT one_of('SELECT count(*) FROM sale');

-- A plan made while the views were NotReady picks each up after its refresh.
PREPARE total AS SELECT count(*) FROM sale;
SELECT hits('EXECUTE total');
REFRESH MATERIALIZED VIEW by_day;
SELECT hits('EXECUTE total');
REFRESH MATERIALIZED VIEW by_store;
SELECT hits('EXECUTE total');

-- Second gate: a write invalidates no plan, and the cached one drops its views.
ANALYZE by_store, by_day;
PREPARE shown AS SELECT count(*) FROM sale;
SELECT one_of('EXECUTE shown');
INSERT INTO sale VALUES (0, 0, 0, 1);
SELECT one_of('EXECUTE shown');
EXECUTE shown;
SELECT view, hits, fallbacks > 0 FROM mvrewrite.views WHERE view::text ~ '^by_' ORDER BY view::text;
REFRESH MATERIALIZED VIEW by_store;
REFRESH MATERIALIZED VIEW by_day;

-- A search that stopped at the best view is taken up again when that view drops out, and again when
-- it returns without any invalidation.
CREATE MATERIALIZED VIEW only_stores AS SELECT store, max(id) AS last FROM sale GROUP BY 1;
DROP MATERIALIZED VIEW by_store;
ANALYZE only_stores;
PREPARE stores AS SELECT store FROM sale GROUP BY 1;
SELECT hits('EXECUTE stores');
BEGIN;
UPDATE sale SET id = id + 1 WHERE id = 0;
SELECT hits('EXECUTE stores');
SELECT hits('EXECUTE stores');
ROLLBACK;
SELECT hits('EXECUTE stores');

-- So is one that was made where no view can be used.
BEGIN ISOLATION LEVEL SERIALIZABLE;
PREPARE days AS SELECT day FROM sale GROUP BY 1;
SELECT hits('EXECUTE days');
COMMIT;
SELECT hits('EXECUTE days');

-- A branch is planned again when its index goes, also in the middle of a transaction.
CREATE INDEX by_day_index ON by_day (day);
SET enable_seqscan = off;
SET enable_bitmapscan = off;
PREPARE one_day AS SELECT sum(qty) FROM sale WHERE day = 3;
BEGIN;
EXECUTE one_day;
SELECT count(*) FROM pg_locks WHERE relation IN ('by_day'::regclass, 'by_day_index'::regclass);
DROP INDEX by_day_index;
EXECUTE one_day;
SELECT hits('EXECUTE one_day');
COMMIT;
RESET enable_seqscan;
RESET enable_bitmapscan;

-- A generic plan checks its guards at each start, and goes on to the next view.
CREATE MATERIALIZED VIEW first_days AS SELECT day, sum(qty) AS qty FROM sale WHERE day < 10 GROUP BY 1;
ANALYZE first_days;
SET plan_cache_mode = force_generic_plan;
PREPARE on_day(int) AS SELECT sum(qty) FROM sale WHERE day = $1;
SELECT day, hits(format('EXECUTE on_day(%s)', day)) FROM unnest('{3, 30, 4, 40}'::int[]) day;
RESET plan_cache_mode;

-- The plan cache went generic by the view's cost. The base is still planned for each value where
-- that pays.
CREATE TABLE job (state int NOT NULL, size int NOT NULL);
INSERT INTO job SELECT CASE WHEN i > 10 THEN 0 ELSE 1 END, i FROM generate_series(1, 5000) i;
CREATE INDEX ON job (state);
CREATE MATERIALIZED VIEW job_sizes AS SELECT state, sum(size) FROM job GROUP BY 1;
ANALYZE job, job_sizes;
PREPARE size_of(int) AS SELECT sum(size) FROM job WHERE state = $1;
SELECT DISTINCT hits('EXECUTE size_of(1)') FROM generate_series(1, 8);
SELECT generic_plans > 0 FROM pg_prepared_statements WHERE name = 'size_of';
DELETE FROM job WHERE size = 1;
SELECT DISTINCT hits('EXECUTE size_of(1)') FROM generate_series(1, 8);
SELECT line FROM one_of('EXECUTE size_of(1)') line WHERE line ~ ' job$';

SET client_min_messages = warning;
DROP SCHEMA gates CASCADE;
