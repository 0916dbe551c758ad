-- The view's filter must hold of every row that the query wants; the query's is applied again.
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA match_filters;
SET search_path = match_filters;
CREATE TABLE t (id int NOT NULL, a int, b bigint, price numeric, day date, word text, flag boolean);
INSERT INTO t SELECT i, nullif(i % 12, 11), i % 7, (i % 9) / 2.0, date '2024-01-01' + i % 20,
                     (ARRAY['apple', 'apricot', 'plum', NULL])[1 + i % 4], nullif(i % 3, 2) = 1
FROM generate_series(1, 200) i;

-- Is the query's filter proved to lie within the view's? Then no table is read.
CREATE FUNCTION within(view_filter text, query_filter text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT id FROM t WHERE ' || query_filter;
    outcome text;
BEGIN
    EXECUTE 'CREATE MATERIALIZED VIEW v AS SELECT * FROM t WHERE ' || view_filter;
    outcome := test.check(query) || CASE WHEN 't'::regclass IN (SELECT test.scanned(query)) THEN ', reads t' ELSE '' END;
    DROP MATERIALIZED VIEW v;
    RETURN outcome;
END $$;

-- Proved.
SELECT q, within(v, q) FROM (VALUES
    ('a <= 10', 'a < 11'),
    ('a >= 3', 'a > 2.6'),
    ('a BETWEEN 2 AND 4', 'a IN (2, 3, 4)'),
    ('a IN (2, 3, 4)', '1 < a AND NOT a >= 5'),
    ('a < 3 OR a > 8', 'a = 9 OR a = 0'),
    ('a <> 5', 'a NOT IN (5, 6)'),
    ('a > 2', 'a = b AND b > 4::smallint'),
    ('a <= b', 'b > a'),
    ('a IS NOT NULL', 'a + 1 > 2'),
    ('a IS DISTINCT FROM 3', 'a IS NULL OR a > 3'),
    ('flag IS NOT FALSE', 'flag = true'),
    ('day <= ''2024-01-10''', 'day < timestamp ''2024-01-10 12:00'''),
    ('price > 1', 'price >= 1.5'),
    ('word LIKE ''ap%''', 'word LIKE ''apr_c%'''),
    ('length(word) > 4', 'word IN (''apple'', ''apricot'')'),
    ('(a = 1 AND b = 2) OR (a = 3 AND b = 4)', 'b = 4 AND a = 3'),
    ('a > 1 OR b > 1', 'a > 2 OR b > 3'),
    ('id < 1500', 'id IN (' || (SELECT string_agg(i::text, ',') FROM generate_series(1, 15) i) || ')')) AS cases (v, q);
SELECT within('id < 1500', 'id IN (' || string_agg(i::text, ',') || ')') FROM generate_series(1, 1000) i;

-- Not so: the table supplies the rest, or everything.
SELECT q, within(v, q) FROM (VALUES
    ('a <= 9', 'a < 11'),
    ('price >= 2', 'price > 1'),
    ('a < 5 OR a >= 5', 'true'),
    ('a < 3 OR a > 8', 'a BETWEEN 1 AND 9'),
    ('a <> b', 'a = b'),
    ('word LIKE ''apr%''', 'word LIKE ''ap%'''),
    ('a IS NOT NULL', 'a <> ALL (''{}''::int[])'),
    ('a = 1', 'a = 2')) AS cases (v, q);

-- One generic plan serves the values that the view covers, and only those.
CREATE MATERIALIZED VIEW v AS SELECT a, word, count(*) AS n FROM t WHERE a >= 5 GROUP BY 1, 2;
SET plan_cache_mode = force_generic_plan;
PREPARE above (int) AS SELECT count(*) FROM t WHERE a > $1;
PREPARE among (int[]) AS SELECT count(*) FROM t WHERE a = ANY ($1);
SELECT s, test.views(s), test.rows(s) FROM unnest(ARRAY['EXECUTE above(4)', 'EXECUTE above(3)', 'EXECUTE above(7)',
    'EXECUTE among(''{5,9}'')', 'EXECUTE among(''{4,9}'')']) s;
RESET plan_cache_mode;

-- A filter that protected a division still comes first.
CREATE TABLE u (id int PRIMARY KEY, divisor int, kind text);
INSERT INTO u VALUES (1, 0, 'none'), (2, 2, 'some');
CREATE MATERIALIZED VIEW joined AS SELECT t.id, u.divisor, u.kind FROM t JOIN u ON u.id = t.a;
SELECT test.check($$SELECT t.id FROM t JOIN u ON u.id = t.a WHERE upper(lower(trim(u.kind))) = 'SOME' AND t.id / u.divisor > 3$$);

SET client_min_messages = warning;
DROP SCHEMA match_filters CASCADE;
