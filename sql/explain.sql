-- mvrewrite.explain and mvrewrite.trace.
CREATE TABLE orders (shop int NOT NULL, day int NOT NULL, amount int, discount int);
INSERT INTO orders SELECT i % 4, i % 50, i, nullif(i % 3, 0) FROM generate_series(1, 2000) i;
CREATE TABLE lonely (a int);
CREATE MATERIALIZED VIEW by_shop AS SELECT shop, sum(amount), count(*) FROM orders GROUP BY shop;
CREATE MATERIALIZED VIEW by_shop_day AS SELECT shop, day, sum(amount) FROM orders GROUP BY shop, day;
CREATE MATERIALIZED VIEW by_day AS SELECT day, max(amount) FROM orders GROUP BY day;
CREATE MATERIALIZED VIEW empty AS SELECT shop, sum(amount) FROM orders GROUP BY shop WITH NO DATA;
CREATE VIEW plain AS SELECT * FROM orders;
SET mvrewrite.auto_enable = off;
CREATE MATERIALIZED VIEW ignored AS SELECT shop, sum(amount) FROM plain GROUP BY shop;
RESET mvrewrite.auto_enable;
ANALYZE orders, by_shop, by_shop_day;
\pset format unaligned

-- Every outcome, the nearest first. The rewritten SQL runs and gives the same rows.
\set query 'SELECT shop, sum(amount) FROM orders GROUP BY shop'
SELECT view, block, outcome, reason, fix, cost < base_cost AS cheaper,
       CASE WHEN rewritten IS NOT NULL THEN test.base_rows(rewritten) = test.base_rows(:'query') END AS same
FROM mvrewrite.explain(:'query');

-- One row for each block.
\set query 'SELECT (SELECT count(*) FROM orders), (SELECT max(amount) FROM orders)'
SELECT view, block, outcome, test.base_rows(rewritten) = test.base_rows(:'query') AS same
FROM mvrewrite.explain(:'query') WHERE outcome = 'chosen';

-- A view may win one block and lose another.
SELECT view, block, outcome, reason
FROM mvrewrite.explain('SELECT (SELECT sum(amount) FROM orders WHERE day = 1), (SELECT sum(amount) FROM orders)')
WHERE outcome IN ('chosen', 'lost on cost') ORDER BY block, outcome;

-- Parameters, and statements that hold a query. Nothing is run.
SELECT view, outcome, rewritten LIKE '%$1%' AS has_parameter
FROM mvrewrite.explain('SELECT sum(amount) FROM orders WHERE day = $1') LIMIT 1;
SELECT view, outcome FROM mvrewrite.explain('INSERT INTO lonely SELECT count(*) FROM orders') LIMIT 1;
SELECT view, outcome FROM mvrewrite.explain('CREATE TABLE never AS SELECT count(*) FROM plain;') LIMIT 1;
SELECT count(*), to_regclass('never') FROM lonely;

-- Reasons that are about the statement or the settings.
SELECT view, outcome, code, reason, fix FROM mvrewrite.explain('SELECT count(*) FROM lonely');
SELECT view, outcome, code, reason FROM mvrewrite.explain('DELETE FROM orders') LIMIT 1;
SET mvrewrite.enabled = off;
SELECT view, outcome, code, reason, fix FROM mvrewrite.explain('SELECT count(*) FROM orders');
RESET mvrewrite.enabled;
SET mvrewrite.disabled_rules = match_views;
SELECT view, outcome, code, reason, fix FROM mvrewrite.explain('SELECT count(*) FROM orders') LIMIT 1;
RESET mvrewrite.disabled_rules;

-- The base can win on cost.
SET mvrewrite.cost_function = planner;
CREATE MATERIALIZED VIEW copy AS SELECT * FROM orders;
CREATE INDEX ON orders (amount);
ANALYZE copy;
SELECT view, outcome, code, reason, fix, cost > base_cost AS dearer
FROM mvrewrite.explain('SELECT sum(discount) FROM orders WHERE amount = 7') LIMIT 1;
DROP MATERIALIZED VIEW copy;
RESET mvrewrite.cost_function;

