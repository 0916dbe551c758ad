-- Pending changes must add no error, and no group.
CREATE TABLE b (room int, n int, a date, z date, at timestamptz, ts timestamp, word text, doc jsonb, price numeric);
INSERT INTO b VALUES (1, 1, '2024-01-01', '2024-01-05', '2024-01-01', '2024-01-01', 'UTC', '{}', 1.5);

-- case: in a key that the query does not need: an infinite date
CREATE MATERIALIZED VIEW v AS SELECT room, z - a AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, a, z) VALUES (2, '2024-01-01', 'infinity');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a reversed range
CREATE MATERIALIZED VIEW v AS SELECT room, daterange(a, z) AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, a, z) VALUES (2, '2024-01-01', '2023-01-01');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: an unknown zone
CREATE MATERIALIZED VIEW v AS SELECT room, (at AT TIME ZONE word)::date AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, at, word) VALUES (2, '2024-01-01', 'Europe/Kiyv');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a scalar document
CREATE MATERIALIZED VIEW v AS SELECT room, doc - 'a' AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, doc) VALUES (2, 'null');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a divisor that NULLIF does not guard
CREATE MATERIALIZED VIEW v AS SELECT room, price / nullif(n, 5) AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, n, price) VALUES (2, 0, 1);
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a computed divisor
CREATE MATERIALIZED VIEW v AS SELECT room, room / (price + 0) AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, price) VALUES (2, 0);
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a pattern that ends in its escape
CREATE MATERIALIZED VIEW v AS SELECT room, 'ab' LIKE word AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, word) VALUES (2, 'a\');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a unit that no row had met
CREATE MATERIALIZED VIEW v AS SELECT room, CASE WHEN room > 1 THEN extract(hour FROM a) END AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, a) VALUES (2, '2024-01-01');
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: a zero that no row had met
CREATE MATERIALIZED VIEW v AS SELECT room, CASE WHEN room > 1 THEN n / 0 END AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, n) VALUES (2, 1);
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: in a key that the query does not need: overflow
CREATE MATERIALIZED VIEW v AS SELECT room, room * n AS k, count(*) FROM b GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, n) VALUES (2, 2000000000);
-- expect: same
SELECT room, count(*) FROM b GROUP BY 1;

-- case: keys that cannot fail
CREATE MATERIALIZED VIEW v AS
SELECT room, date_trunc('day', at) AS k1, date_trunc('month', a) AS k2, date_bin('15 minutes', ts, '2000-01-01') AS k3,
       extract(year FROM a) AS k4, date_part('dow', a) AS k5, (at AT TIME ZONE 'Europe/Berlin')::date AS k6,
       ts::time AS k7, a::timestamp AS k8, ts + interval '1 day' AS k9, a - 7 AS k10, n / 10 * 10 AS k11, n % 7 AS k12,
       round(price / 5) AS k13, price / nullif(n, 0) AS k14, to_char(ts, 'YYYY-MM') AS k15, doc ->> 'a' AS k16,
       left(word, 1) || n::text AS k17, word LIKE 'U%' AS k18, substr(word, 1, 2) AS k19,
       date_trunc('week', at, 'Asia/Tokyo') AS k20, count(*)
FROM b GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b VALUES (2, -2147483648, 'infinity', NULL, '-infinity', 'infinity', '', 'null', 'NaN');
-- expect: view without b
SELECT room, count(*) FROM b GROUP BY 1;

-- case: an aggregate that fails on a row that a join leaves out
CREATE TABLE open_room AS SELECT 1 AS room;
CREATE MATERIALIZED VIEW v AS SELECT room, jsonb_object_agg(word, n) AS doc, sum(room * n) FROM b GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO b (room, n) VALUES (2, 1);
-- expect: same
SELECT room, jsonb_object_agg(word, n) FROM b JOIN open_room USING (room) GROUP BY 1;
-- expect: view without b
SELECT room, sum(room * n) FROM b JOIN open_room USING (room) GROUP BY 1;

