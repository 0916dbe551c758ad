-- Which writes make a view stale, and which do not.
CREATE SCHEMA writes;
SET search_path = writes;
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (id int PRIMARY KEY, k int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE,
                a int, b int, memo text, twice int GENERATED ALWAYS AS (b * 2) STORED);
INSERT INTO parent SELECT generate_series(0, 9);
INSERT INTO t SELECT i, i % 10, i, i FROM generate_series(1, 100) i;
CREATE MATERIALIZED VIEW of_a AS SELECT k, sum(a) AS a FROM t GROUP BY k;
CREATE MATERIALIZED VIEW of_twice AS SELECT sum(twice) AS twice FROM t;

-- The views that are Ready. Then all are refreshed for the next step.
CREATE FUNCTION ready() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    names text := (SELECT coalesce(string_agg(view::text, ', ' ORDER BY view::text), 'none')
                   FROM mvrewrite.views WHERE readiness = 'Ready' AND view::text NOT LIKE '%.%');
BEGIN
    PERFORM mvrewrite.refresh(oid) FROM pg_class
    WHERE relkind = 'm' AND relnamespace = 'writes'::regnamespace ORDER BY oid;
    RETURN names;
END $$;
\pset format unaligned
\pset tuples_only on

-- An UPDATE concerns only the views that read its columns, also through a generated one.
UPDATE t SET memo = 'x';
SELECT ready();
UPDATE t SET a = a + 1 WHERE id = 1;
SELECT ready();
UPDATE t SET b = b + 1 WHERE id = 1;
SELECT ready();
UPDATE parent SET id = 10 WHERE id = 9;
SELECT ready();

-- Statements that write no row, and writes that are undone.
UPDATE t SET a = 0 WHERE id < 0;
INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING;
BEGIN;
INSERT INTO parent VALUES (11);
DELETE FROM parent WHERE id = 11;
SAVEPOINT s;
DELETE FROM t;
ROLLBACK TO s;
COMMIT;
SELECT ready();

-- The statistics system starts counting only after the row is written.
CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql SET track_counts = on AS 'BEGIN PERFORM FROM t; RETURN NULL; END';
CREATE TRIGGER look AFTER UPDATE ON t EXECUTE FUNCTION look();
SET track_counts = off;
UPDATE t SET a = a + 1 WHERE id = 1;
RESET track_counts;
DROP FUNCTION look CASCADE;
SELECT ready();

-- A write that a subtransaction hands on.
DO $$
BEGIN
    FOR i IN 1..3 LOOP
        BEGIN
            UPDATE t SET a = 1 / (i - 2) WHERE id = i;
        EXCEPTION WHEN division_by_zero THEN
        END;
    END LOOP;
END $$;
SELECT ready();

-- The statement trigger fires once for these two.
WITH first AS (UPDATE t SET memo = 'y' WHERE id = 1), second AS (UPDATE t SET a = 0, b = 0 WHERE id = 2)
SELECT 'done';
SELECT ready();

COPY t (id, k, a, b) FROM stdin;
200	1	1	1
\.
SELECT ready();

-- A load and its refresh in one transaction.
BEGIN;
COPY t (id, k, a, b) FROM stdin;
201	1	1	1
\.
REFRESH MATERIALIZED VIEW of_a;
COMMIT;
SELECT ready();

-- A refresh in the middle of the statement does not cover the rest of it.
CREATE FUNCTION refresh_a() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN REFRESH MATERIALIZED VIEW of_a; RETURN NEW; END $$;
CREATE TRIGGER refresh_a BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION refresh_a();
INSERT INTO t VALUES (202, 1, 1, 1), (203, 1, 1, 1);
SELECT test.check('SELECT sum(a) FROM t');
DROP TRIGGER refresh_a ON t;
SELECT ready();

-- A refresh after it does.
CREATE TRIGGER refresh_a AFTER INSERT ON parent EXECUTE FUNCTION refresh_a();
BEGIN;
DELETE FROM t WHERE id = 202;
INSERT INTO parent VALUES (12);
COMMIT;
SELECT test.check('SELECT sum(a) FROM t');
DROP MATERIALIZED VIEW of_a, of_twice;

-- Each partition is tracked by itself, whichever relation the statement names.
CREATE TABLE p (id int, k int, a int) PARTITION BY RANGE (id);
CREATE TABLE p1 (a int, k int, id int);
ALTER TABLE p ATTACH PARTITION p1 FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
INSERT INTO p SELECT i, i, i FROM generate_series(0, 19) i;
CREATE MATERIALIZED VIEW of_p1 AS SELECT sum(a) AS a FROM p1;
CREATE MATERIALIZED VIEW of_p2 AS SELECT sum(a) AS a FROM p2;
INSERT INTO p VALUES (1, 1, 1);
SELECT ready();
COPY p FROM stdin;
11	1	1
\.
SELECT ready();
UPDATE p SET k = 0;
SELECT ready();
UPDATE p SET a = 0 WHERE id = 2;
SELECT ready();
UPDATE p SET id = id + 10 WHERE a = 3;
SELECT ready();
TRUNCATE p2;
SELECT ready();

-- Only the partitions that had rows to change count, even where none is pruned.
INSERT INTO p VALUES (12, 12, 12);
SELECT ready();
DELETE FROM p WHERE k = 12;
SELECT ready();

-- A row that moves changes both partitions, whichever columns their views read.
CREATE TABLE q (id int, a int) PARTITION BY LIST (id);
CREATE TABLE q_rest PARTITION OF q DEFAULT;
INSERT INTO q VALUES (1, 1), (2, 2);
CREATE MATERIALIZED VIEW of_rest AS SELECT sum(a) AS a FROM q_rest;
CREATE TABLE q3 PARTITION OF q FOR VALUES IN (3);
UPDATE q SET id = 3 WHERE a = 1;
SELECT test.check('SELECT sum(a) FROM q_rest');
DROP MATERIALIZED VIEW of_rest;

-- A view on a view is stale once the inner one is refreshed, in any way.
CREATE UNIQUE INDEX ON of_p1 (a);
CREATE MATERIALIZED VIEW outer_view AS SELECT a + 1 AS a FROM of_p1;
SELECT ready();
REFRESH MATERIALIZED VIEW CONCURRENTLY of_p1;
SELECT ready();
REFRESH MATERIALIZED VIEW of_p1;
SELECT ready();

-- The log stays short while a view is never refreshed and another is all the time.
CREATE PROCEDURE churn() LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..60 LOOP
        INSERT INTO p VALUES (1, 1, 1);
        COMMIT;
        IF i % 3 = 0 THEN
            REFRESH MATERIALIZED VIEW of_p1;
            COMMIT;
        END IF;
    END LOOP;
END $$;
DROP MATERIALIZED VIEW outer_view;
CREATE MATERIALIZED VIEW neglected AS SELECT count(*) FROM p;
ANALYZE mvrewrite.changes;
SELECT reltuples AS before FROM pg_class WHERE oid = 'mvrewrite.changes'::regclass \gset
CALL churn();
ANALYZE mvrewrite.changes;
SELECT reltuples - :before AS entries FROM pg_class WHERE oid = 'mvrewrite.changes'::regclass;
SELECT ready();

SET client_min_messages = warning;
DROP SCHEMA writes CASCADE;
