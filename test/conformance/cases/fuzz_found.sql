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

-- case: a fetched table's filter keeps the view's rows from an overflow
CREATE TABLE shop (id int NOT NULL);
INSERT INTO shop VALUES (1);
CREATE TABLE note (id int NOT NULL, sale_id int NOT NULL, a int NOT NULL, s text);
INSERT INTO note VALUES (3, 5, 2147483647, 'a');
ALTER TABLE note ADD PRIMARY KEY (id);
CREATE MATERIALIZED VIEW v1(c1, c2, c3) AS SELECT t67.id, t67.a, t67.sale_id FROM (SELECT * FROM note t67 WHERE (t67.a > 2)) t67;
-- expect: same
SELECT (SELECT sum(DISTINCT t67.a) FROM (SELECT * FROM note t67 WHERE (t67.a > 2)) t67 WHERE ((t67.sale_id + t67.a) IS DISTINCT FROM 0) AND ((t67.s NOT IN ('B', 'abc')) = false)) FROM shop t83;

-- case: a filter on the view keeps a fetched table's rows from a cast
CREATE TABLE shop (id int NOT NULL);
INSERT INTO shop VALUES (1);
CREATE TABLE sale (id int NOT NULL, tz timestamptz);
INSERT INTO sale VALUES (34, '-infinity'), (35, timestamptz '2024-11-03 06:45:00'), (36, timestamptz '2024-11-05 00:00:00+00'), (37, NULL), (38, timestamptz '2024-11-04 05:00:00+00');
ALTER TABLE sale ADD UNIQUE (id);
CREATE MATERIALIZED VIEW v2(c1) AS SELECT t248.id FROM sale t248 GROUP BY t248.id;
-- expect: same
SELECT  FROM shop t273 CROSS JOIN LATERAL (SELECT  FROM sale t248 WHERE (extract(year FROM t248.tz)::int <= 1.5) AND (t248.id < t273.id) GROUP BY t248.tz) t274;

-- case: a sublink beside a view of a join stays a join
CREATE TABLE shop (id int NOT NULL);
INSERT INTO shop VALUES (5);
CREATE TABLE sale (id int NOT NULL, shop_id int NOT NULL);
INSERT INTO sale VALUES (1, 5);
CREATE TABLE note (sale_id int NOT NULL, a int NOT NULL);
INSERT INTO note VALUES (27, 2147483647);
CREATE MATERIALIZED VIEW v1(c1) AS SELECT t61.id FROM sale t61 INNER JOIN shop t63 ON (t61.shop_id = t63.id);
-- expect: same
SELECT  FROM sale t61 INNER JOIN shop t63 ON (t61.shop_id = t63.id) WHERE (t61.id = 1::bigint) AND (t61.id IN (SELECT s71.sale_id FROM note s71 WHERE ((s71.a * 3) = s71.a)));

-- case: a fetched table has rows that the view filtered out
CREATE TABLE item (id int PRIMARY KEY, price int, weight int);
INSERT INTO item VALUES (1, 10, 2), (2, 10, 0);
CREATE MATERIALIZED VIEW v1 AS SELECT id FROM item WHERE weight > 0;
-- expect: same
SELECT id FROM item WHERE weight > 0 AND price / weight > 1;

