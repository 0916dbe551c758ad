-- What DDL does to a view's readiness.
CREATE SCHEMA ddl;
SET search_path = ddl;
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION status(v regclass) RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(': ', readiness, reason) FROM mvrewrite.views WHERE view = v);
CREATE FUNCTION triggers_on(t regclass) RETURNS bigint LANGUAGE sql
RETURN (SELECT count(*) FROM pg_trigger WHERE tgrelid = t);

CREATE TABLE t (id int PRIMARY KEY, a int, unread text);
INSERT INTO t SELECT i, i FROM generate_series(1, 20) i;
CREATE MATERIALIZED VIEW v AS SELECT id % 2 AS k, sum(a) AS a FROM t GROUP BY 1;
CREATE INDEX v_k ON v (k);

-- Upkeep that keeps the rows keeps the view.
VACUUM FULL t, v, mvrewrite.states, mvrewrite.changes;
CLUSTER v USING v_k;
CLUSTER t USING t_pkey;
ALTER TABLE t ADD noise float8 DEFAULT random(), DROP unread, ALTER a SET DEFAULT 0;
REINDEX TABLE t;
REINDEX TABLE CONCURRENTLY mvrewrite.states;
REFRESH MATERIALIZED VIEW mvrewrite.states;
SELECT status('v'), test.check('SELECT sum(a) FROM t');

-- It does not revive a stale one.
DELETE FROM t WHERE id = 1;
VACUUM FULL t;
SELECT status('v');
REFRESH MATERIALIZED VIEW v;

ALTER TABLE t DISABLE TRIGGER ALL;
SELECT status('v');
ALTER TABLE t ENABLE TRIGGER ALL;
SELECT status('v');
REFRESH MATERIALIZED VIEW v;
SELECT status('v');

-- An owner can rename even an internal trigger.
DO $$
DECLARE
    one name;
BEGIN
    FOR one IN SELECT tgname FROM pg_trigger WHERE tgrelid = 't'::regclass LOOP
        EXECUTE format('ALTER TRIGGER %I ON t RENAME TO %I', one, md5(one));
    END LOOP;
END $$;
REFRESH MATERIALIZED VIEW v;
DELETE FROM t WHERE id = 3;
SELECT status('v');

ALTER TABLE t SET UNLOGGED;
REFRESH MATERIALIZED VIEW v;
SELECT status('v');
DELETE FROM t WHERE id = 2;
SELECT status('v');
ALTER TABLE t SET LOGGED;
REFRESH MATERIALIZED VIEW v;
SELECT status('v');

-- The triggers go with the last view.
CREATE MATERIALIZED VIEW w AS SELECT t AS whole FROM t;
DROP MATERIALIZED VIEW v;
SELECT triggers_on('t'), status('w');
ALTER TABLE t RENAME a TO b;
SELECT status('w');
DROP MATERIALIZED VIEW w;
SELECT triggers_on('t');

-- They follow partitions as they come and go.
CREATE TABLE p (id int) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE MATERIALIZED VIEW of_p AS SELECT count(*) FROM p;
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
SELECT triggers_on('p'), triggers_on('p2'), status('of_p');
REFRESH MATERIALIZED VIEW of_p;
ALTER TABLE p DETACH PARTITION p2;
SELECT triggers_on('p2'), status('of_p');
CREATE MATERIALIZED VIEW of_p1 AS SELECT count(*) FROM p1;
DROP MATERIALIZED VIEW of_p;
SELECT triggers_on('p'), status('of_p1');
DROP TABLE p1 CASCADE;
SELECT triggers_on('p');

-- A child of two parents is written through either.
CREATE TABLE mother (id int);
CREATE TABLE father (id int);
CREATE TABLE child () INHERITS (mother, father);
INSERT INTO child VALUES (1), (2);
CREATE MATERIALIZED VIEW of_father AS SELECT count(*) FROM father;
CREATE MATERIALIZED VIEW only_father AS SELECT count(*) FROM ONLY father;
DELETE FROM mother WHERE id = 1;
SELECT status('of_father'), status('only_father');