-- case: sums near the limit of their type
CREATE TABLE m (g int, a money, i interval, f float8);
INSERT INTO m VALUES (1, 60000000000000000, '2000000000 days', 1e308), (2, 1, '1 day', 1), (3, NULL, NULL, NULL);
CREATE MATERIALIZED VIEW v AS SELECT g, count(*), sum(a) AS a, sum(i) AS i, sum(f) AS f FROM m GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
UPDATE m SET a = a + 1::money, i = i + '1 day', f = f * 1.1;
INSERT INTO m VALUES (3, 1, '1 day', 1), (4, 1, '1 day', 1);
-- expect: view without m
SELECT g, sum(a), sum(i) FROM m GROUP BY 1;
UPDATE m SET a = NULL, i = NULL WHERE g = 2;
-- expect: view
SELECT g, sum(a), sum(i), sum(f) FROM m GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view without m
SELECT g, sum(a), sum(i), sum(f) FROM m GROUP BY 1;

-- case: a grouped primary key does not span children
CREATE TABLE pa (id int PRIMARY KEY, name text, x int);
CREATE TABLE ch () INHERITS (pa);
INSERT INTO pa VALUES (1, 'a', 1);
CREATE MATERIALIZED VIEW v AS SELECT id, name, count(*), sum(x) FROM pa GROUP BY id;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO ch VALUES (1, 'other', 10);
-- expect: view without pa
SELECT id, sum(x) FROM pa GROUP BY id;
SELECT mvrewrite.refresh('v');
-- expect: view without pa
SELECT id, sum(x) FROM pa GROUP BY id;

-- case: a batch lacks a column that an old snapshot's view needs
CREATE MATERIALIZED VIEW v AS SELECT room, count(*), sum(n) FROM b GROUP BY 1;
CREATE MATERIALIZED VIEW narrow AS SELECT room, count(*) FROM b GROUP BY 1;
SELECT mvrewrite.enable('v', live => true), mvrewrite.enable('narrow', live => true);
-- connection: b
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT 1;
-- connection: a
SELECT mvrewrite.enable('v', live => false);
-- connection: b
INSERT INTO b (room, n) VALUES (1, 1);
-- expect: base
SELECT room, sum(n) FROM b GROUP BY 1;
-- expect: view without b
SELECT room, count(*) FROM b GROUP BY 1;
COMMIT;

-- case: a cursor keeps no table open that its query does not name
CREATE TABLE d (g int PRIMARY KEY, name text);
CREATE TABLE t (g int NOT NULL REFERENCES d);
INSERT INTO d VALUES (1, 'a');
CREATE MATERIALIZED VIEW v AS SELECT t.g, name, count(*) FROM t JOIN d USING (g) GROUP BY 1, 2;
SELECT mvrewrite.enable('v', live => true);
INSERT INTO t VALUES (1);
-- expect: view
SELECT g, count(*) FROM t GROUP BY 1;
BEGIN;
DECLARE c CURSOR FOR SELECT g, count(*) FROM t GROUP BY 1;
CREATE INDEX ON d (name);
-- expect: same
FETCH ALL FROM c;
COMMIT;
DO $$ DECLARE r record; BEGIN FOR r IN SELECT g, count(*) FROM t GROUP BY 1 LOOP CREATE INDEX ON d (name); END LOOP; END $$;

-- case: infinite intervals come and go
CREATE TABLE m (g int, i interval);
CREATE FUNCTION endless(sign text) RETURNS interval LANGUAGE sql
RETURN (sign || CASE WHEN current_setting('server_version_num')::int >= 170000 THEN 'infinity' ELSE '1 year' END)::interval;
INSERT INTO m VALUES (1, endless('+')), (2, endless('+')), (2, '1 day');
CREATE MATERIALIZED VIEW v AS SELECT g, count(*), sum(i) FROM m GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
UPDATE m SET i = endless('-') WHERE g = 1;
DELETE FROM m WHERE g = 2 AND i > '1 day';
-- expect: view
SELECT g, sum(i) FROM m GROUP BY 1;

-- case: a key that is a small field of a date
CREATE TABLE visit (day date, who int);
INSERT INTO visit VALUES ('2024-01-01', 1);
CREATE MATERIALIZED VIEW by_month AS SELECT extract(month FROM day)::int AS month, who, count(*) FROM visit GROUP BY 1, 2;
SELECT mvrewrite.enable('by_month', live => true);
INSERT INTO visit VALUES ('2024-02-01', 1), ('infinity', 2);
-- expect: view
SELECT who, count(*) FROM visit GROUP BY 1;
