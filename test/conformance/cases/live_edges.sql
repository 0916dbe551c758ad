-- Ways to write, and changes of schema, that a live view must survive or notice.
CREATE TABLE shop (id int PRIMARY KEY, name text NOT NULL, rate int NOT NULL);
CREATE TABLE sale (id int PRIMARY KEY, shop int REFERENCES shop ON DELETE CASCADE ON UPDATE CASCADE,
                   qty int, note text, amount numeric);
INSERT INTO shop SELECT i, 's' || i % 3, i FROM generate_series(1, 6) i;
INSERT INTO sale SELECT i, nullif(i % 6, 0), 1 + i % 7, 'n' || i % 4, 1.5 FROM generate_series(1, 300) i;
CREATE MATERIALIZED VIEW v AS SELECT shop, count(*) AS n, count(qty) AS c, sum(qty) AS qty FROM sale GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);

-- case: merge, upsert and writable CTEs
MERGE INTO sale USING (VALUES (1, 0), (2, 50), (900, 9)) s (id, qty) ON sale.id = s.id
WHEN MATCHED AND s.qty = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET qty = s.qty
WHEN NOT MATCHED THEN INSERT VALUES (s.id, 6, s.qty);
INSERT INTO sale VALUES (3, 1, 1), (901, 1, 1) ON CONFLICT (id) DO UPDATE SET qty = sale.qty + 100;
WITH gone AS (DELETE FROM sale WHERE id BETWEEN 10 AND 20 RETURNING *),
     more AS (INSERT INTO sale VALUES (902, 2, 2)), most AS (UPDATE sale SET qty = 0 WHERE id = 30)
INSERT INTO sale SELECT id + 1000, 6, qty FROM gone;
WITH more AS (INSERT INTO sale VALUES (903, 2, 2))
MERGE INTO sale USING (VALUES (904)) s (id) ON sale.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 3, 3);
-- expect: view without sale
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;

-- case: copy, cascades and the replica role
COPY sale (id, shop, qty) FROM PROGRAM 'seq 1000 3000 | sed "s/$/,6,2/"' (FORMAT csv);
DELETE FROM shop WHERE id IN (1, 2);
UPDATE shop SET id = id + 10 WHERE id IN (3, 4);
SET session_replication_role = replica;
UPDATE sale SET qty = 9 WHERE id % 10 = 0;
RESET session_replication_role;
-- expect: view without sale
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;

-- case: a trigger that reads in mid-statement, and writes in a failing subtransaction
CREATE TABLE seen (total bigint);
CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen SELECT sum(qty) FROM sale; BEGIN UPDATE sale SET qty = 77 WHERE id = 5; PERFORM 1 / 0; EXCEPTION WHEN division_by_zero THEN NULL; END; RETURN NEW; END $$;
CREATE TRIGGER a BEFORE INSERT ON sale FOR EACH ROW EXECUTE FUNCTION look();
CREATE TRIGGER b AFTER INSERT ON sale FOR EACH ROW EXECUTE FUNCTION look();
CREATE TRIGGER c AFTER INSERT ON sale REFERENCING NEW TABLE AS fresh FOR EACH STATEMENT EXECUTE FUNCTION look();
CREATE TRIGGER z AFTER INSERT ON sale REFERENCING NEW TABLE AS fresh FOR EACH STATEMENT EXECUTE FUNCTION look();
INSERT INTO sale VALUES (901, 1, 10), (902, 1, 100);
-- expect: same
SELECT * FROM seen;
-- expect: view
SELECT sum(qty) FROM sale;

-- case: a cursor keeps its snapshot
INSERT INTO sale VALUES (901, 1, 10);
BEGIN;
DECLARE early CURSOR FOR SELECT sum(qty) FROM sale;
DELETE FROM sale WHERE id < 50;
-- connection: b
INSERT INTO sale VALUES (902, 1, 10);
SELECT mvrewrite.refresh('v');
-- connection: a
-- expect: same
FETCH early;
-- expect: view
SELECT sum(qty) FROM sale;
COMMIT;

