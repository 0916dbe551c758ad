-- Rare shapes in which a sound-looking step changes the rows, or adds an error.

CREATE TABLE t (id int PRIMARY KEY, k int, q int, txt text);
INSERT INTO t VALUES (1, 0, 0, 'x'), (2, 2, 5, '1'), (3, 2, 7, '2'), (4, 5, 1, '3'), (5, NULL, NULL, NULL);
CREATE TABLE u (k int, txt text);
INSERT INTO u VALUES (2, '2'), (5, '1'), (9, 'bad');

-- case: set_returning_key
-- The set multiplies the rows before they are grouped.
CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM t;
CREATE MATERIALIZED VIEW by_k AS SELECT k, count(*) AS n FROM t GROUP BY k;
-- expect: same
SELECT unnest(ARRAY[1, 1, 2]), count(*) FROM t GROUP BY 1;
-- expect: same
SELECT k, generate_series(1, 2) / 3, count(*) FROM t GROUP BY 1, 2;
-- expect: same
SELECT generate_series(1, k), count(*) FROM (SELECT k FROM t UNION ALL SELECT k FROM u) s GROUP BY 1;

-- case: key_with_its_own_equality
-- ORDER BY ... USING *< makes GROUP BY tell 1.0 from 1.00.
CREATE TYPE amount AS (value numeric);
CREATE TABLE payment (a amount);
INSERT INTO payment VALUES (ROW(1.0)), (ROW(1.00));
CREATE MATERIALIZED VIEW mv AS SELECT a, count(*) AS n FROM payment GROUP BY a;
-- expect: same
SELECT a, count(*) FROM payment GROUP BY a ORDER BY a USING *<;
-- expect: same
SELECT array_agg(DISTINCT a ORDER BY a USING *<) FROM payment;

-- case: window_over_a_grand_total
-- The total has its row even if the filter leaves none.
CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n, rank() OVER () AS r FROM t;
-- expect: same
SELECT k, (SELECT count(*) + rank() OVER () FROM t WHERE u.k > 2) FROM u;

-- case: filter_shields_a_test_of_keys
CREATE MATERIALIZED VIEW mv AS
SELECT k, count(*) AS n, sum(q) AS s, max(q) AS top,
       count(*) FILTER (WHERE q > 0) AS n_positive, sum(q) FILTER (WHERE q > 0) AS s_positive
FROM t GROUP BY k;
-- expect: view
SELECT sum(CASE WHEN 10 / k > 2 THEN q ELSE 0 END) FILTER (WHERE k <> 0) FROM t;
-- expect: view
SELECT sum(CASE WHEN k <> 0 THEN CASE WHEN 10 / k > 2 THEN q ELSE 1 END END) FROM t;
-- expect: view
SELECT max(CASE WHEN 10 / k > 2 THEN q ELSE k END) FILTER (WHERE k <> 0) FROM t;
-- expect: view
SELECT count(nullif(10 / k, 2)) FILTER (WHERE q > 0) FROM t;
-- expect: view
SELECT sum(q) FILTER (WHERE q > 0 AND 10 / k > 2) FROM t;

-- case: in_shields_its_output
CREATE MATERIALIZED VIEW mv AS SELECT k, txt FROM t;
-- expect: same
SELECT k FROM t WHERE k IN (SELECT u.txt::int FROM u WHERE u.k = t.k);
-- expect: same
SELECT k FROM u WHERE 2 IN (SELECT t.txt::int FROM t JOIN u w ON w.k = t.k);

-- case: materialized_cte_shields_a_distant_cast
CREATE MATERIALIZED VIEW mv AS SELECT k, txt FROM t;
-- expect: same
WITH a AS MATERIALIZED (SELECT t.txt FROM t JOIN u USING (k)), b AS (SELECT txt::int AS i FROM a)
SELECT i FROM b WHERE i > 1;
-- expect: same
WITH a AS MATERIALIZED (SELECT t.txt FROM t JOIN u USING (k))
SELECT txt FROM a GROUP BY txt HAVING txt::int > 1;
-- expect: same
SELECT txt FROM (WITH a AS MATERIALIZED (SELECT t.txt FROM t JOIN u USING (k)) SELECT txt FROM a) b
WHERE txt::int > 1;
-- expect: same
WITH a AS MATERIALIZED (SELECT t.txt FROM t JOIN u USING (k))
SELECT i FROM (SELECT txt::int AS i FROM a UNION ALL SELECT 7) b WHERE i > 1;

-- case: offset_shields_a_distant_cast
CREATE MATERIALIZED VIEW mv AS SELECT k, txt FROM t;
-- expect: same
SELECT txt FROM (SELECT txt FROM (SELECT t.txt FROM t JOIN u USING (k) OFFSET 0) a UNION ALL SELECT '7') b
WHERE txt::int > 1;

-- case: null_beside_a_set
CREATE MATERIALIZED VIEW mv AS SELECT k, q FROM t;
-- expect: view
SELECT generate_series(1, 2) + q FROM t WHERE q IS NULL;
-- expect: same
SELECT generate_series(1, 2) + x FROM (SELECT NULL::int AS x FROM t OFFSET 0) s;

-- case: constant_in_a_branch_not_taken
CREATE MATERIALIZED VIEW mv AS SELECT q FROM t WHERE k = 0;
-- expect: same
SELECT CASE WHEN q > 0 THEN 10 / k END FROM t WHERE k = 0;
-- expect: same
SELECT q, CASE WHEN count(*) > 5 THEN 10 / k END FROM t WHERE k = 0 GROUP BY q, k;
-- expect: same
SELECT (SELECT max(10 / t.k + u.k) FROM u WHERE u.k > 100) FROM t WHERE k = 0;
-- expect: same
SELECT g FROM t, generate_series(1, CASE WHEN q > 0 THEN 10 / k END) g WHERE k = 0;
-- expect: view
SELECT q, 10 / (k + 1) FROM t WHERE k = 0;
-- expect: same
WITH s AS MATERIALIZED (SELECT 0 AS zero, q FROM t WHERE k = 0)
SELECT CASE WHEN q > 0 THEN 1 / zero END FROM s;

-- case: converted_arm_is_shielded_from_a_cast
CREATE MATERIALIZED VIEW mv AS SELECT k, txt FROM t;
-- expect: same
SELECT count(*) FROM (SELECT t.txt FROM t JOIN u USING (k) UNION ALL SELECT '7'::varchar) b
WHERE txt::int > 1;
