-- Which rows of a view stem from changed partitions, where bounds and keys are unusual.

-- case: a dropped partition comes back partitioned, with gaps
CREATE TABLE p (d int, x int) PARTITION BY RANGE (d);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
INSERT INTO p SELECT i % 20, i FROM generate_series(1, 200) i;
CREATE MATERIALIZED VIEW v AS SELECT d, count(*) FROM p GROUP BY 1;
DROP TABLE p1;
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (d);
-- expect: view without p2
SELECT d, count(*) FROM p GROUP BY 1;
CREATE TABLE p1a PARTITION OF p1 FOR VALUES FROM (0) TO (5) PARTITION BY LIST (d);
CREATE TABLE p1a1 PARTITION OF p1a FOR VALUES IN (1);
INSERT INTO p VALUES (1, 1);
-- expect: view without p2
SELECT d, count(*) FROM p GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view without p
SELECT d, count(*) FROM p GROUP BY 1;

-- case: a partitioned partition without leaves takes values from the default
CREATE TABLE t (g int, x int) PARTITION BY LIST (g);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE td PARTITION OF t DEFAULT;
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
CREATE MATERIALIZED VIEW v AS SELECT g, count(*) FROM t GROUP BY 1;
DELETE FROM t WHERE g = 2;
CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2) PARTITION BY RANGE (x);
-- expect: view without t1
SELECT g, count(*) FROM t GROUP BY 1;

-- case: the same from a truncated leaf under the default
CREATE TABLE t (g int, x int) PARTITION BY LIST (g);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE td PARTITION OF t DEFAULT PARTITION BY LIST (x);
CREATE TABLE td2 PARTITION OF td FOR VALUES IN (2);
CREATE TABLE td3 PARTITION OF td FOR VALUES IN (3);
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
CREATE MATERIALIZED VIEW v AS SELECT g, x, count(*) FROM t GROUP BY 1, 2;
TRUNCATE td2;
CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2) PARTITION BY RANGE (x);
-- expect: view without t1
SELECT g, count(*) FROM t GROUP BY 1;

-- case: partitions that are written and then dropped or detached
CREATE TABLE t (g int, x int) PARTITION BY LIST (g);
CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2);
INSERT INTO t SELECT i % 3, i FROM generate_series(1, 30) i;
CREATE MATERIALIZED VIEW v AS SELECT g, count(*) FROM t GROUP BY 1;
INSERT INTO t VALUES (0, 1), (2, 1);
DROP TABLE t0;
-- expect: view without t1
SELECT g, count(*) FROM t GROUP BY 1;
ALTER TABLE t DETACH PARTITION t2;
INSERT INTO t2 VALUES (2, 1);
-- expect: view without t
SELECT g, count(*) FROM t GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view without t
SELECT g, count(*) FROM t GROUP BY 1;

-- case: a key that fails on the rows of another partition
CREATE TABLE e (kind text, code text) PARTITION BY LIST (kind);
CREATE TABLE e1 PARTITION OF e FOR VALUES IN ('num') PARTITION BY RANGE ((code::int));
CREATE TABLE e11 PARTITION OF e1 FOR VALUES FROM (0) TO (10);
CREATE TABLE e2 PARTITION OF e FOR VALUES IN ('txt');
INSERT INTO e VALUES ('num', '1'), ('txt', 'abc');
CREATE MATERIALIZED VIEW v AS SELECT code, count(*) FROM e GROUP BY 1;
INSERT INTO e VALUES ('num', '2');
-- expect: base
SELECT code, count(*) FROM e GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT kind, code, count(*) FROM e GROUP BY 1, 2;
INSERT INTO e VALUES ('num', '3');
-- expect: view without e2
SELECT code, count(*) FROM e GROUP BY 1;

-- case: a key that overflows on the rows of another partition
CREATE TABLE e (kind int, a int) PARTITION BY LIST (kind);
CREATE TABLE e1 PARTITION OF e FOR VALUES IN (1) PARTITION BY RANGE ((a * 1000));
CREATE TABLE e11 PARTITION OF e1 FOR VALUES FROM (0) TO (10000);
CREATE TABLE e2 PARTITION OF e FOR VALUES IN (2);
INSERT INTO e VALUES (1, 1), (2, 2000000000);
CREATE MATERIALIZED VIEW v AS SELECT a, count(*) FROM e GROUP BY 1;
INSERT INTO e VALUES (1, 2);
-- expect: same
SELECT a, count(*) FROM e GROUP BY 1;

