-- Live views: what can be live, what is merged and what is recomputed, and the cap.
CREATE SCHEMA live;
SET search_path = live;
CREATE TABLE shop (id int PRIMARY KEY, city text);
CREATE TABLE sale (id int PRIMARY KEY, shop int NOT NULL, qty int, price numeric(6,2));
INSERT INTO shop VALUES (1, 'Oslo'), (2, 'Oslo'), (3, 'Lima');
INSERT INTO sale SELECT i, 1 + i % 3, i, i / 4.0 FROM generate_series(1, 60) i;

CREATE FUNCTION verdict(definition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'CREATE MATERIALIZED VIEW tried AS ' || definition;
    PERFORM mvrewrite.enable('tried', live => true);
    RAISE 'live';
EXCEPTION WHEN others THEN
    RETURN regexp_replace(SQLERRM, '.* cannot be live: ', '');
END $$;
\pset format unaligned
\pset tuples_only on
SELECT verdict('SELECT shop FROM sale UNION ALL SELECT id FROM shop');
SELECT verdict('SELECT shop, rank() OVER (ORDER BY qty) FROM sale');
SELECT verdict('SELECT shop, count(*) FROM sale GROUP BY ROLLUP (1)');
SELECT verdict('SELECT qty FROM sale ORDER BY 1 LIMIT 3');
SELECT verdict('SELECT count(*) FROM sale GROUP BY shop');
SELECT verdict('SELECT qty FROM sale WHERE shop IN (SELECT id FROM shop)');
SELECT verdict('SELECT max(n) FROM (SELECT count(*) n FROM sale GROUP BY shop) counts');
SELECT verdict('SELECT city, qty FROM shop LEFT JOIN sale ON shop = shop.id');
SELECT verdict('SELECT city, qty FROM shop FULL JOIN sale ON shop = shop.id');
SELECT verdict('SELECT city, qty FROM shop RIGHT JOIN sale ON shop = shop.id');
SELECT verdict('SELECT shop, avg(price), sum(qty) FILTER (WHERE qty > 1) FROM sale GROUP BY 1');

CREATE FUNCTION reads(query text) RETURNS text LANGUAGE sql AS $$
    SELECT test.check(query) || ', from ' || string_agg(r::text, ' and ' ORDER BY r::text) FROM test.scanned(query) r
$$;
CREATE MATERIALIZED VIEW by_shop AS
SELECT shop, count(*) AS n, count(price) AS priced, sum(price) AS total, max(qty) AS most FROM sale GROUP BY 1;
SELECT mvrewrite.enable('by_shop', live => true);
SELECT mvrewrite.refresh('by_shop');

-- Inserts merge, sums subtract, and a maximum stands until its row goes.
INSERT INTO sale VALUES (61, 4, 1, 1);
DELETE FROM sale WHERE id = 1;
SELECT readiness, pending_rows FROM mvrewrite.views WHERE view = 'by_shop'::regclass;
SELECT reads('SELECT shop, avg(price), max(qty) FROM sale GROUP BY 1');
DELETE FROM sale WHERE id = 60;
SELECT reads('SELECT shop, avg(price) FROM sale GROUP BY 1');
SELECT reads('SELECT shop, max(qty) FROM sale GROUP BY 1');
SELECT mvrewrite.refresh('by_shop');
SELECT * FROM by_shop ORDER BY 1;

-- A cursor outlives the log.
BEGIN;
INSERT INTO sale VALUES (62, 4, 1, 1);
SELECT reads('SELECT count(*) FROM sale');
DECLARE counted CURSOR FOR SELECT count(*) FROM sale;
SET LOCAL client_min_messages = warning;
DROP EXTENSION mvrewrite CASCADE;
FETCH counted;
ROLLBACK;

-- An update that changes no column of the view is not logged.
UPDATE sale SET id = -id, qty = qty;
SELECT readiness, pending_rows FROM mvrewrite.views WHERE view = 'by_shop'::regclass;

-- A stored NaN cannot be subtracted from.
UPDATE sale SET price = 'NaN' WHERE id = -2;
SELECT reads('SELECT sum(price) FROM sale');
SELECT mvrewrite.refresh('by_shop');
UPDATE sale SET price = 1 WHERE id = -2;
SELECT reads('SELECT sum(price) FROM sale');

-- Past the cap the view is stale, the log stops growing, and a refresh starts it again.
SET mvrewrite.max_pending_rows = 20;
INSERT INTO sale SELECT i, 1, 1, 1 FROM generate_series(100, 130) i;
SELECT readiness, pending_rows FROM mvrewrite.views WHERE view = 'by_shop'::regclass;
SELECT reads('SELECT count(*) FROM sale');
SELECT pg_relation_size('mvrewrite.changes') AS log_size \gset
INSERT INTO sale SELECT i, 1, 1, 1 FROM generate_series(200, 9000) i;
SELECT pg_relation_size('mvrewrite.changes') - :log_size AS growth;
SELECT mvrewrite.refresh('by_shop');
DELETE FROM sale WHERE id = 100;
SELECT reads('SELECT count(*) FROM sale');
RESET mvrewrite.max_pending_rows;

TRUNCATE sale;
SELECT reads('SELECT count(*) FROM sale');
SELECT mvrewrite.refresh('by_shop');

-- The planner does not count on having to recompute a group.
INSERT INTO sale SELECT i, i % 5, i FROM generate_series(1, 20000) i;
ANALYZE sale;
SELECT mvrewrite.refresh('by_shop');
DELETE FROM sale WHERE id = 7;
SET mvrewrite.cost_function = planner;
SELECT reads('SELECT shop, max(qty) FROM sale GROUP BY 1');
RESET mvrewrite.cost_function;
DELETE FROM sale;

-- A reader needs no right on the view, and SQL cannot get at the log.
INSERT INTO sale VALUES (1, 1, 1, 1);
CREATE ROLE regress_live_reader;
GRANT USAGE ON SCHEMA live TO regress_live_reader;
GRANT SELECT ON sale TO regress_live_reader;
SET ROLE regress_live_reader;
SELECT test.check('SELECT shop, sum(price) FROM sale GROUP BY 1');
RESET ROLE;
DO $$ BEGIN
    PERFORM FROM mvrewrite.pending_rows(NULL, 'by_shop', 'sale', '2', true, false, 1) AS (a int, b bool, c bool);
EXCEPTION WHEN feature_not_supported OR undefined_function THEN
    RAISE NOTICE 'refused';
END $$;

-- Switching it off folds what is pending, and removes the triggers.
SELECT mvrewrite.enable('by_shop');
SELECT * FROM by_shop;
SELECT count(*) FROM pg_trigger WHERE tgrelid = 'sale'::regclass AND tgname LIKE 'mvrewrite_capture%';

SET client_min_messages = warning;
DROP SCHEMA live CASCADE;
DROP ROLE regress_live_reader;
