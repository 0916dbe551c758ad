-- Blocks at any depth, whole queries, and the limits on size.
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA match_structure;
SET search_path = match_structure;
CREATE TABLE t (id int NOT NULL, g int, x int, raw text);
INSERT INTO t SELECT i, i % 4, i % 9, CASE WHEN i % 4 = 1 THEN i::text ELSE 'n/a' END FROM generate_series(1, 60) i;
CREATE MATERIALIZED VIEW v AS SELECT g, sum(x) AS s, count(*) AS n FROM t GROUP BY g;
CREATE VIEW renamed AS SELECT g AS bucket, x AS amount, id FROM t;
CREATE VIEW barrier WITH (security_barrier) AS SELECT g, x FROM t WHERE g > 0;

SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT bucket, sum(amount) FROM (SELECT * FROM renamed WHERE bucket > 0) s GROUP BY 1',
    'WITH r AS (SELECT * FROM t) SELECT (SELECT sum(x) FROM r), (SELECT count(*) FROM r WHERE g = 1)',
    'WITH r AS MATERIALIZED (SELECT g, sum(x) AS s FROM t GROUP BY g) SELECT g FROM r WHERE s > (SELECT avg(s) FROM r)',
    'SELECT g, s FROM (SELECT g, sum(x) AS s, max(raw) FROM t GROUP BY g ORDER BY g LIMIT 3) s',
    'SELECT count(*) FROM (SELECT * FROM t ORDER BY id OFFSET 0) s',
    'SELECT g FROM t UNION SELECT 7',
    'SELECT g, sum(x), avg(g), count(*) FROM (SELECT g, x FROM t UNION ALL SELECT 1, 2.5) u GROUP BY g',
    'SELECT 1 WHERE 3 IN (SELECT g FROM t)',
    'SELECT k, count(*) FROM (SELECT g + 1 AS k FROM t) s GROUP BY ROLLUP (k)']) q;

-- Refused: repeats show, rows are picked, a barrier stands, or a call runs once for each row.
SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT g FROM t UNION ALL SELECT 7',
    'SELECT count(DISTINCT x) FROM (SELECT g, x FROM t UNION ALL SELECT 1, 2) u',
    'SELECT g FROM t EXCEPT ALL SELECT 1',
    'SELECT count(*) FROM (SELECT * FROM t LIMIT 5) s',
    'SELECT sum(x) FROM barrier',
    'SELECT count(*) FROM t WHERE random() < 2']) q;
DROP MATERIALIZED VIEW v;

-- A fence that protects a cast stays.
CREATE MATERIALIZED VIEW v AS SELECT g, raw FROM t;
SELECT test.check($$SELECT count(*) FROM (SELECT raw FROM t WHERE abs(abs(abs(g))) = 1 OFFSET 0) s WHERE raw::int > 5$$);
DROP MATERIALIZED VIEW v;

-- Any view answers its own query, however it is spelled, and less of it.
CREATE MATERIALIZED VIEW v AS SELECT id, g, rank() OVER (PARTITION BY g ORDER BY x) AS place FROM t WHERE x > 1 AND g < 3;
SELECT test.check('SELECT rank() OVER w + 1 FROM t u WHERE 3 > u.g AND x > 1 WINDOW w AS (PARTITION BY g ORDER BY x)');
SELECT test.check('SELECT rank() OVER (PARTITION BY g ORDER BY x) FROM t WHERE x > 1 AND g = 1');
SELECT test.check('SELECT rank() OVER (PARTITION BY g ORDER BY x) FROM t WHERE x > 2 AND g < 3');
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW v AS SELECT g, x FROM t WHERE id < 9 UNION ALL SELECT x, id FROM t WHERE id > 50;
SELECT test.check('SELECT id FROM t WHERE id > 50 UNION ALL SELECT x FROM t WHERE id < 9');
SELECT test.check('SELECT id FROM t WHERE id > 50 UNION ALL SELECT g FROM t WHERE id < 9');
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW v AS SELECT sum(x) FROM t GROUP BY g;
SELECT test.check('SELECT sum(x) FROM t GROUP BY g');
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t ORDER BY id DESC LIMIT 10;
SELECT q, test.check(q, ordered => true) FROM unnest(ARRAY[
    'SELECT x FROM t ORDER BY id DESC LIMIT 10', 'SELECT x FROM t ORDER BY id DESC LIMIT 4 OFFSET 6',
    'SELECT x FROM t ORDER BY id DESC LIMIT 5 OFFSET 6', 'SELECT x FROM t ORDER BY id LIMIT 4']) q;
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW v AS
WITH RECURSIVE walk (node) AS (SELECT 50 UNION SELECT x FROM t JOIN walk ON id = node) SELECT node FROM walk;
SELECT test.check('SELECT max(n) FROM (WITH RECURSIVE w (n) AS (SELECT 50 UNION SELECT x FROM w, t WHERE n = id) TABLE w) s');
SELECT test.check('WITH RECURSIVE walk (node) AS (SELECT 51 UNION SELECT x FROM t JOIN walk ON id = node) TABLE walk');
DROP MATERIALIZED VIEW v;

-- A view that holds part of the rows, and a view on a view.
CREATE MATERIALIZED VIEW v AS SELECT g, avg(x), sum(x) AS s, count(x) AS n FROM t WHERE id > 10 GROUP BY g;
SELECT test.check('SELECT g, avg(x) FROM t GROUP BY g');
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW fine AS SELECT g, x, count(*) AS n FROM t GROUP BY g, x;
CREATE MATERIALIZED VIEW coarse AS SELECT g, sum(n) AS n FROM fine GROUP BY g;
ANALYZE fine, coarse;
SELECT test.check('SELECT g, count(*) FROM t GROUP BY g');
DROP MATERIALIZED VIEW coarse;

-- Large statements.
SELECT test.check('SELECT count(*) FROM ' || repeat('(SELECT g, x + 0 AS x FROM ', 200) || 't' || repeat(') s', 200));
SELECT test.check('SELECT count(*) FROM t WHERE x IN (' || string_agg(i::text, ',') || ')') FROM generate_series(1, 10000) i;
SELECT test.check('SELECT count(*) FROM t WHERE ' || string_agg('x <> ' || i, ' AND ')) FROM generate_series(5, 1100) i;

SET client_min_messages = warning;
DROP SCHEMA match_structure CASCADE;