-- case: a statement that writes the table it reads
INSERT INTO sale VALUES (901, 1, 10);
INSERT INTO sale SELECT 1000 + shop, shop, sum(qty) FROM sale WHERE shop > 0 GROUP BY shop;
-- expect: view
SELECT shop, sum(qty) FROM sale GROUP BY 1;

-- case: a fold that is rolled back, and one of its own transaction's writes
BEGIN;
INSERT INTO sale VALUES (901, 1, 10);
SAVEPOINT s;
SELECT mvrewrite.refresh('v');
ROLLBACK TO s;
-- expect: view
SELECT sum(qty) FROM sale;
SELECT mvrewrite.refresh('v');
DELETE FROM sale WHERE id < 9;
-- expect: view
SELECT sum(qty) FROM sale;
COMMIT;
-- expect: view
SELECT sum(qty) FROM sale;

-- case: a prepared statement follows the changes
PREPARE p (int) AS SELECT count(*), sum(qty) FROM sale WHERE shop = $1;
SET plan_cache_mode = force_generic_plan;
-- expect: view
EXECUTE p(1);
INSERT INTO sale VALUES (901, 1, 10);
-- expect: view
EXECUTE p(1);
DELETE FROM sale WHERE id < 40;
-- expect: view
EXECUTE p(1);
SELECT mvrewrite.refresh('v');
-- expect: view
EXECUTE p(1);

-- case: no error from a row that is gone
CREATE MATERIALIZED VIEW w AS SELECT shop, count(*) AS n, sum(100 / qty) AS share FROM sale GROUP BY 1;
SELECT mvrewrite.enable('w', live => true);
INSERT INTO sale VALUES (901, 1, 0);
DELETE FROM sale WHERE id = 901 OR shop = 2;
-- expect: view
SELECT shop, sum(100 / qty) FROM sale GROUP BY 1;
-- expect: view
SELECT shop, count(*) FROM sale WHERE 10 / (shop - 2) > 0 GROUP BY 1;

-- case: no error from rows that never met
INSERT INTO shop VALUES (7, 'closed', 0);
CREATE MATERIALIZED VIEW w AS
SELECT h.name, count(*) AS n, sum(s.qty / h.rate) AS q FROM sale s JOIN shop h ON h.id = s.shop GROUP BY 1;
SELECT mvrewrite.enable('w', live => true);
CREATE MATERIALIZED VIEW x AS
SELECT h.name, count(*) AS n FROM sale s JOIN shop h ON h.id = s.shop AND s.qty / h.rate < 2 GROUP BY 1;
SELECT mvrewrite.enable('x', live => true);
UPDATE shop SET rate = 1 WHERE id = 7;
INSERT INTO sale VALUES (901, 7, 5);
-- expect: view
SELECT h.name, sum(s.qty / h.rate) FROM sale s JOIN shop h ON h.id = s.shop GROUP BY 1;
-- expect: same
SELECT h.name, count(*) FROM sale s JOIN shop h ON h.id = s.shop AND s.qty / h.rate < 2 GROUP BY 1;

-- case: keys that are equal but not identical
INSERT INTO sale VALUES (901, 1, 1, '', 2.50);
CREATE MATERIALIZED VIEW w AS SELECT amount, count(*) AS n FROM sale GROUP BY 1;
SELECT mvrewrite.enable('w', live => true);
UPDATE sale SET amount = 2.5 WHERE id = 901;
-- expect: view
-- wrong: SELECT * FROM w
SELECT amount, count(*) FROM sale GROUP BY 1;

