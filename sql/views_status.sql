-- mvrewrite.views and its counters.
CREATE TABLE readings (sensor int NOT NULL, value int);
INSERT INTO readings SELECT i % 4, i FROM generate_series(1, 200) i;
CREATE MATERIALIZED VIEW status_sums AS SELECT sensor, sum(value) FROM readings GROUP BY sensor;
CREATE MATERIALIZED VIEW status_counts AS SELECT count(*) FROM readings;
CREATE MATERIALIZED VIEW status_empty AS SELECT max(value) FROM readings WITH NO DATA;
CREATE MATERIALIZED VIEW status_random AS SELECT random() FROM readings;
\pset format unaligned
PREPARE status AS
SELECT view, enrolled, readiness, code, stale_since <= now() AS stale, last_refresh <= now() AS refreshed,
       hits, fallbacks
FROM mvrewrite.views WHERE view::text LIKE 'status%' OR view::text LIKE 'mvrewrite.%' ORDER BY view::text;
EXECUTE status;

-- Plain EXPLAIN is no hit. A cached plan whose view has gone stale falls back.
PREPARE total AS SELECT sum(value) FROM readings;
EXECUTE total;
EXECUTE total;
SELECT count(*) FROM readings;
DO $$ BEGIN EXECUTE 'EXPLAIN EXECUTE total'; END $$;
INSERT INTO readings VALUES (1, 1);
EXECUTE total;
EXECUTE status;

REFRESH MATERIALIZED VIEW status_sums;
SELECT mvrewrite.reset_counters('status_sums');
EXECUTE status;
SELECT mvrewrite.reset_counters();
SELECT sum(hits + fallbacks) FROM mvrewrite.views;

-- Anyone may look, but not reset.
CREATE ROLE regress_viewer;
SET ROLE regress_viewer;
SELECT readiness FROM mvrewrite.views WHERE view = 'status_sums'::regclass;
SELECT count(*) FROM mvrewrite.view_state('readings');
SELECT mvrewrite.reset_counters();
RESET ROLE;

SET client_min_messages = warning;
DROP TABLE readings CASCADE;
DROP ROLE regress_viewer;