-- case: a total of no rows is not in a view whose HAVING dropped it
CREATE TABLE region (id int NOT NULL);
CREATE TABLE shop (id int NOT NULL, region_id int, boss_id int NOT NULL, a int NOT NULL, b int NOT NULL, z numeric NOT NULL, flag boolean NOT NULL);
CREATE TABLE item ();
CREATE TABLE sale (shop_id int NOT NULL, item_id int NOT NULL);
CREATE VIEW v1(c1, c2, c3, c4, c5, c6) AS SELECT t95.region_id, t95.b, t92.region_id, bool_or(t92.flag) FILTER (WHERE (t92.boss_id < 0.0)), count(*), bit_xor(t95.a) FROM shop t92 INNER JOIN region t93 ON (t92.region_id = t93.id) LEFT JOIN region t94 ON (t92.region_id = t94.id) LEFT JOIN shop t95 ON (t92.boss_id = t95.id) WHERE (t92.z IS NULL) GROUP BY t95.region_id, t95.b, t92.region_id;
CREATE MATERIALIZED VIEW v2(c1, c2) AS SELECT sum(t96.c6), grouping((t98.item_id + 3), t98.shop_id, (t99.id + (-1))) FROM v1 t96 CROSS JOIN (item t97 LEFT JOIN (sale t98 CROSS JOIN region t99) ON true) GROUP BY ROLLUP ((t98.item_id + 3), t98.shop_id, (t99.id + (-1))) HAVING (sum(t96.c6) >= 0.333);
-- expect: same
SELECT sum(t96.c6) FROM (SELECT t95.region_id, t95.b, t92.region_id, bool_or(t92.flag) FILTER (WHERE (t92.boss_id < 0.0)), count(*), bit_xor(t95.a) FROM shop t92 INNER JOIN region t93 ON (t92.region_id = t93.id) LEFT JOIN region t94 ON (t92.region_id = t94.id) LEFT JOIN shop t95 ON (t92.boss_id = t95.id) WHERE (t92.z IS NULL) GROUP BY t95.region_id, t95.b, t92.region_id) t96(c1, c2, c3, c4, c5, c6) CROSS JOIN (item t97 LEFT JOIN (sale t98 CROSS JOIN region t99) ON true);

-- case: a time bound keeps the view's rows from a division
CREATE TABLE sale (shop_id int, tz timestamptz);
INSERT INTO sale VALUES (0, NULL);
CREATE MATERIALIZED VIEW v2(c1, c2) AS SELECT date_trunc('day', t129.tz), t129.shop_id FROM sale t129;
-- expect: same
SELECT  FROM sale t129 WHERE (t129.tz > (timestamptz '2023-12-31 00:00:00' + (now() - now()))) AND (((12 / t129.shop_id) <= 2) OR ((t129.tz >= timestamptz '2023-12-31 00:00:00') OR (date_trunc('day', t129.tz) >= timestamptz '2023-12-31 16:59:59+00')));

-- case: a remainder has times outside the view's range
CREATE TABLE sale (id int, tz timestamptz);
INSERT INTO sale VALUES (1, timestamptz '2023-09-29 00:00:00.000001+00'), (26, timestamptz '2023-09-28 23:59:59.999999');
CREATE TABLE note (sale_id int, s text);
INSERT INTO note VALUES (26, NULL), (1, 'ab');
SET TimeZone = 'Australia/Lord_Howe';
CREATE MATERIALIZED VIEW v1(c1) AS SELECT date_trunc('hour', t190.tz) FROM sale t190 INNER JOIN (SELECT * FROM note t191 WHERE (t191.s IN ('abc', 'a'))) t191 ON (t190.id = t191.sale_id);
SET TimeZone = 'UTC';
-- expect: same
SELECT  FROM sale t190 INNER JOIN note t191 ON (t190.id = t191.sale_id) GROUP BY date_trunc('hour', t190.tz);

-- case: the bounds of a ragged end keep its rows from an overflow
CREATE TABLE sale (shop_id int, big bigint, tz timestamptz);
INSERT INTO sale VALUES (1, 9223372036854775807, timestamptz '2006-10-29 02:30:59');
CREATE MATERIALIZED VIEW v1(c1, c2, c3) AS SELECT t28.shop_id, t28.big, date_trunc('month', t28.tz) FROM sale t28;
SET plan_cache_mode = force_generic_plan;
PREPARE q0(timestamptz, int) AS SELECT  FROM sale t28 WHERE (t28.tz = $1) AND ((t28.big + t28.shop_id) = $2);
-- expect: same
EXECUTE q0(timestamptz '2006-10-29 04:01:00.000001', (-1));

-- case: the joins of a remainder keep its rows from a division
CREATE TABLE shop (id int, boss_id int);
CREATE TABLE sale (shop_id int, a int);
INSERT INTO sale VALUES (3, 0);
CREATE MATERIALIZED VIEW v AS SELECT a FROM sale JOIN shop ON shop_id = id WHERE boss_id > 4;
-- expect: view
SELECT a FROM sale JOIN shop ON shop_id = id WHERE boss_id >= 4 AND 12 / a IS DISTINCT FROM 1;