-- case: toasted values, and one too large to log
CREATE MATERIALIZED VIEW w AS SELECT id, note FROM sale WHERE qty > 1;
CREATE UNIQUE INDEX ON w (id);
SELECT mvrewrite.enable('w', live => true);
UPDATE sale SET note = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 2000) i) WHERE id < 4;
UPDATE sale SET note = repeat('x', 50000) WHERE id = 2;
-- expect: view
SELECT id, md5(note) FROM sale WHERE qty > 1;
SELECT mvrewrite.refresh('w');
UPDATE sale SET id = -id WHERE id < 3;
SELECT mvrewrite.refresh('w');
-- expect: view
SELECT id, md5(note) FROM sale WHERE qty > 1;
UPDATE sale SET note = repeat('y', 2000000) WHERE id = 3;
-- expect: same
SELECT id, md5(note) FROM sale WHERE qty > 1;

-- case: constraints newer than the refresh
DELETE FROM sale WHERE shop IS NULL;
ALTER TABLE sale ALTER shop SET NOT NULL;
-- expect: view
SELECT shop, count(*) FROM sale GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view
SELECT shop, count(*) FROM sale GROUP BY 1;

-- case: an outer join whose key was not unique at the refresh
CREATE TABLE alias (shop int CONSTRAINT one UNIQUE, name text);
CREATE MATERIALIZED VIEW w AS SELECT a.name, count(*) AS n FROM sale s LEFT JOIN alias a USING (shop) GROUP BY 1;
SELECT mvrewrite.enable('w', live => true);
ALTER TABLE alias DROP CONSTRAINT one;
INSERT INTO alias VALUES (1, 'a'), (1, 'b');
-- expect: same
SELECT a.name, count(*) FROM sale s LEFT JOIN alias a USING (shop) GROUP BY 1;
REFRESH MATERIALIZED VIEW w;
DELETE FROM alias;
ALTER TABLE alias ADD UNIQUE (shop);
-- expect: same
SELECT a.name, count(*) FROM sale s LEFT JOIN alias a USING (shop) GROUP BY 1;

-- case: columns come and go between batches
CREATE MATERIALIZED VIEW w AS SELECT note, count(*) AS n FROM sale GROUP BY 1;
INSERT INTO sale VALUES (901, 1, 10, 'early');
SELECT mvrewrite.enable('w', live => true);
UPDATE sale SET note = 'late', qty = 3 WHERE id < 9;
-- expect: view
SELECT note, count(*) FROM sale GROUP BY 1;
DROP MATERIALIZED VIEW w;
ALTER TABLE sale DROP COLUMN note, ADD COLUMN extra int DEFAULT 4;
ALTER TABLE sale RENAME qty TO quantity;
DELETE FROM sale WHERE id > 290;
-- expect: view
SELECT shop, sum(quantity) FROM sale GROUP BY 1;

-- case: an ordinary view beside a live one
CREATE MATERIALIZED VIEW w AS SELECT note, count(*) AS n FROM sale GROUP BY 1;
UPDATE sale SET amount = 7;
-- expect: view
SELECT note, count(*) FROM sale GROUP BY 1;
UPDATE sale SET note = 'changed' WHERE id = 1;
SELECT mvrewrite.refresh('v');
-- expect: base
SELECT note, count(*) FROM sale GROUP BY 1;

-- case: a view that is created while an update of its column is in flight
BEGIN;
UPDATE sale SET note = 'changed' WHERE id = 1;
-- connection: b
CREATE MATERIALIZED VIEW w AS SELECT note, count(*) AS n FROM sale GROUP BY 1;
-- connection: a
COMMIT;
-- expect: base
-- wrong: SELECT * FROM w
SELECT note, count(*) FROM sale GROUP BY 1;
-- expect: view
SELECT sum(qty) FROM sale;

-- case: serializable writers do not conflict over the log
BEGIN ISOLATION LEVEL SERIALIZABLE;
INSERT INTO sale (id, qty) VALUES (901, 1);
-- connection: b
BEGIN ISOLATION LEVEL SERIALIZABLE;
INSERT INTO sale (id, qty) VALUES (902, 1);
-- connection: a
INSERT INTO sale (id, qty) VALUES (903, 1);
COMMIT;
-- connection: b
INSERT INTO sale (id, qty) VALUES (904, 1);
COMMIT;
-- expect: view
SELECT sum(qty) FROM sale;

