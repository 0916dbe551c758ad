-- Aggregates of a grouped subquery, filters inside one, and chains of inequalities.
CREATE TABLE shop (id int PRIMARY KEY, city text NOT NULL);
CREATE TABLE sale (shop_id int NOT NULL, day date NOT NULL, paid date, clerk int, qty int, price numeric);
INSERT INTO shop SELECT i, 'city ' || i % 3 FROM generate_series(1, 6) i;
INSERT INTO sale
SELECT i % 5 + 1, date '2024-01-01' + i % 9, date '2024-01-01' + nullif(i % 11, 4), i % 4, nullif(i % 7, 0),
       round(i % 2 + 1, i % 3)
FROM generate_series(1, 200) i;

-- case: two levels of aggregates are one
CREATE MATERIALIZED VIEW v AS
SELECT shop_id, count(*) AS n, count(qty) AS n_qty, sum(qty) AS qty, max(qty) AS top FROM sale GROUP BY 1;
CREATE VIEW by_clerk AS
SELECT shop_id, clerk, count(*) AS n, count(qty) AS n_qty, count(DISTINCT qty) AS kinds, sum(qty) AS qty, max(qty) AS top
FROM sale GROUP BY 1, 2;
-- expect: view without sale
SELECT shop_id, sum(qty), sum(n), sum(n_qty), max(top), sum(qty) / sum(n_qty) FROM by_clerk GROUP BY 1 HAVING sum(n) > 1;
-- expect: view without sale
SELECT sum(n), count(DISTINCT shop_id), min(shop_id) FROM by_clerk WHERE shop_id > 2;
-- expect: view without sale
SELECT sum(n), sum(qty) FROM by_clerk WHERE shop_id > 100;
-- expect: view without sale
SELECT sum(q) FROM (SELECT clerk, sum(qty) AS q FROM by_clerk GROUP BY 1) clerks;
-- expect: base
SELECT count(*) FROM by_clerk;
-- expect: base
SELECT avg(qty) FROM by_clerk;
-- expect: base
SELECT min(top) FROM by_clerk;
-- expect: base
SELECT sum(kinds) FROM by_clerk;
-- expect: base
SELECT sum(shop_id) FROM by_clerk;
-- expect: base
SELECT sum(qty) FROM by_clerk WHERE n > 9;
-- expect: base
SELECT sum(q) FROM (SELECT sum(qty) AS q FROM sale GROUP BY clerk HAVING sum(qty) > 149) clerks;

-- case: a view of both levels still answers them
CREATE MATERIALIZED VIEW v AS
SELECT shop_id, sum(q) AS qty, avg(q) AS usual FROM (SELECT shop_id, sum(qty) AS q FROM sale GROUP BY 1, clerk) s GROUP BY 1;
-- expect: view without sale
SELECT sum(q) FROM (SELECT shop_id, sum(qty) AS q FROM sale GROUP BY 1, clerk) s;

-- case: a filter inside a joined aggregate
CREATE MATERIALIZED VIEW v AS
SELECT city, day, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2024-01-02' GROUP BY 1, 2) s ON shop_id = id;
-- expect: view without sale
SELECT city, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2024-01-05' GROUP BY 1, 2) s ON shop_id = id;
-- expect: view without sale
WITH s AS (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day = '2024-01-04' GROUP BY 1, 2 HAVING sum(qty) > 12)
SELECT city, max(q) FROM shop JOIN s ON shop_id = id GROUP BY 1;
-- expect: view without sale
SELECT city, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale GROUP BY 1, 2) s ON shop_id = id WHERE day > '2024-01-05';
-- expect: base
SELECT city, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2024-01-01' GROUP BY 1, 2) s ON shop_id = id;
-- expect: base
SELECT city, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2024-01-05' AND qty > 2 GROUP BY 1, 2) s ON shop_id = id;

-- case: a filter inside the padded side of an outer join stays there
CREATE MATERIALIZED VIEW v AS
SELECT id, day, q FROM shop LEFT JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale GROUP BY 1, 2) s ON shop_id = id;
-- expect: base
SELECT id, q FROM shop LEFT JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2025-01-01' GROUP BY 1, 2) s ON shop_id = id;
-- expect: view without sale
SELECT id, q FROM shop JOIN (SELECT shop_id, day, sum(qty) AS q FROM sale WHERE day > '2024-01-05' GROUP BY 1, 2) s ON shop_id = id;

-- case: inequalities follow each other
CREATE MATERIALIZED VIEW early AS SELECT day, paid FROM sale WHERE day < '2024-01-05';
CREATE MATERIALIZED VIEW small AS SELECT shop_id, clerk, qty FROM sale WHERE qty > clerk;
-- expect: view without sale
SELECT day FROM sale WHERE day <= paid AND paid < '2024-01-05';
-- expect: view without sale
SELECT day FROM sale WHERE paid > day AND paid <= '2024-01-05';
-- expect: view without sale
SELECT qty FROM sale WHERE clerk <= shop_id AND shop_id < qty;
-- expect: same
SELECT day FROM sale WHERE day <= paid AND paid <= '2024-01-05';
-- expect: same
SELECT qty FROM sale WHERE clerk <= shop_id AND shop_id <= qty;
-- expect: same
SELECT qty FROM sale WHERE clerk < shop_id AND qty < shop_id;
