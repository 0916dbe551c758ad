-- Views on views, and other ways in which stored rows can lag behind.
CREATE TABLE sale (day int NOT NULL, shop int NOT NULL, amount int NOT NULL) PARTITION BY RANGE (day);
CREATE TABLE sale_0 PARTITION OF sale FOR VALUES FROM (0) TO (10);
CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM (10) TO (20);
INSERT INTO sale SELECT i % 20, i % 3, i FROM generate_series(1, 300) i;
CREATE MATERIALIZED VIEW daily AS SELECT day, shop, count(*) AS n, sum(amount) AS total FROM sale GROUP BY 1, 2;
CREATE MATERIALIZED VIEW per_shop AS SELECT shop, sum(n) AS n, sum(total) AS total FROM daily GROUP BY 1;
ANALYZE sale, daily, per_shop;

-- case: the inner view is exact only with a partition recomputed
INSERT INTO sale VALUES (15, 1, 1000);
-- expect: same
-- wrong: SELECT shop, total FROM per_shop
SELECT shop, sum(amount) FROM sale GROUP BY 1;
SELECT mvrewrite.refresh('daily');
-- expect: view
SELECT shop, sum(amount) FROM sale GROUP BY 1;

-- case: the inner view is exact only with its pending rows
SELECT mvrewrite.enable('daily', live => true);
REFRESH MATERIALIZED VIEW per_shop;
DELETE FROM sale WHERE amount < 50;
-- expect: view
-- wrong: SELECT shop, total FROM per_shop
SELECT shop, sum(amount) FROM sale GROUP BY 1;
SELECT mvrewrite.refresh('daily');
-- expect: view
SELECT shop, sum(amount) FROM sale GROUP BY 1;

-- case: a query on a stale view means its stored rows
DELETE FROM sale WHERE amount < 50;
-- expect: same
SELECT shop, sum(total) FROM daily GROUP BY 1;

-- case: a second parent brings a grandchild under another view
CREATE TABLE first (a int);
CREATE TABLE second (a int);
CREATE TABLE child () INHERITS (first);
CREATE TABLE grandchild () INHERITS (child);
CREATE MATERIALIZED VIEW of_first AS SELECT sum(a) FROM first;
CREATE MATERIALIZED VIEW of_second AS SELECT sum(a) FROM second;
INSERT INTO grandchild VALUES (1);
INSERT INTO grandchild VALUES (2);
ALTER TABLE child INHERIT second;
REFRESH MATERIALIZED VIEW of_second;
-- expect: view
SELECT sum(a) FROM second;
INSERT INTO grandchild VALUES (3);
-- expect: base
-- wrong: TABLE of_second
SELECT sum(a) FROM second;

-- case: writes are seen without the statistics system
SET track_counts = off;
DELETE FROM sale WHERE amount < 50;
-- expect: same
-- wrong: SELECT shop, total FROM per_shop
SELECT shop, sum(amount) FROM sale GROUP BY 1;

-- case: a plain view's owner was under row security
CREATE ROLE clerk;
CREATE TABLE note (a int);
INSERT INTO note VALUES (1), (2);
GRANT SELECT ON note TO clerk;
CREATE VIEW notes AS SELECT a FROM note;
ALTER VIEW notes OWNER TO clerk;
ALTER TABLE note ENABLE ROW LEVEL SECURITY;
CREATE POLICY one ON note USING (a = 1);
CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM notes;
-- expect: base
-- wrong: TABLE counted
SELECT count(*) FROM note;
REFRESH MATERIALIZED VIEW counted;
-- expect: base
SELECT count(*) FROM note;

-- case: a function's body uses an operator whose function is replaced
CREATE FUNCTION combine(int, int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN $1 + $2; END $$;
CREATE OPERATOR ### (FUNCTION = combine, LEFTARG = int, RIGHTARG = int);
CREATE FUNCTION moved(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN $1 OPERATOR(public.###) 1; END $$;
CREATE MATERIALIZED VIEW by_moved AS SELECT moved(amount), count(*) FROM sale GROUP BY 1;
-- expect: view
SELECT moved(amount), count(*) FROM sale GROUP BY 1;
CREATE OR REPLACE FUNCTION combine(int, int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN $1 - $2; END $$;
-- expect: base
-- wrong: TABLE by_moved
SELECT moved(amount), count(*) FROM sale GROUP BY 1;

-- case: a composite type loses or gains an attribute
CREATE TYPE pair AS (a int, b int);
CREATE TABLE pairs (p pair);
INSERT INTO pairs VALUES ((1, 2)), ((1, 3));
CREATE MATERIALIZED VIEW by_pair AS SELECT p, count(*) FROM pairs WHERE p IS NOT NULL GROUP BY 1;
ALTER TYPE pair DROP ATTRIBUTE b;
-- expect: base
-- wrong: TABLE by_pair
SELECT p, count(*) FROM pairs WHERE p IS NOT NULL GROUP BY 1;
REFRESH MATERIALIZED VIEW by_pair;
-- expect: view
SELECT p, count(*) FROM pairs WHERE p IS NOT NULL GROUP BY 1;
ALTER TYPE pair ADD ATTRIBUTE c int;
-- expect: base
-- wrong: TABLE by_pair
SELECT p, count(*) FROM pairs WHERE p IS NOT NULL GROUP BY 1;