-- case: keys of other types, and a query that reads no column
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 100);
CREATE TABLE odd (m mood, p pair, s small, c char(3), w varchar(9), x point);
INSERT INTO odd VALUES ('low', (1, NULL), 1, 'a', 'a', '1,1'), (NULL, (NULL, NULL), 2, NULL, 'b', NULL), ('low', NULL, 3, 'a', NULL, NULL);
INSERT INTO odd TABLE odd;
CREATE MATERIALIZED VIEW w AS SELECT m, p, s, c, 1 AS one, count(*) AS n, sum(s), max(w) FROM odd GROUP BY 1, 2, 3, 4, 5;
CREATE MATERIALIZED VIEW x AS SELECT s, x FROM odd WHERE s < 3;
SELECT mvrewrite.enable('w', live => true), mvrewrite.enable('x', live => true);
DELETE FROM odd WHERE ctid IN ('(0,1)', '(0,2)', '(0,3)', '(0,6)');
INSERT INTO odd VALUES ('high', (NULL, NULL), 2, NULL, 'c', '2,2');
-- expect: view
SELECT m, p, s, c, count(*), sum(s), max(w) FROM odd GROUP BY 1, 2, 3, 4;
SELECT mvrewrite.refresh('w');
-- expect: view
SELECT m, p, s, c, count(*), sum(s), max(w) FROM odd GROUP BY 1, 2, 3, 4;
DROP MATERIALIZED VIEW w;
SELECT * FROM mvrewrite.explain('SELECT s, x FROM odd WHERE s < 3');
-- expect: view
SELECT s, x FROM odd WHERE s < 3;
-- expect: view
SELECT count(*) FROM odd WHERE s < 3;

-- case: disabled triggers and a new child
ALTER TABLE sale DISABLE TRIGGER ALL;
INSERT INTO sale VALUES (901, 1, 10);
ALTER TABLE sale ENABLE TRIGGER ALL;
-- expect: same
SELECT sum(qty) FROM sale;
SELECT mvrewrite.refresh('v');
INSERT INTO sale VALUES (902, 1, 10);
-- expect: view
SELECT sum(qty) FROM sale;
CREATE TABLE old_sale (more int) INHERITS (sale);
INSERT INTO old_sale VALUES (1, 1, 1000);
UPDATE sale SET qty = qty + 1 WHERE id = 1;
-- expect: same
SELECT sum(qty) FROM sale;
SELECT mvrewrite.refresh('v');
CREATE MATERIALIZED VIEW w AS SELECT max(qty) AS most FROM ONLY sale;
SELECT mvrewrite.enable('w', live => true);
UPDATE sale SET qty = qty + 50 WHERE id = 1;
-- expect: view
SELECT sum(qty) FROM sale;
-- expect: view
SELECT max(qty) FROM ONLY sale;

-- case: a query that also names the view
INSERT INTO sale VALUES (901, 1, 10);
-- expect: view without sale
SELECT (SELECT sum(n) FROM v), (SELECT count(*) FROM sale), (SELECT min(v::text) FROM v WHERE v IS NOT NULL);

-- case: a view on a live view
CREATE MATERIALIZED VIEW w AS SELECT sum(n) AS n FROM v;
INSERT INTO sale VALUES (901, 1, 10);
-- expect: view
SELECT count(*) FROM sale;
SELECT mvrewrite.refresh('v');
REFRESH MATERIALIZED VIEW v;
-- expect: same
SELECT sum(n) FROM v;

