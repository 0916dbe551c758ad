-- Each reason for which a view is not used, as mvrewrite.explain words it.
SET client_min_messages = warning;
SET TimeZone = 'UTC';
CREATE SCHEMA reasons;
SET search_path = reasons;
CREATE TABLE shops (shop int PRIMARY KEY, city text);
CREATE TABLE sales (shop int NOT NULL REFERENCES shops, item int, sold timestamptz, price numeric, amount int);
CREATE TABLE items (item int, name text);
INSERT INTO shops VALUES (0, 'Oslo'), (1, 'Lima');
INSERT INTO sales SELECT i % 2, i % 999, '2010-01-01'::timestamptz + i * interval '1h', i % 7, i
FROM generate_series(1, 2000) i;
\pset tuples_only on
\pset format unaligned

CREATE FUNCTION why(query text) RETURNS text LANGUAGE sql AS $$
    SELECT format('%s [%s] %s', outcome, code, reason) || coalesce(E'\n  fix: ' || fix, '')
    FROM mvrewrite.explain(query) WHERE view = to_regclass('v')
$$;
-- Creates the view v, runs `meanwhile`, explains the query, and undoes it all.
CREATE FUNCTION why(definition text, query text, meanwhile text = '') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'CREATE MATERIALIZED VIEW v AS ' || definition;
    EXECUTE meanwhile;
    RETURN QUERY SELECT why(query);
    RAISE transaction_rollback;
EXCEPTION WHEN transaction_rollback THEN
END $$;
\set totals 'SELECT shop, sum(amount) FROM sales GROUP BY shop'

-- The view does not match.
\set clique 'FROM items a JOIN items b USING (item) JOIN items c USING (item) JOIN items d USING (item) JOIN items e USING (item)'
SELECT why('SELECT item ' || :'clique', 'SELECT e.name ' || :'clique');
SELECT why(:'totals', 'SELECT avg(amount) FROM sales');
SELECT why(:'totals', 'SELECT item, sum(amount) FROM sales GROUP BY item');
SELECT why('SELECT shop, count(DISTINCT item) FROM sales GROUP BY shop', 'SELECT count(DISTINCT item) FROM sales');
SELECT why('SELECT price, count(*) FROM sales GROUP BY price', 'SELECT price::text, count(*) FROM sales GROUP BY 1');
SELECT why(:'totals', 'SELECT shop FROM sales');
SELECT why('SELECT shop, sum(amount) FROM sales WHERE item > 2 GROUP BY shop',
           'SELECT shop, sum(amount) FROM sales WHERE item = 1 GROUP BY shop');
SELECT why(:'totals' || ' HAVING count(*) > 3', :'totals');
SELECT why('SELECT item, sum(amount) FROM sales GROUP BY ROLLUP (item)', 'SELECT item, sum(amount) FROM sales GROUP BY item');
SELECT why('SELECT shop, sum(amount) FROM sales JOIN items USING (item) GROUP BY shop', :'totals');
SELECT why('SELECT name, sum(amount) FROM sales s LEFT JOIN items i ON i.item = s.item GROUP BY name',
           'SELECT name, sum(amount) FROM sales s LEFT JOIN items i ON i.item = s.shop GROUP BY name');
SELECT why('SELECT name, sum(amount) FROM sales LEFT JOIN items USING (item) GROUP BY name',
           'SELECT name, sum(amount) FROM sales JOIN items USING (item) GROUP BY name');
SELECT why(:'totals' || ' ORDER BY 2 LIMIT 1', :'totals');
SELECT why('SELECT shop, amount FROM sales', 'SELECT amount FROM sales FOR UPDATE');

-- It matches, but not under this session's settings.
SELECT why('SELECT sold::date, sum(amount) FROM sales GROUP BY 1', 'SELECT sold::date, sum(amount) FROM sales GROUP BY 1',
           $$SET TimeZone = 'Asia/Tokyo'$$);
SELECT why('SELECT sold::text, count(*) FROM sales GROUP BY 1', 'SELECT sold::text, count(*) FROM sales GROUP BY 1',
           'SET DateStyle = German');

-- It matches, but saves too little.
SELECT why('SELECT shop, sum(amount) FROM sales WHERE item > 2 GROUP BY shop', :'totals',
           'SET mvrewrite.cost_function = planner; ANALYZE sales, v');

