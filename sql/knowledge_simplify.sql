-- What mvrewrite.simplify_all does to a plan, and what it must leave alone.
CREATE SCHEMA simplify;
SET search_path = simplify;
CREATE TABLE part (id int PRIMARY KEY, plant int NOT NULL, scrap int, price numeric(6,2) NOT NULL, name text COLLATE "C" NOT NULL);
INSERT INTO part SELECT i, i % 3, nullif(i % 2, 0), i, 'p' || i FROM generate_series(1, 6) i;
CREATE TABLE sale (plant int, amount int) PARTITION BY LIST (plant);
CREATE TABLE sale_1 PARTITION OF sale FOR VALUES IN (1);
CREATE TABLE sale_2 PARTITION OF sale FOR VALUES IN (2);
INSERT INTO sale VALUES (1, 10), (2, 20);

-- The outputs of the plan's top node, if the rows are stock's.
CREATE FUNCTION outputs(query text) RETURNS text LANGUAGE plpgsql SET mvrewrite.simplify_all = off AS $$
DECLARE
    wanted text[] := test.rows(query);
    plan jsonb;
BEGIN
    SET LOCAL mvrewrite.simplify_all = on;
    EXECUTE 'EXPLAIN (VERBOSE, FORMAT json) ' || query INTO plan;
    RETURN CASE WHEN test.rows(query) = wanted THEN plan #>> '{0, Plan, Output}' ELSE 'WRONG ROWS' END;
END $$;
CREATE FUNCTION planned(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN jsonb_path_query_array(plan, 'strict $.** ? (exists (@."Relation Name"))."Relation Name"');
END $$;
SET mvrewrite.simplify_all = on;
\a\t

SELECT outputs('SELECT count(plant), count(scrap), count(DISTINCT plant), sum(coalesce(price, 0)) FROM part');
SELECT outputs('SELECT count(scrap), count(1), count(id * 2), count(id / id) FROM part WHERE scrap > 0');
SELECT outputs('SELECT id IS NULL, scrap IS NULL, coalesce(plant, scrap), id IS DISTINCT FROM plant FROM part');
SELECT regexp_replace(outputs('SELECT count(id) OVER (), count(scrap) OVER () FROM part'), ' OVER [^"]*', '', 'g');
SELECT outputs('SELECT count(a.id), count(b.id) FROM part a LEFT JOIN part b ON b.id = a.scrap');
SELECT outputs('SELECT plant, plant + 1, id * plant, price FROM part WHERE plant = 2 AND price = 2');

-- A constant key still makes no group of no rows, and stays where other columns depend on it.
SELECT replace(outputs('SELECT plant, count(*) FROM part WHERE plant = 7 GROUP BY 1'), '(7)', '7');
SELECT outputs('SELECT id, name, count(*) FROM part WHERE id = 1 GROUP BY id');
SELECT outputs('SELECT plant, plant IS NULL, count(id) FROM part WHERE plant = 2 GROUP BY ROLLUP (1)');

-- Types, typmods and collations stay.
CREATE TABLE copy AS SELECT price, coalesce(price, 0) AS any_price, name FROM part WHERE price = 2 AND name = 'p2';
SELECT format_type(atttypid, atttypmod), attcollation::regcollation
FROM pg_attribute WHERE attrelid = 'copy'::regclass AND attnum > 0 ORDER BY attnum;

-- A constant carried through a recursion prunes partitions, also inside a subquery.
\set r 'WITH RECURSIVE r(depth, plant, zero) AS (SELECT 1, 2, 0 UNION ALL SELECT depth + 1, plant, zero FROM r WHERE depth < 3) '
SELECT planned(:'r' || 'SELECT sum(amount) FROM r LEFT JOIN sale USING (plant)');
SELECT planned(:'r' || 'SELECT (SELECT sum(amount) FROM sale WHERE plant = r.plant) FROM r');
SELECT outputs(:'r' || 'SELECT count(*) FROM r FULL JOIN sale USING (plant)');

-- A level without rows scans nothing.
SELECT planned('SELECT * FROM part a JOIN part b ON a.scrap = b.id WHERE a.scrap IS NULL');

-- No error moves to plan time, and none that a row reaches is lost.
CREATE FUNCTION share(whole int, parts int) RETURNS int LANGUAGE sql IMMUTABLE RETURN whole + 100 / parts;
:r SELECT CASE WHEN depth > 5 THEN 1 / zero END, CASE WHEN depth > 5 THEN share(depth, zero) END FROM r;
SELECT CASE WHEN id > 9 THEN 1 / plant END FROM (SELECT id, plant FROM part WHERE plant = 0) s;
SELECT CASE WHEN id > 9 THEN 1 / (id IS NULL)::int END FROM part WHERE id = 1;
:r SELECT count(1 / zero) FROM r;
SELECT id / plant IS NULL FROM part;

-- No volatile call is lost.
CREATE SEQUENCE calls;
SELECT count(coalesce(nextval('calls'), 0)), currval('calls') FROM part;
:r SELECT count(DISTINCT (SELECT nextval('calls') WHERE plant = 2)) FROM r;

-- A cached plan depends on the constraint.
PREPARE missing AS SELECT count(*) - count(plant) FROM part;
EXECUTE missing;
ALTER TABLE part ALTER plant DROP NOT NULL;
UPDATE part SET plant = NULL WHERE id IN (SELECT id FROM part WHERE id = 1 AND name IS NOT NULL FOR UPDATE);
EXECUTE missing;

SET client_min_messages = warning;
DROP SCHEMA simplify CASCADE;
