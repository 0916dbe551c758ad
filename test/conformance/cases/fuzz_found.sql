-- Differences that the fuzzer found, shrunk.

-- case: a CASE that the view cannot supply
CREATE TABLE sale (id int, a int, d date NOT NULL);
INSERT INTO sale VALUES (1, 4, '2024-01-01'), (2, 5, '2024-01-02');
CREATE MATERIALIZED VIEW v AS SELECT id FROM sale;
-- expect: base
SELECT sum(CASE WHEN d IN (date '2024-01-01', date '2024-01-05') THEN a ELSE 0 END) FROM sale;

-- case: a remainder needs the join that only another table implies
CREATE TABLE shop (id int PRIMARY KEY, boss_id int, a int NOT NULL);
INSERT INTO shop VALUES (4, 2, 3), (5, 4, 3);
CREATE TABLE sale (shop_id int NOT NULL REFERENCES shop);
INSERT INTO sale VALUES (5);
CREATE MATERIALIZED VIEW v AS
SELECT b.boss_id FROM sale s JOIN shop a ON s.shop_id = a.id JOIN shop b ON a.id = b.boss_id WHERE b.boss_id <> 4;
-- expect: same
SELECT count(*) FROM shop b JOIN (sale s JOIN shop a ON s.shop_id = a.id) ON a.id = b.boss_id WHERE a.a BETWEEN 3 AND 4;

-- case: a ragged edge under another time zone than the refresh's
CREATE TABLE sale (d date);
INSERT INTO sale VALUES ('2024-11-03');
SET TimeZone = 'America/New_York';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('month', d) FROM sale;
SET TimeZone = 'UTC';
-- expect: same
SELECT date_trunc('month', d) FROM sale WHERE d >= date '2024-11-02';

-- case: a CASE reduced to one arm keeps its typmod
CREATE TABLE item (n numeric(7,2));
INSERT INTO item VALUES (2.50);
SET mvrewrite.simplify_all = on;
-- expect: same
SELECT CASE WHEN c IS NOT NULL THEN n ELSE 0.00 END FROM (SELECT count(*) FROM item) s(c), item;

-- case: a subquery as a key of grouping sets
CREATE TABLE shop (id int, flag boolean);
CREATE TABLE item (id int);
CREATE TABLE sale (shop_id int, item_id int, big bigint);
CREATE MATERIALIZED VIEW v2(c1) AS SELECT (NOT EXISTS (SELECT  FROM shop s178 WHERE (t175.shop_id = s178.id) AND (s178.flag IS NOT FALSE) AND (t175.big < 0))) FROM sale t175 INNER JOIN item t176 ON (t175.item_id = t176.id);
-- expect: same
SELECT  FROM sale t175 INNER JOIN item t176 ON (t175.item_id = t176.id) GROUP BY GROUPING SETS (((NOT EXISTS (SELECT  FROM shop s178 WHERE (t175.shop_id = s178.id) AND (s178.flag IS NOT FALSE) AND (t175.big < 0)))), (), ((NOT EXISTS (SELECT  FROM shop s178 WHERE (t175.shop_id = s178.id) AND (s178.flag IS NOT FALSE) AND (t175.big < 0))))) HAVING (NOT EXISTS (SELECT  FROM shop s178 WHERE (t175.shop_id = s178.id) AND (s178.flag IS NOT FALSE) AND (t175.big < 0)));

-- case: one table's filter keeps the other's rows from a division
CREATE TABLE region ();
CREATE TABLE shop (a int NOT NULL, b int, z numeric, flag boolean);
INSERT INTO shop VALUES (2, 1, NULL, true);
CREATE TABLE item (id int, part int NOT NULL, c char(3), f float8);
INSERT INTO item VALUES (2, 0, 'b', 0::float8);
CREATE TABLE sale ();
CREATE TABLE note ();
ANALYZE region, shop, item, sale, note;
CREATE MATERIALIZED VIEW v1(c1, c2) AS SELECT t132.flag, t133.part FROM shop t132 INNER JOIN item t133 ON (t132.a = t133.id);
-- expect: same
SELECT  FROM (SELECT t133.f, t132.b, t132.flag, t132.z, t133.c, t133.part FROM shop t132 INNER JOIN item t133 ON (t132.a = t133.id)) t134(c1, c2, c3, c4, c5, c6) WHERE ((12 / t134.c6) <> 2) AND ((t134.c3)::int > 2);

-- case: a cheap test of a group keeps it from an overflow
CREATE TABLE item (id int NOT NULL, part int NOT NULL, s text, c char(3) NOT NULL, n numeric(7,2));
INSERT INTO item VALUES (2, 1, 'B', 'ab', NULL);
CREATE TABLE sale (item_id int, item_part int NOT NULL, big bigint NOT NULL, d date);
INSERT INTO sale VALUES (2, 1, 9223372036854775807, date '2011-12-28');
CREATE MATERIALIZED VIEW v1(c1, c2, c3, c4, c5, c6) AS SELECT (floor(extract(epoch FROM t1.d) / 86400) * 86400), t3.s, t1.big, t2.c, sum(t3.n), count(t1.big) FROM sale t1 INNER JOIN item t2 ON (t1.item_id = t2.id) AND (t1.item_part = t2.part) INNER JOIN item t3 ON (t1.item_id = t3.id) AND (t1.item_part = t3.part) GROUP BY (floor(extract(epoch FROM t1.d) / 86400) * 86400), t3.s, t1.big, t2.c;
-- expect: same
SELECT  FROM (SELECT (floor(extract(epoch FROM t1.d) / 86400) * 86400), t3.s, t1.big, t2.c, max(t2.n), sum(t3.n), count(t3.n), sum((t3.n * t3.n)), sum(t1.big), count(t1.big) FROM sale t1 INNER JOIN item t2 ON (t1.item_id = t2.id) AND (t1.item_part = t2.part) INNER JOIN item t3 ON (t1.item_id = t3.id) AND (t1.item_part = t3.part) WHERE (t2.c BETWEEN 'a' AND 'b') GROUP BY (floor(extract(epoch FROM t1.d) / 86400) * 86400), t3.s, t1.big, t2.c) t4(c1, c2, c3, c4, c5, c6, c7, c8, c9, c10) WHERE (((t4.c10 + t4.c3) >= 3) AND (t4.c6 > 2::numeric));
