-- A branch lives outside the plan cache's locks, and is swapped in at executor start.
CREATE TABLE store (id int PRIMARY KEY, region text NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE store_low PARTITION OF store FOR VALUES FROM (0) TO (5);
CREATE TABLE store_high PARTITION OF store FOR VALUES FROM (5) TO (10);
CREATE TABLE sale (id int PRIMARY KEY, store_id int NOT NULL, qty int NOT NULL);
INSERT INTO store SELECT i, 'r' || i % 2 FROM generate_series(0, 9) i;
INSERT INTO sale SELECT i, i % 10, i % 7 FROM generate_series(1, 500) i;
CREATE MATERIALIZED VIEW by_store AS SELECT store_id, count(*) AS n, sum(qty) AS qty FROM sale GROUP BY 1;
CREATE INDEX by_store_index ON by_store (store_id);
ANALYZE store, sale, by_store;

-- case: queries do not wait for the rebuild of a view's index
SET enable_seqscan = off;
PREPARE q AS SELECT sum(qty) FROM sale WHERE store_id = 3;
-- expect: view
EXECUTE q;
-- connection: b
BEGIN;
REINDEX INDEX by_store_index;
-- connection: a
-- expect: base
EXECUTE q;
-- expect: base
SELECT sum(qty) FROM sale WHERE store_id = 4;
-- connection: b
ROLLBACK;
-- connection: a
-- expect: view
EXECUTE q;

-- case: a view's index is not held beyond the statement
SET enable_seqscan = off;
BEGIN;
-- expect: view
SELECT (SELECT sum(qty) FROM sale WHERE store_id = 3), (SELECT count(*) FROM sale WHERE store_id = s.id) FROM store s;
-- connection: b
REFRESH MATERIALIZED VIEW by_store;
-- connection: a
COMMIT;

-- case: a plan made during a refresh that is rolled back
-- connection: c
BEGIN;
INSERT INTO store_low SELECT 0, 'x' WHERE txid_current() < 0;
-- connection: b
BEGIN;
REFRESH MATERIALIZED VIEW by_store;
-- connection: a
PREPARE q AS SELECT count(*) FROM sale;
-- expect: base
EXECUTE q;
-- connection: b
ROLLBACK;
-- connection: a
-- expect: view
EXECUTE q;
-- connection: c
COMMIT;

-- case: a partition that a branch joins is replaced
PREPARE q AS SELECT region, sum(qty) FROM sale JOIN store ON store.id = store_id GROUP BY 1;
BEGIN;
-- expect: view
EXECUTE q;
DROP TABLE store_high;
-- expect: view
EXECUTE q;
CREATE TABLE store_rest PARTITION OF store DEFAULT;
INSERT INTO store VALUES (7, 'r7');
-- expect: view
EXECUTE q;
COMMIT;

-- case: a base that was planned late follows its indexes and functions
CREATE FUNCTION scale() RETURNS int STABLE LANGUAGE sql AS 'SELECT 2';
CREATE FUNCTION scaled(bigint) RETURNS bigint STABLE LANGUAGE sql AS 'SELECT $1 * scale()';
CREATE INDEX sale_index ON sale (store_id);
SET enable_seqscan = off;
PREPARE q AS SELECT scaled(sum(qty)) FROM sale WHERE store_id = 3;
-- expect: same
EXECUTE q;
DELETE FROM sale WHERE id = 3;
-- expect: same
EXECUTE q;
-- connection: b
CREATE OR REPLACE FUNCTION scale() RETURNS int STABLE LANGUAGE sql AS 'SELECT 3';
-- connection: a
-- expect: same
EXECUTE q;
-- connection: b
DROP INDEX sale_index;
-- connection: a
-- expect: same
EXECUTE q;

-- case: one plan runs inside itself while its view goes stale
CREATE FUNCTION walk(depth int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE one record; total bigint := 0;
BEGIN
  FOR one IN SELECT store_id, sum(qty) AS qty FROM sale WHERE store_id < 2 GROUP BY 1 ORDER BY 1 LOOP
    total := total + one.qty;
    IF depth = 1 THEN DELETE FROM sale WHERE id = 10 + one.store_id; END IF;
    IF depth > 0 THEN total := total + walk(depth - 1); END IF;
  END LOOP;
  RETURN total;
END $$;
-- expect: same
SELECT walk(3);

-- case: a cursor scrolls as the base would, whatever the view's plan
CREATE TABLE tag (id int NOT NULL);
INSERT INTO tag SELECT i % 10 FROM generate_series(1, 5000) i;
CREATE MATERIALIZED VIEW tags AS SELECT id, count(*) AS n FROM tag GROUP BY 1;
CREATE INDEX ON tags (n);
ANALYZE tag, tags;
BEGIN;
DECLARE sorted CURSOR FOR SELECT sum(id) FROM tag GROUP BY id ORDER BY 1;
-- expect: same ordered
FETCH LAST FROM sorted;
-- expect: same ordered
FETCH BACKWARD 3 FROM sorted;
DECLARE hashed CURSOR FOR SELECT id, count(*) FROM tag GROUP BY 1;
-- expect: same
FETCH ALL FROM hashed;
-- expect: error
FETCH BACKWARD 1 FROM hashed;
ROLLBACK;

-- case: an error in a subtransaction leaves no lock
CREATE FUNCTION failing() RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  PERFORM 1 / (count(*) - 50) FROM sale GROUP BY store_id;
  RETURN 0;
EXCEPTION WHEN division_by_zero THEN RETURN 1;
END $$;
BEGIN;
-- expect: same
SELECT sum(failing()) FROM generate_series(1, 10);
-- connection: b
REFRESH MATERIALIZED VIEW by_store;
-- connection: a
COMMIT;

-- case: column privileges and generated columns of a target table
CREATE TABLE summary (store_id int PRIMARY KEY, qty bigint, twice bigint GENERATED ALWAYS AS (qty * 2) STORED, note text);
INSERT INTO summary SELECT id FROM store;
CREATE VIEW open_summary AS SELECT * FROM summary WHERE store_id < 5 WITH CHECK OPTION;
CREATE ROLE clerk;
GRANT SELECT ON sale, summary, open_summary TO clerk;
GRANT UPDATE (qty) ON open_summary TO clerk;
SET ROLE clerk;
-- expect: same
UPDATE open_summary s SET qty = t.qty FROM (SELECT store_id, sum(qty) AS qty FROM sale GROUP BY 1) t
WHERE t.store_id = s.store_id RETURNING s.*;
-- expect: error
UPDATE open_summary SET note = (SELECT count(*) FROM sale);
-- expect: error
UPDATE summary SET qty = (SELECT count(*) FROM sale);

-- case: rules, and a routed insert
CREATE TABLE audit (n bigint);
CREATE RULE audited AS ON INSERT TO store DO ALSO INSERT INTO audit SELECT count(*) FROM sale;
DELETE FROM store;
-- expect: same
INSERT INTO store SELECT store_id, sum(qty) FROM sale GROUP BY 1 RETURNING tableoid::regclass::text, *;
-- expect: same
SELECT * FROM audit;

-- case: the whole row of an inlined function
CREATE FUNCTION totals() RETURNS TABLE (store_id int, qty bigint) STABLE LANGUAGE sql
AS 'SELECT store_id, sum(qty) FROM sale GROUP BY 1';
CREATE FUNCTION sales(int) RETURNS SETOF sale STABLE LANGUAGE sql AS 'SELECT * FROM sale WHERE store_id = $1';
CREATE FUNCTION counts() RETURNS SETOF bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM sale GROUP BY store_id';
-- expect: view
SELECT t, to_json(t)::text FROM totals() t;
-- expect: same
SELECT s, pg_typeof(s)::text, (SELECT count(*) FROM sale) FROM sales(3) s;
-- expect: view
SELECT c FROM counts() c;
-- expect: same
SELECT store.id, t FROM store LEFT JOIN LATERAL sales(store.id + 5) t ON t.id < 10, (SELECT count(*) FROM sale) n;
-- expect: same
SELECT * FROM totals() WITH ORDINALITY t WHERE false;