-- case: another time zone
CREATE TABLE hit (at timestamptz NOT NULL);
SET TimeZone = 'Asia/Tokyo';
CREATE MATERIALIZED VIEW w AS SELECT at::date AS day, count(*) AS n FROM hit GROUP BY 1;
SELECT mvrewrite.enable('w', live => true);
INSERT INTO hit VALUES ('2024-01-01 20:00+00');
SET TimeZone = 'UTC';
-- expect: same
SELECT at::date, count(*) FROM hit GROUP BY 1;
SELECT mvrewrite.refresh('w');
SET TimeZone = 'Asia/Tokyo';
-- expect: view
SELECT at::date, count(*) FROM hit GROUP BY 1;

-- case: rewrites on top of the pending changes
DELETE FROM sale WHERE shop = 3 OR id < 20;
-- expect: view without sale
SELECT h.name, sum(s.qty), count(*) FROM sale s JOIN shop h ON h.id = s.shop GROUP BY ROLLUP (1);
-- expect: view without sale
SELECT id, (SELECT sum(qty) FROM sale WHERE shop = shop.id) FROM shop;
-- expect: view without sale
SELECT shop, rank() OVER (ORDER BY sum(qty)), sum(qty) / (SELECT sum(qty) FROM sale)::numeric FROM sale GROUP BY 1;
-- expect: view without sale
SELECT DISTINCT shop FROM sale;

-- case: a snapshot from the middle of a write sees rows but not their batch
CREATE TABLE ledger (amount int NOT NULL);
INSERT INTO ledger VALUES (1);
CREATE MATERIALIZED VIEW ledger_total AS SELECT count(*) AS n FROM ledger;
SELECT mvrewrite.enable('ledger_total', live => true);
CREATE FUNCTION entries() RETURNS bigint STABLE LANGUAGE plpgsql AS $$
BEGIN RETURN (SELECT count(*) FROM ledger); END $$;
CREATE FUNCTION open_midway() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE later refcursor := 'midway';
BEGIN
  IF NEW.amount = 4 THEN OPEN later FOR SELECT entries() FROM generate_series(1, 1); END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER open_midway BEFORE INSERT ON ledger FOR EACH ROW EXECUTE FUNCTION open_midway();
BEGIN;
INSERT INTO ledger VALUES (2), (3), (4);
-- expect: same
FETCH ALL FROM midway;
-- expect: view
SELECT count(*) FROM ledger;
COMMIT;

-- case: a refresh inside a trigger sees rows that are not logged yet
CREATE FUNCTION renew() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN REFRESH MATERIALIZED VIEW v; RETURN NEW; END $$;
CREATE TRIGGER a AFTER INSERT ON sale FOR EACH STATEMENT EXECUTE FUNCTION renew();
INSERT INTO sale VALUES (901, 1, 10), (902, 1, 100);
-- expect: same
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;
CREATE TRIGGER b BEFORE UPDATE ON sale FOR EACH ROW EXECUTE FUNCTION renew();
UPDATE sale SET qty = 0 WHERE id > 900;
-- expect: same
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;
CREATE TRIGGER c AFTER DELETE ON shop FOR EACH STATEMENT EXECUTE FUNCTION renew();
DELETE FROM shop WHERE id = 2;
-- expect: same
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;
REFRESH MATERIALIZED VIEW v;
DELETE FROM sale WHERE id = 1;
-- expect: view without sale
SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1;

-- case: a view becomes live in the middle of a write
CREATE MATERIALIZED VIEW shops AS SELECT count(*) FROM shop;
CREATE MATERIALIZED VIEW rates AS SELECT sum(rate) FROM shop;
CREATE FUNCTION go_live() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM mvrewrite.enable('rates', live => true); RETURN NEW; END $$;
CREATE TRIGGER a AFTER INSERT ON shop FOR EACH ROW EXECUTE FUNCTION go_live() /* only where mvrewrite.enable exists */;
INSERT INTO shop VALUES (7, 's', 7);
-- expect: same
SELECT count(*) FROM shop;
-- expect: same
SELECT sum(rate) FROM shop;
SELECT mvrewrite.refresh('rates');
UPDATE shop SET rate = 0 WHERE id = 1;
-- expect: view without shop
SELECT sum(rate) FROM shop;
