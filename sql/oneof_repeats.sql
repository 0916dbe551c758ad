-- A statement that is sent again and again is spared the search, and still follows every change.
CREATE SCHEMA repeats;
SET search_path = repeats;
CREATE TABLE sale (shop int NOT NULL, kind int NOT NULL, at timestamptz NOT NULL, qty int NOT NULL);
INSERT INTO sale SELECT i % 3, i % 4, timestamptz '2024-01-01 00:00Z' + i * interval '1 min', i
FROM generate_series(1, 6000) i;
CREATE MATERIALIZED VIEW wide AS SELECT shop, kind, qty % 500 AS rest, sum(qty) FROM sale GROUP BY 1, 2, 3;
ANALYZE sale, wide;
\pset format unaligned
\pset tuples_only on

-- Only a search says how a view matches. EXPLAIN always searches, so the counters tell what ran.
CREATE FUNCTION hits() RETURNS text LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    used text := (SELECT string_agg(view || ': ' || hits, ', ' ORDER BY view::text) FROM mvrewrite.views
                  WHERE hits > 0 AND view::text !~ '\.');
BEGIN
    PERFORM mvrewrite.reset_counters();
    RETURN coalesce(used, 'no view');
END $$;
\set total 'SELECT sum(qty) FROM sale WHERE shop = 1'
\set thrice ':total; :total; :total'

SET client_min_messages = debug1;
:total;
:total;
:total /* with a comment */;
SELECT sum(qty) FROM sale WHERE shop = 2;
RESET client_min_messages;
SELECT hits();

-- Rows change.
INSERT INTO sale VALUES (1, 1, '2024-01-01 00:00Z', 1000000);
:total;
SELECT hits();
REFRESH MATERIALIZED VIEW wide;
:thrice;
SELECT hits();
BEGIN;
DELETE FROM sale WHERE qty = 1000000;
:total;
ROLLBACK;
:thrice;
SELECT hits();

-- A better view comes and goes.
CREATE MATERIALIZED VIEW narrow AS SELECT shop, sum(qty) FROM sale GROUP BY 1;
ANALYZE narrow;
:thrice;
SELECT hits();
DROP MATERIALIZED VIEW narrow;
:thrice;
SELECT hits();

-- Our settings, privileges and row security.
SET mvrewrite.disabled_rules = match_views;
:total;
SELECT hits();
RESET mvrewrite.disabled_rules;
CREATE ROLE regress_repeater;
GRANT USAGE ON SCHEMA repeats TO regress_repeater;
:thrice;
SET ROLE regress_repeater;
:total;
RESET ROLE;
GRANT SELECT ON sale TO regress_repeater;
ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON sale USING (qty < 10);
:thrice;
SET ROLE regress_repeater;
:total;
RESET ROLE;
SELECT hits();

-- The same text may mean another table.
CREATE TEMP TABLE sale AS SELECT 1 AS shop, 5 AS qty;
:total;
DROP TABLE pg_temp.sale;

-- A constraint that the search relied on goes.
SELECT sum(qty) FROM sale WHERE at IS NOT NULL \; SELECT sum(qty) FROM sale WHERE at IS NOT NULL \;
SELECT sum(qty) FROM sale WHERE at IS NOT NULL;
SELECT hits();
ALTER TABLE sale ALTER at DROP NOT NULL;
SELECT sum(qty) FROM sale WHERE at IS NOT NULL;
SELECT hits();

-- The values of parameters are part of the statement.
CREATE MATERIALIZED VIEW first_kind AS SELECT sum(qty) FROM sale WHERE kind = 1;
ANALYZE first_kind;
SET plan_cache_mode = force_custom_plan;
PREPARE of_kind (int) AS SELECT sum(qty) FROM sale WHERE kind = $1;
EXECUTE of_kind(1); EXECUTE of_kind(1); EXECUTE of_kind(1); EXECUTE of_kind(2);
SELECT hits();
RESET plan_cache_mode;

-- So is the time zone.
SET TimeZone = 'UTC';
CREATE MATERIALIZED VIEW daily AS SELECT date_trunc('day', at), count(*) FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW minutely AS SELECT date_trunc('minute', at), count(*) FROM sale GROUP BY 1;
ANALYZE daily, minutely;
\set total 'SELECT count(*) FROM sale GROUP BY at::date ORDER BY at::date LIMIT 1'
SET TimeZone = 'Asia/Tokyo';
:thrice;
SELECT hits();
SET TimeZone = 'UTC';
:thrice;
SELECT hits();

-- The search computes immutable calls on constants, some of which read settings or catalogs.
\set total 'SELECT sum(qty), pi()::text, bytea ''a''::text FROM sale'
:thrice;
SET extra_float_digits = -10;
:thrice;
SET bytea_output = escape;
:total;
\set total 'SELECT sum(qty), timestamp ''2024-01-01'' AT TIME ZONE ''IST'' FROM sale'
:thrice;
SET timezone_abbreviations = 'India';
:total;
CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
\set total 'SELECT sum(qty), to_tsquery(''words'', ''cats'') FROM sale'
:thrice;
ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword WITH simple;
:total;
SELECT hits();

-- Nothing tells of a change in the planner's settings, so an offer is not kept for ever.
SET mvrewrite.cost_function = planner;
CREATE INDEX ON sale (qty);
CREATE MATERIALIZED VIEW by_qty AS SELECT qty, count(*) FROM sale WHERE qty < 4000 GROUP BY 1;
CREATE TABLE other AS SELECT generate_series(1, 2000) AS n;
ANALYZE sale, by_qty, other;
CREATE PROCEDURE ask(times int) LANGUAGE plpgsql AS $$ BEGIN
    FOR i IN 1..times LOOP EXECUTE 'SELECT count(*), (SELECT max(n) FROM other) FROM sale WHERE qty < 600'; END LOOP;
END $$;
SET enable_indexscan = off;
SET enable_bitmapscan = off;
CALL ask(3);
SELECT hits();
RESET enable_indexscan;
CALL ask(1000);
SELECT hits BETWEEN 1 AND 500 FROM mvrewrite.views WHERE view = 'by_qty'::regclass;

SET client_min_messages = warning;
DROP SCHEMA repeats CASCADE;
DROP ROLE regress_repeater;
