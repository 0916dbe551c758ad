-- enable(), disable() and refresh(), and who may do what.
CREATE ROLE regress_keeper;
CREATE ROLE regress_guest IN ROLE pg_read_all_data;
CREATE SCHEMA enrol AUTHORIZATION regress_keeper;
GRANT ALL ON SCHEMA enrol TO regress_guest;
SET search_path = enrol;
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION status(v regclass) RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(': ', readiness, reason, fix) FROM mvrewrite.views WHERE view = v);

SET ROLE regress_keeper;
CREATE TABLE t (a int, at timestamptz);
INSERT INTO t VALUES (1, '2024-01-01 20:00+00');
SET mvrewrite.auto_enable = off;
CREATE MATERIALIZED VIEW v AS SELECT at::date AS day, sum(a) AS a FROM t GROUP BY 1;
RESET mvrewrite.auto_enable;
SELECT status('v');

-- Its rows are of unknown age, so enabling refreshes it.
INSERT INTO t VALUES (2, '2024-01-01 20:00+00');
SET TimeZone = 'Asia/Tokyo';
SELECT mvrewrite.enable('v');
SELECT status('v'), test.check('SELECT sum(a) FROM t');

-- refresh() keeps the settings of the last refresh.
SET TimeZone = 'UTC';
SELECT mvrewrite.refresh('v');
DELETE FROM t WHERE a = 1;
SELECT status('v');
SELECT mvrewrite.refresh('v');
SELECT to_char(day, 'YYYY-MM-DD'), a, current_setting('TimeZone') FROM v;

SELECT mvrewrite.disable('v');
REFRESH MATERIALIZED VIEW v;
SELECT status('v'), (SELECT count(*) FROM pg_trigger WHERE tgrelid = 't'::regclass);
REFRESH MATERIALIZED VIEW v WITH NO DATA;
SELECT mvrewrite.enable('v', refresh_every => '1 day 2.5 seconds');
SELECT status('v'), label FROM pg_seclabel WHERE objoid = 'v'::regclass;
SELECT mvrewrite.enable('v');

-- An owner who is no superuser can still switch all triggers, and tracking goes on.
ALTER TABLE t DISABLE TRIGGER ALL;
SELECT status('v');
INSERT INTO t VALUES (3, NULL);
ALTER TABLE t ENABLE TRIGGER ALL;
SELECT status('v');

-- Bad arguments.
CREATE VIEW plain AS SELECT a FROM t;
CREATE MATERIALIZED VIEW of_catalog AS SELECT count(*) FROM pg_class;
CREATE MATERIALIZED VIEW of_clock AS SELECT a FROM t WHERE at < now();
SELECT mvrewrite.enable('t');
SELECT mvrewrite.disable('plain');
SELECT mvrewrite.refresh('mvrewrite.states');
SELECT mvrewrite.refresh(0);
SELECT mvrewrite.enable(NULL);
SELECT mvrewrite.enable('v', refresh_every => '0');
SELECT mvrewrite.enable('of_catalog');
SELECT mvrewrite.enable('of_clock');
SELECT status('of_clock'), mvrewrite.refresh('of_clock');
SECURITY LABEL FOR mvrewrite ON MATERIALIZED VIEW v IS 'enabled, dead';
SECURITY LABEL FOR mvrewrite ON TABLE t IS 'enabled';
BEGIN READ ONLY;
SELECT mvrewrite.refresh('v');
ROLLBACK;

-- Another role, although it may read every table.
SET ROLE regress_guest;
SELECT mvrewrite.enable('v');
SELECT mvrewrite.disable('v');
SELECT mvrewrite.refresh('v');
SECURITY LABEL FOR mvrewrite ON MATERIALIZED VIEW v IS 'disabled';
\set VERBOSITY terse
SELECT * FROM mvrewrite.changes;
DELETE FROM mvrewrite.changes;
CREATE TABLE own (a int);
CREATE TRIGGER forged BEFORE INSERT ON own EXECUTE FUNCTION mvrewrite.track_write('1');
\set VERBOSITY default
CREATE MATERIALIZED VIEW theirs AS SELECT count(*) FROM t;
SELECT status('theirs');
SELECT mvrewrite.enable('theirs');

-- A new owner needs the privilege too.
RESET ROLE;
REFRESH MATERIALIZED VIEW v;
ALTER MATERIALIZED VIEW v OWNER TO regress_guest;
SELECT status('v');
GRANT regress_keeper TO regress_guest;
SELECT status('v');

-- max_staleness counts from the first write that the view lacks, not from its refresh.
SELECT pg_sleep(0.3);
INSERT INTO t VALUES (4, NULL);
SELECT stale_since > last_refresh + '0.25 s' FROM mvrewrite.views WHERE view = 'v'::regclass;
SET mvrewrite.max_staleness = '1h';
SELECT test.views('SELECT sum(a) FROM t');
SET mvrewrite.max_staleness = '10ms';
SELECT pg_sleep(0.02);
INSERT INTO t VALUES (5, NULL);
SELECT test.views('SELECT sum(a) FROM t');

SET client_min_messages = warning;
DROP SCHEMA enrol CASCADE;
DROP ROLE regress_keeper, regress_guest;
