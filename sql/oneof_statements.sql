-- Every kind of statement that has a query in it.
CREATE SCHEMA statements;
SET search_path = statements;
\pset format unaligned
\pset tuples_only on
CREATE TABLE store (id int PRIMARY KEY, name text, sold bigint);
CREATE TABLE sale (id int PRIMARY KEY, store int NOT NULL, qty int NOT NULL);
INSERT INTO store SELECT i, 'store ' || i FROM generate_series(0, 2) i;
INSERT INTO sale SELECT i, i % 3, i % 7 FROM generate_series(1, 300) i;
CREATE MATERIALIZED VIEW by_store AS SELECT store, count(*) AS n, sum(qty) AS qty FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW big_sale AS SELECT id, qty FROM sale WHERE id > 297;
ANALYZE store, sale, by_store, big_sale;

-- How often views were read since the last call.
CREATE FUNCTION hits() RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE total bigint := (SELECT sum(hits) FROM mvrewrite.views WHERE view IN ('by_store'::regclass, 'big_sale'));
BEGIN
    PERFORM mvrewrite.reset_counters();
    RETURN 'hits: ' || total;
END $$;

-- Names and types are the base's, and a sort key stays hidden.
\pset tuples_only off
SELECT store AS shop, sum(qty)::numeric(6, 1) AS total FROM sale GROUP BY 1 ORDER BY count(*), 1;
SELECT store AS shop, sum(qty)::numeric(6, 1) AS total FROM sale GROUP BY 1 \gdesc
\pset tuples_only on
SELECT hits();

COPY (SELECT store, count(*) FROM sale GROUP BY 1 ORDER BY 1) TO stdout;
CREATE TABLE totals AS SELECT store, sum(qty) AS qty FROM sale GROUP BY 1;
SELECT count(*) AS n INTO counted FROM sale;
INSERT INTO totals SELECT -1, sum(qty) FROM sale RETURNING *;
UPDATE store SET sold = t.qty FROM (SELECT store, sum(qty) AS qty FROM sale GROUP BY 1) t WHERE t.store = id;
SELECT :ROW_COUNT;
DELETE FROM totals WHERE qty = (SELECT sum(qty) FROM sale) RETURNING store;
MERGE INTO totals USING (SELECT store, count(*) AS n FROM sale GROUP BY 1) t ON t.store = totals.store
WHEN MATCHED THEN UPDATE SET qty = n;
WITH gone AS (DELETE FROM totals WHERE store = 0 RETURNING qty) SELECT qty, (SELECT count(*) FROM sale) FROM gone;
INSERT INTO store SELECT store, 'new', count(*) FROM sale WHERE store = 2 GROUP BY 1
ON CONFLICT (id) DO UPDATE SET sold = store.sold + excluded.sold;
SELECT hits();
SELECT * FROM store ORDER BY 1;
SELECT * FROM totals, counted ORDER BY 1;

CREATE FUNCTION in_sql(int) RETURNS bigint LANGUAGE sql AS 'SELECT sum(qty) FROM sale WHERE store = $1';
CREATE FUNCTION in_plpgsql() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE one record; n bigint;
BEGIN
    FOR one IN SELECT store, count(*) FROM sale GROUP BY 1 ORDER BY 1 LOOP
        SELECT sum(qty) INTO n FROM sale WHERE store = one.store;
        RETURN NEXT one || ' ' || n;
    END LOOP;
END $$;
SELECT in_sql(i) FROM generate_series(0, 2) i;
SELECT in_plpgsql();
SELECT hits();

-- A procedure may commit in the middle of a loop over a view's rows.
DO $$
DECLARE one record;
BEGIN
    FOR one IN SELECT store FROM sale GROUP BY 1 ORDER BY 1 LOOP
        COMMIT;
        RAISE NOTICE '%', one;
    END LOOP;
END $$;
SELECT hits();

-- A set-returning SQL function is inlined first. The plan depends on it.
CREATE FUNCTION sales_of(wanted int, least_id int DEFAULT 0) RETURNS SETOF sale STABLE LANGUAGE sql
AS 'SELECT * FROM sale WHERE store = wanted';
PREPARE inlined AS SELECT count(*) FROM sales_of(wanted => 1);
EXECUTE inlined;
SELECT hits();
CREATE OR REPLACE FUNCTION sales_of(wanted int, least_id int DEFAULT 0) RETURNS SETOF sale STABLE LANGUAGE sql
AS 'SELECT * FROM sale WHERE store <> wanted';
EXECUTE inlined;
CREATE FUNCTION countdown(n int) RETURNS SETOF bigint STABLE LANGUAGE sql AS $$
SELECT CASE WHEN n > 0 THEN (SELECT * FROM countdown(n - 1)) ELSE (SELECT count(*) FROM sale) END $$;
SELECT * FROM countdown(2);
SELECT hits();

-- Cursors scroll if the base would.
BEGIN;
DECLARE implicit CURSOR FOR SELECT store, count(*) FROM sale GROUP BY 1 ORDER BY 2, 1;
FETCH LAST FROM implicit;
FETCH BACKWARD ALL FROM implicit;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT sum(qty) FROM sale;
FETCH held;
COMMIT;
FETCH FIRST FROM held;
CLOSE held;
SELECT hits();

-- A cursor on a table's rows is one that WHERE CURRENT OF can use.
SELECT test.views('SELECT qty FROM sale WHERE id > 298');
SELECT hits();
BEGIN;
DECLARE updatable CURSOR FOR SELECT qty FROM sale WHERE id > 299;
FETCH updatable;
DELETE FROM sale WHERE CURRENT OF updatable RETURNING id;
ROLLBACK;
SELECT hits();

-- A statement still says that it locks rows.
CREATE FUNCTION locking() RETURNS int STABLE LANGUAGE plpgsql AS $$
BEGIN RETURN (SELECT id FROM store WHERE sold < (SELECT sum(qty) FROM sale) LIMIT 1 FOR UPDATE); END $$;
\set VERBOSITY sqlstate
SELECT locking();
\set VERBOSITY default

-- The privileges are those of the statement, plain views and inlined functions included.
CREATE ROLE regress_statements_reader;
GRANT USAGE ON SCHEMA statements TO regress_statements_reader;
CREATE VIEW sales AS SELECT * FROM sale;
GRANT SELECT ON sales TO regress_statements_reader;
PREPARE through_view AS SELECT count(*) FROM sales;
SET ROLE regress_statements_reader;
EXECUTE through_view;
EXECUTE inlined;
INSERT INTO counted SELECT count(*) FROM sales;
SELECT hits();
RESET ROLE;
EXECUTE inlined;
REVOKE SELECT ON sales FROM regress_statements_reader;
SET ROLE regress_statements_reader;
EXECUTE through_view;
RESET ROLE;
SELECT hits();

-- A parallel branch.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE reading AS SELECT i % 5000 AS sensor, i AS value FROM generate_series(1, 10000) i;
CREATE MATERIALIZED VIEW by_sensor AS SELECT sensor, sum(value) FROM reading GROUP BY 1;
ANALYZE reading, by_sensor;
DO $$
DECLARE plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) SELECT sum(value) FROM reading' INTO plan;
    RAISE NOTICE '%', jsonb_path_query_array(plan, 'strict $.** ? (@."Parallel Aware" == true)."Relation Name"');
END $$;
SELECT sum(value) FROM reading;

SET client_min_messages = warning;
DROP SCHEMA statements CASCADE;
DROP ROLE regress_statements_reader;
