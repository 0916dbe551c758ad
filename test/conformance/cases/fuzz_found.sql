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