-- case: conditions that can fail keep the order that the planner gives them
CREATE TABLE shop (id int);
INSERT INTO shop VALUES (1);
CREATE TABLE sale (shop_id int, a int, b int);
INSERT INTO sale VALUES (1, 1, -1), (1, 0, 0), (1, 4, 0);
CREATE MATERIALIZED VIEW joined AS SELECT id, a FROM sale JOIN shop ON shop_id = id;
CREATE MATERIALIZED VIEW summed AS SELECT a, a + b + b + a AS total FROM sale;
-- expect: view
SELECT a FROM sale JOIN shop ON shop_id = id WHERE id = 1 AND 12 / (a - 1) > 0 AND abs(a) <> 1;
-- expect: view
SELECT a FROM sale JOIN shop ON shop_id = id WHERE id = 1 AND 12 / a = 3 AND abs(a) > 0;
-- expect: view
SELECT a FROM sale WHERE 12 / (a + b + b + a) > 0 AND abs(a) + 1 > 2;

-- case: a FULL JOIN that only a condition from outside lets the planner avoid
CREATE TABLE region (a int);
CREATE TABLE sale (d date);
CREATE MATERIALIZED VIEW v AS SELECT extract(year FROM d) AS year, extract(month FROM d) AS month FROM sale;
-- expect: base
SELECT count(*) FROM (SELECT DISTINCT date_trunc('month', d) AS m FROM sale FULL JOIN region ON a > 0) months
WHERE m > timestamptz '1985-12-31';
-- expect: view
SELECT DISTINCT date_trunc('month', d) FROM sale FULL JOIN region ON a = extract(month FROM d);

-- case: the view's filter keeps a fetched table's rows from a division in another join
CREATE TABLE item (id int PRIMARY KEY, price int, weight int);
INSERT INTO item SELECT i, 10 * i, i % 3 FROM generate_series(1, 200) i;
CREATE TABLE band (low int);
INSERT INTO band VALUES (10);
CREATE MATERIALIZED VIEW v AS SELECT id FROM item WHERE weight > 0;
ANALYZE;
-- expect: view
SELECT id FROM item JOIN band ON low = price / weight WHERE weight > 0;

-- case: a condition that is NULL keeps its row from a division
CREATE TABLE sale (id int, a int);
INSERT INTO sale VALUES (8, NULL);
CREATE MATERIALIZED VIEW v AS SELECT a, id + id AS twice FROM sale;
-- expect: view
SELECT a FROM sale WHERE 12 / (id + id - 3) <> 4 AND 12 / coalesce(a, 0) + 1 < 0 AND abs(a) > 2;

-- case: a filter on a sublink's join column keeps its rows from a division
CREATE TABLE shop (id int NOT NULL);
INSERT INTO shop VALUES (2);
CREATE TABLE sale (shop_id int NOT NULL);
INSERT INTO sale VALUES (0);
CREATE MATERIALIZED VIEW v AS SELECT shop_id FROM sale;
-- expect: view
SELECT id FROM shop WHERE id IN (SELECT shop_id FROM sale WHERE 12 / shop_id > 0 AND shop_id >= 2);

-- case: a long list is hashed, and so tested before a division
CREATE TABLE sale (id int NOT NULL, part int NOT NULL);
INSERT INTO sale VALUES (3, 1);
CREATE MATERIALIZED VIEW v AS SELECT id, part FROM sale;
-- expect: view
SELECT id FROM sale WHERE -id IN (2, 4, 6, 8, 10, 12, 14, 16, 18, 20) AND 12 / (id - 3) >= part;

-- case: a subquery without its GROUP BY still keeps rows from a division
CREATE TABLE shop (id int NOT NULL);
INSERT INTO shop VALUES (1);
CREATE TABLE sale (shop_id int NOT NULL, qty int);
INSERT INTO sale VALUES (0, 0), (1, 2);
CREATE MATERIALIZED VIEW v AS SELECT shop_id, sum(qty) AS qty FROM sale GROUP BY 1;
-- expect: view
SELECT q FROM shop, LATERAL (SELECT sum(qty) AS q FROM sale WHERE 12 / shop_id > 0 AND shop_id = id GROUP BY shop_id) s;
-- expect: view
SELECT id FROM shop JOIN (SELECT shop_id, 12 / sum(qty) AS share FROM sale WHERE shop_id IN (1, 2, 3, 4, 5, 6, 7, 8) GROUP BY 1) s
ON shop_id = id WHERE share > 1;
-- expect: view
SELECT id, q FROM shop LEFT JOIN (SELECT shop_id, sum(qty) AS q FROM sale WHERE shop_id IN (1, 2, 3, 4, 5, 6, 7, 8) GROUP BY 1) s
ON shop_id = id AND 12 / q > 7;