-- Functions count by their content, and so do those that they call.
CREATE FUNCTION rate() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2';
CREATE FUNCTION fee(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 * ddl.Rate (); END';
CREATE MATERIALIZED VIEW fees AS SELECT sum(fee(b)) FROM t;
GRANT EXECUTE ON FUNCTION fee TO PUBLIC;
ALTER FUNCTION fee RENAME TO levy;
SELECT status('fees');
CREATE OR REPLACE FUNCTION rate() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 3';
SELECT status('fees');
REFRESH MATERIALIZED VIEW fees;
SELECT status('fees');
ALTER FUNCTION levy VOLATILE;
SELECT status('fees');

-- Labels matter only where they are printed.
CREATE TYPE heat AS ENUM ('cold', 'hot');
CREATE TABLE room (h heat);
CREATE MATERIALIZED VIEW stored AS SELECT h FROM room;
CREATE MATERIALIZED VIEW printed AS SELECT to_jsonb(r) FROM (SELECT ARRAY[h] FROM room) r;
ALTER TYPE heat RENAME VALUE 'cold' TO 'cool';
SELECT status('stored'), status('printed');

CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
CREATE MATERIALIZED VIEW vectors AS SELECT to_tsvector('words', id::text) FROM t;
ALTER TEXT SEARCH CONFIGURATION words DROP MAPPING FOR uint;
SELECT status('vectors');

-- Where no constant names the configuration, any of them counts.
CREATE TABLE doc (body text, language regconfig);
CREATE TEXT SEARCH DICTIONARY lexicon (TEMPLATE = simple);
CREATE FUNCTION vector_of(text) RETURNS tsvector IMMUTABLE LANGUAGE plpgsql
AS $$BEGIN RETURN to_tsvector('ddl.words', $1); END$$;
CREATE MATERIALIZED VIEW by_body AS SELECT vector_of(body) FROM doc;
CREATE MATERIALIZED VIEW by_column AS SELECT to_tsvector(language, body) FROM doc;
CREATE MATERIALIZED VIEW by_default AS SELECT body @@ 'cat'::tsquery FROM doc;
CREATE MATERIALIZED VIEW by_constant AS SELECT to_tsvector('english', body) FROM doc;
CREATE MATERIALIZED VIEW by_dictionary AS SELECT ts_lexize('lexicon', body) FROM doc;
CREATE VIEW searches AS SELECT view, readiness FROM mvrewrite.views WHERE view::text LIKE 'by\_%' ORDER BY view::text;
TABLE searches;
BEGIN;
ALTER TEXT SEARCH CONFIGURATION words DROP MAPPING FOR asciiword;
TABLE searches;
ROLLBACK;
ALTER TEXT SEARCH DICTIONARY lexicon (STOPWORDS = english);
SELECT status('by_dictionary');

-- Without the event triggers, a table can be a partition for a while and show no trace of it.
CREATE TABLE host (id int) PARTITION BY RANGE (id);
CREATE TABLE guest (id int);
CREATE MATERIALIZED VIEW guests AS SELECT count(*) FROM guest;
ALTER EVENT TRIGGER mvrewrite_after_ddl DISABLE;
ALTER TABLE host ATTACH PARTITION guest DEFAULT;
COPY host FROM stdin;
1
\.
ALTER TABLE host DETACH PARTITION guest;
SELECT status('guests'), test.check('SELECT count(*) FROM guest');
ALTER EVENT TRIGGER mvrewrite_after_ddl ENABLE ALWAYS;
SELECT test.check('SELECT count(*) FROM guest');
REFRESH MATERIALIZED VIEW guests;
SELECT test.check('SELECT count(*) FROM guest');

-- The extension's own objects stay where the library looks for them.
\set VERBOSITY terse
ALTER SCHEMA mvrewrite RENAME TO elsewhere;
ALTER MATERIALIZED VIEW mvrewrite.changes RENAME TO gone;
ALTER TABLE mvrewrite.states SET SCHEMA public;
ALTER INDEX mvrewrite.changes_by_tree RENAME TO gone;
ALTER FUNCTION mvrewrite.track_write RENAME TO gone;
ALTER EXTENSION mvrewrite DROP MATERIALIZED VIEW mvrewrite.sources;
DROP INDEX CONCURRENTLY mvrewrite.changes_by_tree;
\set VERBOSITY default
SELECT test.check('SELECT count(*) FROM guest');

-- A replaced plain view can bring other tables.
CREATE VIEW plain AS SELECT id FROM p;
CREATE MATERIALIZED VIEW of_plain AS SELECT count(*) FROM plain;
CREATE TABLE other (id int);
CREATE OR REPLACE VIEW plain AS SELECT id FROM other;
SELECT status('of_plain');
REFRESH MATERIALIZED VIEW of_plain;
SELECT status('of_plain'), triggers_on('p'), triggers_on('other');
INSERT INTO other VALUES (1);
SELECT status('of_plain');

CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE p_far PARTITION OF p FOR VALUES FROM (90) TO (100) SERVER far;
CREATE MATERIALIZED VIEW near AS SELECT count(*) FROM p WHERE id < 5;
SELECT status('near');

-- A connection forgets the tables that are gone.
DO $$
BEGIN
    FOR i IN 1..2500 LOOP
        CREATE TEMPORARY TABLE passing () ON COMMIT DROP;
        PERFORM FROM passing;
        COMMIT;
    END LOOP;
END $$;
SELECT count(*) < 1500 FROM pg_backend_memory_contexts WHERE name = 'mvrewrite cache entry';

-- A new check on a domain that the view casts to.
CREATE DOMAIN small AS int;
CREATE MATERIALIZED VIEW narrowed AS SELECT sum(n::small) FROM (SELECT id AS n FROM t) s;
ALTER DOMAIN small ADD CHECK (VALUE < 3);
SELECT status('narrowed');

-- A partition comes back with other bounds, in the transaction that first attached it.
BEGIN;
CREATE TABLE moving (day int) PARTITION BY RANGE (day);
CREATE TABLE moving_1 PARTITION OF moving FOR VALUES FROM (0) TO (10);
CREATE TABLE moving_2 PARTITION OF moving FOR VALUES FROM (10) TO (20);
INSERT INTO moving VALUES (1), (11);
CREATE MATERIALIZED VIEW by_day AS SELECT day, count(*) FROM moving GROUP BY 1;
ALTER TABLE moving DETACH PARTITION moving_1;
UPDATE moving_1 SET day = 21;
ALTER TABLE moving ATTACH PARTITION moving_1 FOR VALUES FROM (20) TO (30);
COMMIT;
SELECT test.check('SELECT day, count(*) FROM moving GROUP BY 1');

SET client_min_messages = warning;
DROP SCHEMA ddl CASCADE;
DROP FOREIGN DATA WRAPPER nowhere CASCADE;