-- case: a key that needs the writers' search_path
CREATE FUNCTION tens(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 / 10';
CREATE FUNCTION shard(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN tens($1); END';
CREATE TABLE j (id int) PARTITION BY LIST (shard(id));
CREATE TABLE j0 PARTITION OF j FOR VALUES IN (0);
CREATE TABLE j1 PARTITION OF j FOR VALUES IN (1);
INSERT INTO j VALUES (1), (11);
CREATE MATERIALIZED VIEW v AS SELECT id, count(*) FROM j GROUP BY 1;
INSERT INTO j VALUES (1);
SET search_path = pg_catalog;
-- expect: same
SELECT id, count(*) FROM public.j GROUP BY 1;
RESET search_path;

-- case: a key that reads a setting
CREATE TABLE k (b bytea) PARTITION BY LIST ((b::text));
CREATE TABLE k0 PARTITION OF k FOR VALUES IN ('\x61');
CREATE TABLE k1 PARTITION OF k FOR VALUES IN ('\x62');
INSERT INTO k VALUES ('a'), ('b');
CREATE MATERIALIZED VIEW v AS SELECT b, count(*) FROM k GROUP BY 1;
INSERT INTO k VALUES ('a');
SET bytea_output = escape;
-- expect: same
SELECT count(*) FROM k;
RESET bytea_output;

-- case: keys that cannot fail, and one that the view computes for every row
CREATE TABLE t (at timestamp, code text) PARTITION BY LIST (date_trunc('month', at));
CREATE TABLE t1 PARTITION OF t FOR VALUES IN ('2024-01-01');
CREATE TABLE t2 PARTITION OF t FOR VALUES IN ('2024-02-01') PARTITION BY LIST ((code::int));
CREATE TABLE t21 PARTITION OF t2 FOR VALUES IN (1);
CREATE TABLE t22 PARTITION OF t2 FOR VALUES IN (2);
INSERT INTO t VALUES ('2024-01-05', '7'), ('2024-02-05', '1'), ('2024-02-06', '2');
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at), count(*) FROM t GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT code::int, count(*) FROM t GROUP BY 1;
INSERT INTO t VALUES ('2024-02-07', '1');
-- expect: view without t1
SELECT date_trunc('day', at), count(*) FROM t GROUP BY 1;
-- expect: view without t22
SELECT code::int, count(*) FROM t GROUP BY 1;

-- case: keys that are equal without being identical
CREATE TABLE n (k numeric) PARTITION BY RANGE (k);
CREATE TABLE n0 PARTITION OF n FOR VALUES FROM (0) TO (10);
CREATE TABLE n1 PARTITION OF n FOR VALUES FROM (10) TO (20);
CREATE TABLE i (k interval) PARTITION BY LIST (k);
CREATE TABLE i0 PARTITION OF i FOR VALUES IN ('1 day', '2 days', NULL);
CREATE TABLE i1 PARTITION OF i FOR VALUES IN ('1 month');
CREATE TABLE f (k float8) PARTITION BY HASH (k);
CREATE TABLE f0 PARTITION OF f FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE f1 PARTITION OF f FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO n VALUES (1.5), (10.0);
INSERT INTO i VALUES ('24 hours'), ('30 days'), (NULL);
INSERT INTO f SELECT generate_series(0, 9);
CREATE MATERIALIZED VIEW vn AS SELECT k, count(*) FROM n GROUP BY 1;
CREATE MATERIALIZED VIEW vi AS SELECT k, count(*) FROM i GROUP BY 1;
CREATE MATERIALIZED VIEW vf AS SELECT k, count(*) FROM f GROUP BY 1;
UPDATE n SET k = 1.50 WHERE k = 1.5;
UPDATE i SET k = '1 day' WHERE k = '1 day';
INSERT INTO f VALUES ('-0');
-- expect: view without n1
SELECT k, count(*) FROM n GROUP BY 1;
-- expect: view without i1
SELECT k, count(*) FROM i GROUP BY 1;
-- expect: view without f1
SELECT count(*) FROM f GROUP BY k;

-- case: a key with an operator class of the user's
CREATE EXTENSION citext;
CREATE TABLE c (k citext) PARTITION BY LIST (k);
CREATE TABLE c1 PARTITION OF c FOR VALUES IN ('a', 'c');
CREATE TABLE c2 PARTITION OF c DEFAULT;
INSERT INTO c VALUES ('A'), ('b');
CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM c GROUP BY 1;
INSERT INTO c VALUES ('B');
-- expect: view without c1
SELECT count(*) FROM c GROUP BY k;
INSERT INTO c VALUES ('a');
-- expect: same
SELECT count(*) FROM c GROUP BY k;

-- case: partitions that tell equal keys apart
CREATE TABLE n (k numeric) PARTITION BY LIST (scale(k));
CREATE TABLE n1 PARTITION OF n FOR VALUES IN (1);
CREATE TABLE n2 PARTITION OF n FOR VALUES IN (2);
CREATE TYPE amount AS (n numeric);
CREATE TABLE r (k amount) PARTITION BY LIST (k record_image_ops);
CREATE TABLE r1 PARTITION OF r FOR VALUES IN ('(1.5)');
CREATE TABLE r2 PARTITION OF r FOR VALUES IN ('(1.50)');
INSERT INTO n VALUES (1.5), (1.50);
INSERT INTO r VALUES ('(1.5)'), ('(1.50)');
CREATE MATERIALIZED VIEW vn AS SELECT k, count(*) FROM n GROUP BY 1;
CREATE MATERIALIZED VIEW vr AS SELECT k, count(*) FROM r GROUP BY 1;
INSERT INTO n VALUES (1.50);
INSERT INTO r VALUES ('(1.50)');
-- expect: base
SELECT count(*) FROM n GROUP BY k;
-- expect: same
SELECT count(*) FROM r GROUP BY k;