-- case: a filter above a union keeps the padded rows of an arm from a division
CREATE TABLE item (id int, n int);
INSERT INTO item VALUES (3, NULL);
CREATE MATERIALIZED VIEW v AS SELECT a.id, count(*) FROM item a FULL JOIN item b ON a.n = b.n GROUP BY 1;
-- expect: view
SELECT * FROM (SELECT a.id, count(*) FROM item a FULL JOIN item b ON a.n = b.n GROUP BY 1 UNION ALL SELECT n, count(*) FROM item WHERE n > 0 GROUP BY 1) u
WHERE id = 4 AND 12 / coalesce(id, 0) IS NOT NULL;

-- case: a join that the planner tests on one table keeps its rows from a division
CREATE TABLE item (id int NOT NULL);
CREATE TABLE sale (item_id int NOT NULL);
INSERT INTO item VALUES (1);
INSERT INTO sale VALUES (1);
CREATE MATERIALIZED VIEW v AS SELECT id FROM item JOIN sale ON id = item_id;
-- expect: view
SELECT id FROM item JOIN sale ON id = item_id WHERE 12 / (item_id - 1) >= 0 AND 12 / item_id = id;

-- case: an outer filter on a key comes before one on an aggregate
CREATE TABLE sale (day date, qty int);
INSERT INTO sale VALUES ('2024-01-01', 0), ('2024-01-02', 3);
CREATE MATERIALIZED VIEW v AS SELECT day, sum(qty) AS qty FROM sale GROUP BY 1;
-- expect: view
SELECT count(*) FROM (SELECT day, sum(qty) AS q FROM sale GROUP BY 1) s WHERE 12 / q > 1 AND day + 1 + 1 > '2024-01-03';
-- expect: view
SELECT * FROM (SELECT day, sum(qty) AS q FROM sale WHERE day + 1 + 1 > '2024-01-03' GROUP BY 1 UNION SELECT NULL, 1) s WHERE 12 / q > 1;

-- case: partition pruning keeps rows from a division
CREATE TABLE sale (day date, qty int) PARTITION BY RANGE (day);
CREATE TABLE sale_old PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2000-01-01');
CREATE TABLE sale_new PARTITION OF sale FOR VALUES FROM ('2000-01-01') TO (MAXVALUE);
INSERT INTO sale VALUES ('1990-01-01', 0), ('9000-01-01', 3);
CREATE MATERIALIZED VIEW v AS SELECT day, qty FROM sale;
-- expect: view
SELECT qty FROM sale WHERE day > now() - interval '1 day' AND 12 / qty > 1;

-- case: a closed bound on a date, as far after a clock change as the change is long
CREATE TABLE sale (d date);
INSERT INTO sale VALUES ('2018-02-16'), ('2018-02-18'), ('2018-02-19');
SET TimeZone = 'America/Sao_Paulo';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', d) FROM sale;
-- expect: view
SELECT count(*) FROM sale WHERE d <= timestamptz '2018-02-18 03:00:00+00';
-- expect: view
SELECT count(*) FROM sale WHERE d > timestamptz '2018-02-18 03:00:00+00';
-- expect: same
SELECT count(*) FROM sale WHERE d >= timestamptz '2018-02-18 03:00:00+00';

-- case: an outer join that the planner keeps holds rows back from a division
CREATE TABLE note (sale_id int);
INSERT INTO note VALUES (1);
CREATE TABLE sale (id int, a int);
INSERT INTO sale VALUES (1, 3), (2, 0);
CREATE MATERIALIZED VIEW v AS SELECT id, a FROM sale;
-- expect: view
SELECT a FROM note LEFT JOIN sale ON id = sale_id WHERE coalesce(12 / a, 0) > 1;

-- case: divisor_is_a_count_of_no_rows
CREATE TABLE child (id int, parent int);
CREATE TABLE parent (id int);
CREATE MATERIALIZED VIEW mv AS SELECT c.parent, count(c.id) FROM child c JOIN parent p ON p.id = c.parent GROUP BY 1;
-- expect: same
SELECT c.parent FROM child c JOIN parent p ON p.id = c.parent GROUP BY 1
HAVING 12 / count(CASE WHEN c.parent IS NULL THEN c.id END) <= 3;

