-- mvrewrite.misses and mvrewrite.on_miss.
CREATE TABLE visits (site int NOT NULL, seconds int);
INSERT INTO visits SELECT i % 4, i FROM generate_series(1, 200) i;
CREATE TABLE unviewed AS TABLE visits;
CREATE MATERIALIZED VIEW by_site AS SELECT site, count(*) FROM visits GROUP BY site;
SELECT mvrewrite.reset_misses();
\pset format unaligned
PREPARE log AS SELECT query, view, reason, fix, calls, total_ms > 0 AS timed FROM mvrewrite.misses ORDER BY query;

-- Not misses: a hit, no aggregate, no view, and a plain EXPLAIN.
SELECT count(*) FROM visits;
SELECT seconds FROM visits WHERE seconds = 1;
SELECT sum(seconds) FROM unviewed;
DO $$ BEGIN EXECUTE 'EXPLAIN SELECT sum(seconds) FROM visits'; END $$;
EXECUTE log;

-- One entry whatever the constants; cached plans, functions and cursors count.
SELECT sum(seconds) FROM visits WHERE site = 1;
SELECT sum(seconds) FROM visits WHERE site = 2;
DO $$ BEGIN FOR i IN 1..9 LOOP PERFORM max(seconds) FROM visits; END LOOP; END $$;
BEGIN;
DECLARE c CURSOR FOR SELECT min(seconds) FROM visits;
FETCH c;
COMMIT;
SELECT substring(query FROM '\w+\(seconds\)') AS aggregate, view, reason, fix, calls, total_ms > 0 AS timed
FROM mvrewrite.misses ORDER BY 1;

-- A new view renews the reason.
SELECT mvrewrite.reset_misses();
SELECT sum(seconds) FROM visits;
CREATE MATERIALIZED VIEW total AS SELECT sum(seconds) FROM visits WITH NO DATA;
SELECT sum(seconds) FROM visits;
EXECUTE log;
DROP MATERIALIZED VIEW total;

-- on_miss, which reaches a cached plan.
PREPARE longest AS SELECT max(seconds) FROM visits;
EXECUTE longest;
SET mvrewrite.on_miss = notice;
EXECUTE longest;
SET mvrewrite.on_miss = error;
EXECUTE longest;
SELECT count(*) FROM visits;
INSERT INTO visits VALUES (1, 1);
SELECT count(*) FROM visits;
REFRESH MATERIALIZED VIEW by_site;
CREATE MATERIALIZED VIEW shortest AS SELECT min(seconds) FROM visits;
DROP MATERIALIZED VIEW shortest;
RESET mvrewrite.on_miss;

-- Texts are for their own user and for pg_read_all_stats.
SELECT mvrewrite.reset_misses();
SELECT sum(seconds) FROM visits;
CREATE ROLE regress_misser;
SET ROLE regress_misser;
SELECT max(seconds) FROM visits;
RESET ROLE;
GRANT SELECT ON visits TO regress_misser;
SET ROLE regress_misser;
SELECT min(seconds) FROM visits;
SELECT role = current_user::regrole AS own, query_id IS NOT NULL AS has_id, query, view, reason, calls
FROM mvrewrite.misses ORDER BY 1;
SELECT mvrewrite.reset_misses();
RESET ROLE;
GRANT pg_read_all_stats TO regress_misser;
SET ROLE regress_misser;
SELECT query FROM mvrewrite.misses ORDER BY 1;
RESET ROLE;

-- The log is bounded and keeps the latest. The types of the constants tell these statements apart.
\set ECHO none
\o /dev/null
SELECT format('SELECT %s sum(seconds) AS s%s FROM visits', replace(replace(i::bit(11)::text, '0', 'true,'), '1', '2,'), i)
FROM generate_series(1, 1200) i \gexec
SELECT format('SELECT /* %s */ max(seconds) FROM visits', repeat('x', 3000)) \gexec
\o
\set ECHO all
SELECT count(*) BETWEEN 900 AND 1000 AS bounded, max(length(query)) AS longest,
       bool_or(query LIKE '% s1 %') AS has_first, bool_or(query LIKE '% s1200 %') AS has_last
FROM mvrewrite.misses;

SELECT mvrewrite.reset_misses();
DROP TABLE visits, unviewed CASCADE;
DROP ROLE regress_misser;
