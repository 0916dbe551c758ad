-- Each setting that bears on planning, also for plans that are already cached.
CREATE SCHEMA settings;
SET search_path = settings;
\pset format unaligned
\pset tuples_only on
CREATE TABLE sale (id int PRIMARY KEY, store int NOT NULL, qty int);
INSERT INTO sale SELECT i, i % 5, i % 7 FROM generate_series(1, 3000) i;
CREATE MATERIALIZED VIEW by_store AS SELECT store, count(*) FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW by_id AS SELECT id, sum(qty) FROM sale GROUP BY 1;
ANALYZE sale, by_store, by_id;
PREPARE total AS SELECT count(*) FROM sale;

SELECT name, boot_val, context FROM pg_settings WHERE name LIKE 'mvrewrite.%' ORDER BY name COLLATE "C";
SET mvrewrite.enable = off;

SELECT test.views('EXECUTE total');
SET mvrewrite.enabled = off;
SELECT test.views('EXECUTE total');
RESET mvrewrite.enabled;
SELECT test.views('EXECUTE total');

PREPARE few AS SELECT sum(qty) FROM sale WHERE id BETWEEN 7 AND 9;
SELECT test.views('EXECUTE few');
SET mvrewrite.cost_function = planner;
SELECT test.views('EXECUTE few');
RESET mvrewrite.cost_function;
SELECT test.views('EXECUTE few');

SET mvrewrite.disabled_rules = optimization;
SELECT test.views('EXECUTE total');
RESET mvrewrite.disabled_rules;

SET mvrewrite.auto_enable = off;
CREATE TABLE stock AS SELECT 1 AS qty;
CREATE MATERIALIZED VIEW top_qty AS SELECT max(qty) FROM stock;
RESET mvrewrite.auto_enable;
SELECT test.views('SELECT max(qty) FROM stock');
SELECT mvrewrite.enable('top_qty');
SELECT test.views('SELECT max(qty) FROM stock');

-- The view holds 3000 rows, the table 2000.
DELETE FROM sale WHERE id > 2000;
EXECUTE total;
SET mvrewrite.max_staleness = '1h';
EXECUTE total;
SET mvrewrite.max_staleness = '1ms';
SELECT pg_sleep(0.01);
EXECUTE total;
SET mvrewrite.max_staleness = -1;
EXECUTE total;

-- Old data never reaches a statement that writes, or a constraint.
CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM sale); END';
CREATE TABLE seen (how text, n bigint CHECK (total() = 2000));
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE NOTICE 'at commit: %', total(); RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER tell AFTER INSERT ON seen INITIALLY DEFERRED
FOR EACH ROW WHEN (NEW.how = 'insert') EXECUTE FUNCTION tell();
INSERT INTO seen SELECT 'insert', count(*) FROM sale;
INSERT INTO seen VALUES ('function', total());
DO $$ BEGIN
    INSERT INTO seen VALUES ('failed', total() / 0);
EXCEPTION WHEN division_by_zero THEN RAISE NOTICE 'after a failed write: %', total(); END $$;
WITH added AS (INSERT INTO seen VALUES ('cte', total())) SELECT count(*) FROM sale;
COPY seen FROM stdin;
copy	2000
\.
CREATE TABLE filled AS SELECT count(*) FROM sale;
CREATE TABLE executed AS EXECUTE total;
SELECT * FROM seen UNION ALL SELECT 'create', * FROM filled UNION ALL SELECT 'execute', * FROM executed;
-- The function's plan was made where it had to be exact.
SELECT total();
RESET mvrewrite.max_staleness;
SELECT total();

CREATE UNLOGGED TABLE feed (source int);
INSERT INTO feed VALUES (1);
CREATE MATERIALIZED VIEW by_source AS SELECT source, count(*) FROM feed GROUP BY 1;
PREPARE fed AS SELECT count(*) FROM feed;
SELECT test.views('EXECUTE fed');
SET mvrewrite.trust_unknown = on;
SELECT test.views('EXECUTE fed');
SELECT test.views('INSERT INTO filled SELECT count(*) FROM feed');
RESET mvrewrite.trust_unknown;
SELECT test.views('EXECUTE fed');

CREATE ROLE regress_settings_user;
SET ROLE regress_settings_user;
SET mvrewrite.max_staleness = -1;
SET mvrewrite.trust_unknown = on;
RESET ROLE;
DROP ROLE regress_settings_user;

-- A simplified plan depends on the constraints of its tables.
CREATE TABLE plain (a int NOT NULL);
INSERT INTO plain VALUES (1);
PREPARE nulls AS SELECT * FROM (SELECT a + 1 AS b FROM plain OFFSET 0) s WHERE b IS NULL;
SELECT count(*) FROM test.scanned('EXECUTE nulls');
SET mvrewrite.simplify_all = on;
SELECT count(*) FROM test.scanned('EXECUTE nulls');
ALTER TABLE plain ALTER a DROP NOT NULL;
INSERT INTO plain VALUES (NULL);
SELECT count(*) FROM test.scanned('EXECUTE nulls');

-- PL/pgSQL evaluates an expression without the executor.
DO $$ DECLARE x int := 1; BEGIN x := coalesce(2, x); RAISE NOTICE '%', x; END $$;

SET client_min_messages = warning;
DROP SCHEMA settings CASCADE;
