-- What mvrewrite.knowledge() infers.
CREATE SCHEMA inference;
SET search_path = inference;
CREATE TABLE part (id int PRIMARY KEY, plant int NOT NULL, scrap int, price numeric(6,2), rate numeric,
                   span interval, code char(4), free bpchar, ratio float8, made timestamp NOT NULL, doc jsonb NOT NULL);
CREATE FUNCTION known(query text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(coalesce(value, knowledge), ' | ' ORDER BY ordinal) FROM mvrewrite.knowledge(query) WHERE cte IS NULL
$$;
\a\t

-- Constraints, literals and VALUES
SELECT known('SELECT id, scrap, 1 + 2, NULL::int, part, ctid FROM part');
SELECT known('VALUES (1, 1, 1, 1.5, NULL), (1, 2, NULL, 1.50, NULL)');
SELECT known('SELECT 1 / zero, 1 / zero + id, coalesce(id, 1 / zero) FROM part, (SELECT 0 AS zero OFFSET 0) z');

-- Calls: a strict function may still return NULL
SELECT known($$SELECT id * plant, id + scrap, id + NULL, id::text, date_trunc('day', made), doc -> 'a' FROM part$$);
SELECT known($$SELECT extract(year FROM made), extract(month FROM made), made::date, made::time FROM part$$);
SELECT known('SELECT random(), generate_series(1, 1), EXISTS (TABLE part), (SELECT id FROM part)');

-- CASE, COALESCE and their kin
SELECT known('SELECT coalesce(scrap, 0), coalesce(NULL, 7, scrap), greatest(id, scrap), nullif(id, 1) FROM part');
SELECT known('SELECT CASE WHEN id IS NULL THEN scrap ELSE 3 END, CASE WHEN scrap IS NULL THEN 0 ELSE scrap END,
                     CASE WHEN scrap > 0 THEN scrap ELSE 0 END, CASE WHEN scrap > 0 THEN 0 ELSE scrap END FROM part');

-- Filters
SELECT known('SELECT plant, plant + 1, scrap, rate FROM part WHERE plant = 2 AND abs(scrap) > 0 AND rate IS NULL');
SELECT known('SELECT scrap, rate FROM part WHERE scrap IN (1, 2) OR (scrap > 5 AND rate > 0)');
SELECT known($$SELECT scrap, rate FROM part WHERE scrap <> ALL ('{}') AND (rate > 0) IS NOT TRUE$$);
SELECT known('SELECT a.scrap, b.scrap FROM part a JOIN part b ON b.scrap = a.scrap + 1 WHERE a.scrap = 4');

-- Equal is not always identical
SELECT known($$SELECT price, rate, span, code, free, ratio FROM part
               WHERE price = 1.5 AND rate = 1.5 AND span = '1 month' AND code = 'a' AND free = 'a' AND ratio = 0$$);

-- No rows, and a row from no rows
SELECT known('SELECT id FROM part WHERE plant IS NULL');
SELECT known('SELECT id FROM part WHERE plant = 1 AND plant IN (2, 3)');
SELECT known('SELECT count(*), sum(id), 5 FROM part WHERE false');
SELECT known('SELECT count(*) FROM part WHERE false GROUP BY plant');

-- Outer joins
SELECT known('SELECT a.id, a.scrap, b.id, b.plant FROM part a LEFT JOIN part b ON a.scrap = 1 AND b.plant = 2');
SELECT known('SELECT a.id, b.id FROM part a RIGHT JOIN part b ON true');
SELECT known('SELECT a.id, b.k FROM part a FULL JOIN (SELECT 1 AS k) b ON a.id = b.k');
SELECT known('SELECT b.id FROM part a LEFT JOIN part b ON b.id IS NULL');
SELECT known('SELECT b.id FROM part a LEFT JOIN part b ON true WHERE b.scrap > 0');

-- Subqueries, DISTINCT and set operations
SELECT known('SELECT * FROM (SELECT DISTINCT plant, id FROM part WHERE plant = 2 LIMIT 3) s, LATERAL (SELECT s.plant * 2) l');
SELECT known('SELECT 1, 1, 1, 1::bigint UNION SELECT 1, 2, NULL, 1');
SELECT known('SELECT scrap, rate FROM part INTERSECT SELECT 1, 1.5');
SELECT known('SELECT 1, 1.5 EXCEPT ALL SELECT scrap, rate FROM part');

-- Aggregates, grouping sets and windows
SELECT known('SELECT count(scrap), sum(id), max(plant) FROM part WHERE plant = 2');
SELECT known('SELECT plant, sum(id), max(plant), sum(scrap), sum(id) FILTER (WHERE id > 1), stddev(id)
              FROM part WHERE plant = 2 GROUP BY 1');
SELECT known('SELECT scrap, sum(scrap) FROM part GROUP BY 1 HAVING scrap = 3 AND sum(scrap) > 0');
SELECT known('SELECT id, plant, coalesce(scrap, 0), sum(id), grouping(plant) FROM part GROUP BY 1, ROLLUP (2, 3)');
SELECT known('SELECT plant, sum(id), count(*) FROM part WHERE plant = 2 GROUP BY ROLLUP (1)');
SELECT known('SELECT rank() OVER (), sum(id) OVER (), sum(id) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING),
                     lag(id) OVER (), lag(id, 1, 0) OVER (), CASE WHEN scrap > 0 THEN lag(scrap, 1, 0) OVER () ELSE 0 END
              FROM part');

-- Rows that a constraint does not bind
CREATE TABLE log (a int NOT NULL);
SELECT known('TABLE log');
CREATE TABLE old_log () INHERITS (log);
SELECT known('SELECT * FROM log, ONLY log AS alone');
CREATE TABLE sliced (a int NOT NULL) PARTITION BY LIST (a);
CREATE TABLE slice PARTITION OF sliced FOR VALUES IN (1, 2) PARTITION BY LIST (a);
SELECT known('TABLE sliced');
CREATE FOREIGN DATA WRAPPER inference_wrapper;
CREATE SERVER inference_server FOREIGN DATA WRAPPER inference_wrapper;
CREATE FOREIGN TABLE far PARTITION OF slice FOR VALUES IN (2) SERVER inference_server;
SELECT knowledge FROM mvrewrite.knowledge('WITH unplanned AS (SELECT * FROM sliced, far) SELECT');
ALTER TABLE part ALTER plant DROP NOT NULL, ALTER scrap SET NOT NULL;
SELECT known('SELECT plant, scrap FROM part');

-- Recursion. One pass over the recursive term would leave `a` constant.
\a\t
SELECT * FROM mvrewrite.knowledge('
    WITH RECURSIVE r(depth, kept, a, b, c) AS (
        SELECT 1, 2, 1, 1, 1 UNION ALL SELECT depth + 1, kept, b, c, NULL::int FROM r WHERE depth < 4),
    doubled AS (SELECT kept * 2 AS twice FROM r)
    SELECT twice FROM doubled');
-- Nested, and shadowed
SELECT * FROM mvrewrite.knowledge('
    WITH RECURSIVE r(a, b) AS (
        SELECT 1, 1 UNION
        SELECT r.a, s.c FROM r, LATERAL (WITH RECURSIVE r(c) AS (SELECT 5 UNION SELECT c FROM r) TABLE r) s)
    SELECT r.a, other.a AS shadowed FROM r, (WITH r(a) AS (SELECT 9) TABLE r) other');
SELECT cte, name, knowledge, value FROM mvrewrite.knowledge('
    WITH RECURSIVE r(id, plant) AS (SELECT 1, 2 UNION ALL SELECT id % 3 + 1, plant FROM r)
        SEARCH DEPTH FIRST BY id SET position CYCLE id SET looped USING path
    SELECT plant FROM r');
\a\t

-- A 2 that moves one column to the left in each round; past 100 rounds nothing is known.
CREATE FUNCTION chain(width int) RETURNS text LANGUAGE sql AS $$
    SELECT format('WITH RECURSIVE r AS (SELECT %s UNION SELECT %s FROM r) TABLE r',
                  string_agg('1 AS c' || i, ', '), string_agg(CASE WHEN i < width THEN 'c' || i + 1 ELSE '2' END, ', '))
    FROM generate_series(1, width) i
$$;
SELECT width, knowledge, rounds, converged
FROM unnest('{1, 40, 98, 99}'::int[]) width, mvrewrite.knowledge(chain(width)) WHERE cte = 'r' AND name = 'c1';

-- Recursion within recursion, 30 deep, ends although the rounds multiply.
WITH RECURSIVE nested(depth, query) AS (
    SELECT 0, 'SELECT 1 AS a' UNION ALL
    SELECT depth + 1, format('WITH RECURSIVE r AS (SELECT 1 AS a UNION SELECT r.a + s.a FROM r, (%s) s) TABLE r', query)
    FROM nested WHERE depth < 30)
SELECT depth, known(query) FROM nested WHERE depth IN (3, 30);

SELECT known('DELETE FROM part');

SET client_min_messages = warning;
DROP FOREIGN DATA WRAPPER inference_wrapper CASCADE;
DROP SCHEMA inference CASCADE;
