-- What ORMs and report builders write in place of the plain query.

CREATE TABLE zone (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE shop (id int PRIMARY KEY, zone int NOT NULL REFERENCES zone, code int UNIQUE);
CREATE TABLE sale (id int PRIMARY KEY, shop int NOT NULL REFERENCES shop, receipt int UNIQUE, at timestamp NOT NULL,
                   price numeric(6,2), size numeric, label text);
INSERT INTO zone VALUES (1, 'north'), (2, 'south'), (3, 'south');
INSERT INTO shop VALUES (1, 1, 10), (2, 2, NULL), (3, 3, NULL), (4, 1, 40), (5, 2, 50);
INSERT INTO sale VALUES (1, 1, 1, '2024-01-01 00:00', 5, 1.0, '1'), (2, 1, NULL, '2024-01-01 23:59', NULL, 2.00, 'x'),
                        (3, 2, NULL, '2024-01-02 00:00', 7.5, 2.0, '3'), (4, 2, 4, '2024-01-03 12:00', 1, 1.0, '4'),
                        (5, 3, NULL, 'infinity', NULL, NULL, NULL);
CREATE MATERIALIZED VIEW daily AS
SELECT shop, at::date AS day, count(*) AS n, count(price) AS priced, sum(price) AS total FROM sale GROUP BY 1, 2;

-- case: distinct_over_a_key
-- expect: view without sale
SELECT count(*) FROM (SELECT DISTINCT * FROM sale WHERE shop < 3) found;
-- expect: view without sale
SELECT count(*) FROM (SELECT s.id, p.code FROM sale s JOIN shop p ON p.id = s.shop GROUP BY s.id, p.id) found;
-- A UNIQUE column repeats its NULLs, and a join may repeat a key.
-- expect: base
SELECT count(*) FROM (SELECT DISTINCT receipt FROM sale) found;
-- expect: same
SELECT count(*) FROM (SELECT DISTINCT p.id FROM shop p JOIN sale s ON s.shop = p.id) found;
-- expect: same
SELECT count(*) FROM (SELECT DISTINCT s.id FROM shop p LEFT JOIN sale s ON s.shop = p.id) found;

-- case: self_join_on_a_key
-- expect: view without sale
SELECT sum(price) FROM sale WHERE id IN (SELECT id FROM sale WHERE shop = 2);
-- expect: view without sale
SELECT p.zone, count(*) FROM shop p LEFT JOIN sale a ON a.shop = p.id WHERE a.id IN (SELECT id FROM sale) GROUP BY 1;
-- expect: same
SELECT count(*) FROM sale a JOIN sale b USING (receipt);
-- expect: same
SELECT count(*) FROM sale a JOIN sale b USING (shop);
-- expect: same
SELECT count(*) FROM sale a JOIN sale b ON b.id = a.receipt + 1;
-- expect: same
SELECT a.shop, b.shop, count(*) FROM sale a JOIN sale b USING (id) GROUP BY CUBE (1, 2);

-- case: lookup_through_a_chain
CREATE MATERIALIZED VIEW by_zone AS
SELECT z.name, sum(s.size) AS size FROM sale s JOIN shop p ON p.id = s.shop JOIN zone z ON z.id = p.zone GROUP BY 1;
-- expect: view without sale
SELECT sum(size) FROM sale WHERE shop IN (SELECT p.id FROM shop p JOIN zone z ON z.id = p.zone WHERE z.name = 'south');
-- A zone has several shops.
-- expect: same
SELECT sum(size) FROM sale WHERE shop IN (SELECT z.id FROM shop p JOIN zone z ON z.id = p.zone);

-- case: left_join_for_the_missing
-- expect: view without sale
SELECT p.id FROM shop p LEFT JOIN sale s ON s.shop = p.id WHERE s.id IS NULL;
-- expect: view without sale
SELECT z.name, count(*) FROM shop p LEFT JOIN sale s ON s.shop = p.id AND s.at < '2024-01-02'
LEFT JOIN zone z ON z.id = p.zone WHERE s.id IS NULL GROUP BY 1;
-- A real row may have a NULL price.
-- expect: base
SELECT p.zone, count(*) FROM shop p LEFT JOIN sale s ON s.shop = p.id WHERE s.price IS NULL GROUP BY 1;
-- expect: same
SELECT p.id, s.label FROM shop p LEFT JOIN sale s ON s.shop = p.id WHERE s.id IS NULL;
-- expect: same
SELECT z.id, count(*) FROM zone z LEFT JOIN (shop p LEFT JOIN sale s ON s.shop = p.id) ON p.zone = z.id
WHERE s.id IS NULL GROUP BY 1;
-- expect: view without sale
SELECT p.zone, sum(s.price) FROM shop p LEFT JOIN sale s ON s.shop = p.id WHERE s.id IS NOT NULL GROUP BY 1;

-- case: not_empty
-- expect: view without sale
SELECT shop, avg(price), count(*) FROM sale WHERE price IS NOT NULL GROUP BY 1;
-- expect: view without sale
SELECT shop, 10 / count(price) FROM sale WHERE price IS NOT NULL GROUP BY 1 HAVING 10 / count(*) > 0;
-- expect: view without sale
SELECT sum(price), count(*) FROM sale WHERE price IS NOT NULL AND shop = 3;
-- expect: view without sale
SELECT shop, count(*) FILTER (WHERE price IS NULL), sum(CASE WHEN price IS NULL THEN 1 ELSE 0 END) FROM sale GROUP BY 1;

-- case: not_empty_shields_its_keys
CREATE MATERIALIZED VIEW by_size AS SELECT size, label, count(price) AS n, sum(price) AS total FROM sale GROUP BY 1, 2;
-- expect: same
SELECT size, sum(price) FROM sale WHERE price IS NOT NULL GROUP BY 1;
-- expect: same
SELECT label::int, sum(price) FROM sale WHERE price IS NOT NULL GROUP BY 1;
-- expect: same
SELECT * FROM (SELECT label, sum(price) FROM sale WHERE price IS NOT NULL GROUP BY 1) g WHERE label::int > 1;

-- case: signs_and_casts
-- expect: view without sale
SELECT sum(CASE WHEN shop = 1 THEN -price ELSE price END), sum(price::numeric(38,2)), avg(-price) FROM sale;
-- expect: base
SELECT sum(price::numeric(38,0)) FROM sale;
-- expect: base
SELECT sum(price::numeric(38,4)) FROM sale;

-- case: calendar
CREATE TABLE calendar AS SELECT date '2023-12-31' + i AS day FROM generate_series(0, 4) i;
-- expect: view without sale
SELECT c.day, count(s.id) FROM calendar c LEFT JOIN sale s ON s.at >= c.day AND s.at < c.day + 1 GROUP BY 1;
-- expect: view without sale
SELECT c.day, sum(price) FROM calendar c JOIN sale s ON c.day > s.at GROUP BY 1;
-- Midnight itself belongs to the day.
-- expect: base
SELECT c.day, count(*) FROM calendar c JOIN sale s ON s.at <= c.day GROUP BY 1;