-- It is not ready.
SELECT why(:'totals' || ' WITH NO DATA', :'totals');
SELECT why(:'totals', :'totals', 'UPDATE sales SET amount = 1');
SELECT why(:'totals', :'totals', 'ALTER TABLE sales DISABLE TRIGGER ALL; ALTER TABLE sales ENABLE TRIGGER ALL');
SELECT why(:'totals', :'totals', 'CREATE INDEX i ON v (shop); CLUSTER v USING i');
CREATE UNLOGGED TABLE scratch AS TABLE sales;
SELECT why('SELECT count(*) FROM scratch', 'SELECT count(*) FROM scratch');
LOAD 'example_costs';
SELECT why('SELECT count(*) FROM scratch', 'SELECT count(*) FROM scratch', $$COMMENT ON MATERIALIZED VIEW v IS 'loading'$$);
CREATE FUNCTION size(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 / 10; END';
SELECT why('SELECT size(amount), count(*) FROM sales GROUP BY 1', 'SELECT size(amount), count(*) FROM sales GROUP BY 1',
           $$CREATE OR REPLACE FUNCTION size(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 1; END'$$);
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT why(:'totals', :'totals');
ROLLBACK;
CREATE VIEW plain AS SELECT shop, amount FROM sales;
SELECT why('SELECT shop, sum(amount), count(*) FROM plain GROUP BY shop', 'SELECT shop, sum(amount) FROM plain GROUP BY shop',
           $$SELECT mvrewrite.enable('v', live => true);
             CREATE OR REPLACE VIEW plain AS SELECT shop, amount FROM sales WHERE item IN (SELECT item FROM items);
             REFRESH MATERIALIZED VIEW v; DELETE FROM sales$$);
CREATE FUNCTION state() RETURNS text PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT format('[%s] %s', code, reason) FROM mvrewrite.views WHERE view = 'v'::regclass);
END $$;
CREATE MATERIALIZED VIEW v AS :totals;
BEGIN;
SELECT count(set_config(name, 'on', true)) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT state();
ROLLBACK;
DROP MATERIALIZED VIEW v;

-- It is not enrolled.
SELECT why(:'totals', :'totals', $$SELECT mvrewrite.disable('v')$$);
SELECT why('SELECT count(*), now() FROM sales', :'totals');
SELECT why('SELECT count(*) FROM sales, pg_class', :'totals');
CREATE MATERIALIZED VIEW v AS SELECT 1;
SELECT code, reason FROM mvrewrite.views WHERE view = 'v'::regclass;
DROP MATERIALIZED VIEW v;
BEGIN;
CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM plain;
CREATE OR REPLACE VIEW plain AS SELECT shop, amount FROM plain;
SELECT state();
ROLLBACK;
CREATE ROLE regress_reasoner;
SELECT why(:'totals', :'totals', 'ALTER MATERIALIZED VIEW v OWNER TO regress_reasoner');
SELECT why(:'totals', :'totals', 'ALTER MATERIALIZED VIEW v OWNER TO regress_reasoner;
    GRANT SELECT ON sales TO regress_reasoner; REFRESH MATERIALIZED VIEW v; GRANT TRIGGER ON sales TO regress_reasoner');
SET mvrewrite.auto_enable = off;
SELECT why(:'totals', :'totals');
RESET mvrewrite.auto_enable;

-- A write is under way, or its triggers have yet to run.
CREATE MATERIALIZED VIEW v AS SELECT city, sum(amount) FROM sales JOIN shops USING (shop) GROUP BY city;
BEGIN;
INSERT INTO shops VALUES (2, 'Pune') RETURNING why('SELECT sum(amount) FROM sales');
ROLLBACK;
BEGIN;
CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE CONSTRAINT TRIGGER later AFTER UPDATE ON sales INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION later();
UPDATE sales SET price = 1 WHERE amount = 1;
SELECT why('SELECT sum(amount) FROM sales');
ROLLBACK;
DROP MATERIALIZED VIEW v;

-- A generic plan's guard fails. A plan for the values at hand would have used the view.
CREATE MATERIALIZED VIEW v AS SELECT item, sum(amount) FROM sales WHERE item > 2 GROUP BY item;
SET plan_cache_mode = force_generic_plan;
PREPARE above(int) AS SELECT sum(amount) FROM sales WHERE item > $1;
CREATE FUNCTION dropped(statement text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || statement INTO plan;
    RETURN QUERY SELECT format('[%s] %s', candidate ->> 'Reason Code', candidate ->> 'Dropped')
    FROM jsonb_path_query(plan, 'strict $.** ? (exists (@.Dropped))') candidate;
END $$;
SELECT dropped('EXECUTE above(0)');
SELECT mvrewrite.reset_misses();
EXECUTE above(0);
SELECT view, code, reason FROM mvrewrite.misses;

-- That new plan raises an error, which the execution does not.
PREPARE fragile(int) AS SELECT CASE WHEN sum(amount) < 0 THEN 1 / $1 ELSE 1 END FROM sales WHERE item > $1;
SELECT mvrewrite.reset_misses();
EXECUTE fragile(0);
SELECT view, code, reason FROM mvrewrite.misses;
RESET plan_cache_mode;
DROP MATERIALIZED VIEW v;

-- A cached plan meets another time zone.
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', sold), sum(amount) FROM sales GROUP BY 1;
PREPARE daily AS SELECT date_trunc('day', sold), sum(amount) FROM sales GROUP BY 1;
SELECT test.views('EXECUTE daily');
SET TimeZone = 'Asia/Kolkata';
SELECT dropped('EXECUTE daily');
DROP MATERIALIZED VIEW v;

-- It is built on a view that is exact only with its pending changes.
CREATE MATERIALIZED VIEW inner_view AS SELECT shop, item, sum(amount) AS amount, count(*) FROM sales GROUP BY shop, item;
SELECT mvrewrite.enable('inner_view', live => true);
CREATE MATERIALIZED VIEW v AS SELECT shop, sum(amount) FROM inner_view GROUP BY shop;
ANALYZE inner_view, v;
SELECT view, block, outcome FROM mvrewrite.explain(:'totals');
INSERT INTO sales VALUES (1, 1, now(), 1, 1);
SELECT code, reason FROM mvrewrite.explain(:'totals') WHERE view = 'v'::regclass;

-- The roll-up of a count calls a function that the query does not.
DROP MATERIALIZED VIEW inner_view CASCADE;
CREATE MATERIALIZED VIEW v AS SELECT shop, item, count(*) FROM sales GROUP BY shop, item;
BEGIN;
GRANT USAGE ON SCHEMA reasons TO regress_reasoner;
GRANT SELECT ON sales TO regress_reasoner;
REVOKE EXECUTE ON FUNCTION sum(bigint) FROM PUBLIC;
SET LOCAL mvrewrite.cost_function = prefer_views;
SET LOCAL ROLE regress_reasoner;
SELECT dropped('SELECT count(*) FROM sales');
SELECT why('SELECT count(*) FROM sales');
SELECT count(*) FROM sales;
ROLLBACK;

DROP SCHEMA reasons CASCADE;
DROP ROLE regress_reasoner;