-- case: pending_row_overflows_in_an_unwanted_group
CREATE TABLE reading (id int, level float8, a int);
INSERT INTO reading VALUES (1, 1, 2), (2, -1, 3), (3, 1, 4);
CREATE MATERIALIZED VIEW sums AS SELECT level, sum(a * a) FROM reading GROUP BY 1;
CREATE MATERIALIZED VIEW squares AS SELECT id, a * a AS square FROM reading;
SELECT mvrewrite.enable('sums', live => true), mvrewrite.enable('squares', live => true);
UPDATE reading SET a = 2147483647 WHERE id = 2;
-- expect: view
SELECT sum(a * a) FROM reading WHERE level > 0;
-- expect: view
SELECT a * a FROM reading WHERE id <> 2;

-- case: reduced_condition_keeps_its_turn
CREATE TABLE sale (id int NOT NULL, a int NOT NULL, b int);
INSERT INTO sale VALUES (1, 0, 0), (2, 3, 5);
CREATE MATERIALIZED VIEW mv AS SELECT id, a, b FROM sale;
-- expect: view
SELECT id FROM sale WHERE (b > 4 OR b < -4 OR b = 2) AND (12 / a > 1 OR ((b > 7 OR b < 1) AND id IS NULL));
-- expect: view
SELECT id FROM sale WHERE ((b > 4 OR b < -4 OR b = 2) AND 12 / a > 1) OR id IS NULL;

-- case: pending_row_divides_by_zero_in_a_group_that_a_join_drops
CREATE TABLE sale (id int NOT NULL, a int);
CREATE TABLE note (sale_id int NOT NULL);
INSERT INTO sale VALUES (4, 3), (5, 2);
INSERT INTO note VALUES (5);
CREATE MATERIALIZED VIEW mv AS SELECT id, sum(12 / a), sum(a + 1) AS more, sum(round(12.0 / nullif(a, 0.0), 1)) AS safe FROM sale GROUP BY id;
SELECT mvrewrite.enable('mv', live => true);
UPDATE sale SET a = 0 WHERE id = 4;
-- expect: base
SELECT sum(12 / a) FROM sale WHERE EXISTS (SELECT FROM note WHERE sale_id = id) GROUP BY id;
-- expect: base
SELECT sum(12 / a) FROM sale WHERE id + 1 = 6 GROUP BY id;
-- expect: view
SELECT sum(12 / a) FROM sale WHERE id = 5;
-- expect: view
SELECT sum(a + 1), sum(round(12.0 / nullif(a, 0.0), 1)) FROM sale JOIN note ON sale_id = id;

-- case: pending_row_fails_an_expression_that_the_query_lacks
CREATE TABLE sale (a int, b int);
INSERT INTO sale VALUES (3, 1), (2, 1);
CREATE MATERIALIZED VIEW squares AS SELECT count(a), sum(a), sum(a * a) AS squares FROM sale;
CREATE MATERIALIZED VIEW ratios AS SELECT 12 / b AS ratio, max(a) FROM sale GROUP BY 1;
SELECT mvrewrite.enable('squares', live => true), mvrewrite.enable('ratios', live => true);
-- expect: view
SELECT var_pop(a) FROM sale;
INSERT INTO sale VALUES (2147483647, 0);
-- expect: base
SELECT var_pop(a) FROM sale;
-- expect: base
SELECT max(a) FROM sale;
-- expect: view
SELECT sum(a) FROM sale;

-- case: wrapped_sublink_stays_a_subplan
CREATE TABLE shop (id int NOT NULL, region int NOT NULL, z numeric NOT NULL);
INSERT INTO shop VALUES (2, 0, 0), (5, 4, 1.5);
CREATE MATERIALIZED VIEW mv AS SELECT id, region FROM shop WHERE z > 0;
-- expect: view
SELECT id FROM shop t WHERE z > 0 AND NOT (NOT EXISTS (SELECT FROM shop s WHERE t.region = s.id AND t.id > s.id AND 12 / s.region >= 3));
-- expect: view
SELECT id FROM shop t WHERE z > 0 AND (EXISTS (SELECT FROM shop s WHERE t.region = s.id AND t.id > s.id AND 12 / s.region >= 3) OR 1 = 0);
