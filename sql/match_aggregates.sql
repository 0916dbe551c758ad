-- Aggregates from a view's groups: identical in value, type and scale, or refused.
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA match_aggregates;
SET search_path = match_aggregates;
CREATE TABLE t (id int PRIMARY KEY, g int NOT NULL, h int, x int, y int NOT NULL, price numeric(8,2) NOT NULL,
                fee numeric(8,2), span interval, ok boolean);
INSERT INTO t SELECT i, i % 4, nullif(i % 5, 0), nullif(i * 7 % 23, 3), i % 9, i * 1.25, nullif(i % 6, 0) / 4.0,
                     i * interval '7 min', i % 7 > 0
FROM generate_series(1, 120) i;
CREATE MATERIALIZED VIEW v AS
SELECT g, h, count(*) AS n, count(x) AS nx, sum(x) AS sx, sum(x * x) AS sxx, sum(y) AS sy, sum(price)::numeric(14,2) AS sp,
       sum(fee) AS sf, count(span) AS ns, sum(span) AS ss, min(x) AS lo, max(x) AS hi, bool_and(ok) AS all_ok,
       bit_or(x) AS bits, bit_xor(x) AS parity, count(DISTINCT y) AS kinds, string_agg(y::text, '' ORDER BY id) AS trail,
       sum(price) FILTER (WHERE ok) AS ok_price, count(*) FILTER (WHERE ok) AS n_ok, coalesce(sum(y + id), 0) AS padded
FROM t GROUP BY g, h;

CREATE FUNCTION each_way(aggregates text[]) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT a || ': ' || test.check(format('SELECT g, %s, pg_typeof(%1$s) FROM t GROUP BY g', a))
             || '; ' || test.check(format('SELECT %s FROM t WHERE g > 9', a))
    FROM unnest(aggregates) a
$$;

SELECT each_way(ARRAY['count(*)', 'count(1)', 'count(y)', 'count(x)', 'count(h)', 'count(DISTINCT id)', 'count(DISTINCT h)',
    'sum(x)', 'sum(x::numeric)', 'sum(1)', 'sum(h)', 'sum(DISTINCT h)', 'sum(y + id)', 'avg(x)', 'avg(y)', 'avg(h)', 'avg(span)',
    'min(x)', 'max(h)', 'bool_and(ok)', 'bit_or(x)', 'bit_xor(x)', 'var_pop(x)', 'variance(x)', 'stddev(x)', 'stddev_pop(h)',
    'sum(price - y)', 'sum(price - coalesce(fee, 0))', 'sum(price * h)', 'sum(x::bigint + 1)',
    'sum(x) FILTER (WHERE h > 2)', 'sum(CASE WHEN h > 2 THEN x ELSE 1 END)', 'max(CASE WHEN h = 1 THEN x ELSE -1 END)',
    'sum(price) FILTER (WHERE ok AND h = 1)', 'sum(CASE WHEN ok THEN price ELSE 0 END)', 'count(CASE WHEN ok THEN 1 END)']);

-- Refused: NULLs drop rows from a sum, integers can overflow, and these do not add up.
SELECT each_way(ARRAY['sum(price - fee)', 'sum(x + y)', 'avg(fee)', 'count(DISTINCT y)', 'bit_xor(h)',
    'string_agg(y::text, '''' ORDER BY id)', 'sum(x) FILTER (WHERE ok)']);

-- Any aggregate serves the same groups, however they are spelled.
SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT h, g, count(DISTINCT y), string_agg(y::text, '''' ORDER BY id) FROM t GROUP BY h, g',
    'SELECT h, count(DISTINCT y) FROM t WHERE g = 1 GROUP BY h',
    'SELECT g + h, count(DISTINCT y) FROM t GROUP BY g, h, g + h HAVING sum(x) > 50',
    'SELECT count(DISTINCT y) FROM t WHERE g = 1 AND h = 2',
    'SELECT count(DISTINCT y) FROM t WHERE g = 1 AND h = 99',
    'SELECT DISTINCT h FROM t',
    'SELECT g, h, grouping(g, h), sum(x) FROM t GROUP BY CUBE (g, h) HAVING h IS NULL',
    'SELECT g, rank() OVER (ORDER BY sum(x)) FROM t GROUP BY g',
    'SELECT g FROM t']) q;
DROP MATERIALIZED VIEW v;

-- A view with HAVING holds only some groups.
CREATE MATERIALIZED VIEW v AS SELECT g, h, sum(x) AS s FROM t GROUP BY g, h HAVING sum(x) > 60;
SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT g, h FROM t GROUP BY g, h HAVING sum(x) >= 70',
    'SELECT * FROM (SELECT g, h, sum(x) AS s FROM t GROUP BY g, h) x WHERE s > 65 AND g < 3',
    'SELECT g, h FROM t GROUP BY g, h HAVING sum(x) > 50',
    'SELECT g FROM t GROUP BY g HAVING sum(x) > 70']) q;
DROP MATERIALIZED VIEW v;

-- One of a view's grouping sets serves if its rows can be told from the others.
CREATE MATERIALIZED VIEW v AS SELECT g, h, sum(x) AS s FROM t GROUP BY ROLLUP (g, h);
SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT sum(x) FROM t', 'SELECT g, sum(x) FROM t GROUP BY g', 'SELECT h, g, sum(x) FROM t GROUP BY ROLLUP (g, h)']) q;
DROP MATERIALIZED VIEW v;
CREATE MATERIALIZED VIEW v AS SELECT g, h, grouping(h, g), sum(x) AS s FROM t GROUP BY ROLLUP (g, h);
SELECT q, test.check(q) FROM unnest(ARRAY['SELECT g, sum(x) FROM t GROUP BY g', 'SELECT h, sum(x) FROM t GROUP BY h']) q;
DROP MATERIALIZED VIEW v;

-- A view without GROUP BY has a row even when the table has none for it.
CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n, sum(x) AS s FROM t WHERE g = 9;
SELECT q, test.check(q) FROM unnest(ARRAY[
    'SELECT count(*), sum(x) FROM t WHERE g = 9', 'SELECT max(g), sum(2) FROM t WHERE g = 9',
    'SELECT g, count(*) FROM t WHERE g = 9 GROUP BY g', 'SELECT EXISTS (SELECT FROM t WHERE g = 9)']) q;

SET client_min_messages = warning;
DROP SCHEMA match_aggregates CASCADE;