-- It leaves no lock for a refresh to wait for.
BEGIN;
SELECT count(*) > 0 FROM mvrewrite.explain('SELECT count(*) FROM orders');
SELECT count(*) > 0 FROM mvrewrite.trace('SELECT count(*) FROM orders');
SELECT relation::regclass FROM pg_locks JOIN pg_class c ON c.oid = relation
WHERE relkind = 'm' AND relnamespace = 'public'::regnamespace;
COMMIT;

-- The trace.
SELECT step, phase, pass, rule, ms >= 0 AS timed, note,
       test.base_rows(coalesce(query, 'SELECT 1')) AS rows
FROM mvrewrite.trace('WITH t AS (SELECT * FROM orders WHERE shop = 1 + 1) SELECT count(*) FROM t')
WHERE phase IS NULL OR rule IN ('inline_ctes', 'pull_up_subqueries', 'build_alternatives');

-- Bad input.
SELECT * FROM mvrewrite.explain('');
SELECT * FROM mvrewrite.explain('SELECT 1; SELECT 2');
SELECT * FROM mvrewrite.explain('VACUUM orders');
SELECT * FROM mvrewrite.explain('SELECT price FROM orders');
SELECT * FROM mvrewrite.trace('SELEC 1');
SELECT count(*) FROM mvrewrite.explain(NULL);

-- Both need the query's own privileges, and none on the views.
CREATE ROLE regress_explainer;
CREATE FUNCTION secret(bigint) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
REVOKE ALL ON FUNCTION secret FROM PUBLIC;
GRANT SELECT (shop) ON orders TO regress_explainer;
SET ROLE regress_explainer;
SELECT view, outcome FROM mvrewrite.explain('SELECT count(*) FROM orders') LIMIT 1;
SELECT * FROM mvrewrite.explain('SELECT sum(amount) FROM orders');
SELECT * FROM mvrewrite.explain('SELECT count(*) FROM plain');
SELECT * FROM mvrewrite.explain('SELECT secret(count(*)) FROM orders');
SELECT * FROM mvrewrite.trace('SELECT sum(amount) FROM orders');
RESET ROLE;
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
SET ROLE regress_explainer;
SELECT view, outcome, code, reason, fix FROM mvrewrite.explain('SELECT count(*) FROM orders');
RESET ROLE;

-- The SQL reads a live view's pending changes through a function, and stays right as writes go on.
ALTER TABLE orders DISABLE ROW LEVEL SECURITY;
SET client_min_messages = warning;
SELECT mvrewrite.enable('by_shop', live => true);
INSERT INTO orders VALUES (9, 1, 5, NULL);
\set query 'SELECT shop, count(*) FROM orders WHERE shop > 1 GROUP BY shop'
SELECT rewritten FROM mvrewrite.explain(:'query') WHERE outcome = 'chosen' \gset
SELECT substring(:'rewritten' FROM 'FROM \S+'), test.rows(:'rewritten'), test.base_rows(:'query');
DELETE FROM orders WHERE shop = 2;
SELECT test.rows(:'rewritten'), test.base_rows(:'query');
SELECT count(*) FROM mvrewrite.trace(:'query') WHERE query LIKE '%current_rows%';
SELECT * FROM mvrewrite.current_rows(NULL::by_day);
SELECT * FROM mvrewrite.current_rows(NULL::orders);
SELECT * FROM mvrewrite.current_rows(NULL::mvrewrite.changes);
SET ROLE regress_explainer;
SELECT * FROM mvrewrite.current_rows(NULL::by_shop);
RESET ROLE;
GRANT SELECT ON by_shop TO regress_explainer;
SET ROLE regress_explainer;
SELECT * FROM mvrewrite.current_rows(NULL::by_shop);
RESET ROLE;
GRANT SELECT ON orders TO regress_explainer;
SET ROLE regress_explainer;
SELECT * FROM mvrewrite.current_rows(NULL::by_shop) ORDER BY shop;
RESET ROLE;
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
SET ROLE regress_explainer;
SELECT * FROM mvrewrite.current_rows(NULL::by_shop);
RESET ROLE;

DROP TABLE orders, lonely CASCADE;
DROP FUNCTION secret;
DROP ROLE regress_explainer;
