-- Joins of every kind, on tables without keys, with filters in every position.
CREATE TABLE client (c_id int NOT NULL, c_name text NOT NULL, c_land int, c_segment varchar(10), c_balance numeric(12,2));
CREATE TABLE purchase (p_id int, p_client int, p_status char(1), p_total numeric(12,2), p_day date NOT NULL, p_rank int, p_note text);
CREATE TABLE entry (e_purchase int, e_no int NOT NULL, e_product int, e_vendor int, e_qty numeric(12,2), e_price numeric(12,2),
                    e_rebate numeric(12,2), e_day date NOT NULL, e_mode varchar(10));
CREATE TABLE offer (o_product int, o_vendor int, o_stock int, o_cost numeric(12,2));
INSERT INTO client SELECT i, 'name' || i, nullif(i % 4, 0), 'seg' || i % 3, i * 7.5 - 20 FROM generate_series(2, 9) i;
INSERT INTO purchase SELECT nullif(i % 19, 0), nullif(i % 8, 0), substr('ofp', 1 + i % 3, 1), nullif(i % 7, 0) * 10.5,
                            date '2023-10-28' + i % 6, i % 4, 'note' || i % 3 FROM generate_series(1, 22) i;
INSERT INTO entry SELECT nullif(2 + i % 21, 5), i % 3, nullif(i % 6, 0), nullif(i % 5, 0), nullif(i % 9, 0), 3.25 * (i % 11),
                         0.01 * (i % 4), date '2023-10-28' + i / 2 % 7, 'mode' || i % 2 FROM generate_series(1, 70) i;
INSERT INTO offer SELECT 2 + i % 6, nullif(i % 4, 0), nullif(i % 5, 0), i * 1.5 FROM generate_series(1, 15) i;

-- case: inner join, sides and spelling changed
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_product, p_client, p_status, p_id FROM entry JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM purchase, entry WHERE p_id = e_purchase;
-- expect: view without entry
-- right: SELECT p_id FROM v WHERE p_status = 'o' AND e_no > 0
SELECT e_purchase FROM entry JOIN purchase ON e_purchase = p_id AND p_status = 'o' WHERE e_no > 0;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_no > 1 AND p_client < 5
SELECT e_no FROM (SELECT * FROM entry WHERE e_no > 1) e JOIN (SELECT * FROM purchase
WHERE p_client < 5) p ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_client = 3
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_client = 3;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_client > 1 AND e_product < 4
SELECT e_no FROM entry FULL JOIN purchase ON e_purchase = p_id WHERE p_client > 1 AND e_product < 4;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_product = p_client
SELECT e_no FROM entry JOIN purchase ON e_purchase = p_id AND e_product = p_client;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v JOIN client ON c_id = p_client
SELECT e_no, c_name FROM client JOIN purchase ON c_id = p_client JOIN entry ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v LEFT JOIN client ON c_id = p_client
SELECT e_no, c_name FROM entry JOIN purchase ON e_purchase = p_id LEFT JOIN client ON c_id = p_client;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v FULL JOIN client ON c_id = p_client
SELECT e_no, c_name FROM entry JOIN purchase ON e_purchase = p_id FULL JOIN client ON c_id = p_client;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v LEFT JOIN client ON c_id = p_client
SELECT e_no, c_name FROM purchase LEFT JOIN client ON c_id = p_client JOIN entry ON e_purchase = p_id;

-- case: three inner joins in another order
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_client, o_stock, e_product
FROM entry JOIN purchase ON e_purchase = p_id JOIN offer ON e_product = o_product AND e_vendor = o_vendor;
-- expect: view without entry
-- right: SELECT e_no, e_product FROM v WHERE o_stock > 1
SELECT e_no, o_product FROM offer CROSS JOIN purchase JOIN entry ON o_vendor = e_vendor AND p_id = e_purchase
WHERE o_product = e_product AND o_stock > 1;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE o_stock = 2 AND p_client IS NOT NULL
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id LEFT JOIN offer ON e_product = o_product
AND e_vendor = o_vendor WHERE o_stock = 2 AND p_client IS NOT NULL;

-- case: cross join and joins by inequality
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_purchase, e_day, p_id, p_day FROM entry CROSS JOIN purchase;
-- expect: view without entry
-- right: SELECT e_no, p_day FROM v WHERE e_day < p_day AND e_purchase = p_id
SELECT e_no, p_day FROM purchase, entry WHERE e_day < p_day AND e_purchase = p_id;
-- expect: view without entry
-- right: SELECT count(*) FROM v WHERE e_purchase = p_id OR e_day = p_day
SELECT count(*) FROM entry JOIN purchase ON e_purchase = p_id OR e_day = p_day;

-- case: left join with an inequality
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_day <= p_day;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM purchase RIGHT JOIN entry ON p_day >= e_day AND p_id = e_purchase;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_day < p_day
SELECT e_no FROM entry JOIN purchase ON e_purchase = p_id WHERE e_day < p_day;

-- case: left join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, e_product, e_purchase, p_id, p_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM purchase RIGHT JOIN entry ON p_id = e_purchase;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_day = '2023-10-30'
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE e_day = '2023-10-30';
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_day = '2023-10-30'
SELECT e_no, p_client FROM (SELECT * FROM entry WHERE e_day = '2023-10-30') e LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_day = '2023-10-30'
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_day = '2023-10-30';
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_id IS NULL
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_id IS NULL;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_client = 2 OR e_no = 1
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_client = 2 OR e_no = 1;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE coalesce(p_client, 0) < 3
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE coalesce(p_client, 0) < 3;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_id IS NOT NULL
SELECT e_no, p_client FROM entry JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_client > 2
SELECT e_no FROM entry JOIN (SELECT * FROM purchase WHERE p_client > 2) p ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_no > 0
SELECT e_no, p_client FROM entry FULL JOIN purchase ON e_purchase = p_id WHERE e_no > 0;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_id IS NULL
SELECT e_no FROM entry WHERE NOT EXISTS (SELECT FROM purchase WHERE p_id = e_purchase);
-- expect: view without entry
-- right: SELECT e_day, count(p_id), count(DISTINCT p_client) FROM v GROUP BY 1
SELECT e_day, count(p_id), count(DISTINCT p_client) FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_no, o_stock FROM v LEFT JOIN offer ON e_product = o_product
SELECT e_no, o_stock FROM entry LEFT JOIN purchase ON e_purchase = p_id LEFT JOIN offer ON e_product = o_product;
-- expect: view without entry
-- right: SELECT e_no, p_client, o_stock FROM v LEFT JOIN offer ON e_product = o_product
SELECT e_no, p_client, o_stock FROM entry LEFT JOIN offer ON e_product = o_product
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client, o_stock FROM v JOIN offer ON e_product = o_product
SELECT e_no, p_client, o_stock FROM entry JOIN offer ON e_product = o_product LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v LEFT JOIN client ON c_id = p_client
SELECT e_no, c_name FROM entry LEFT JOIN purchase ON e_purchase = p_id LEFT JOIN client ON c_id = p_client;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v JOIN client ON c_id = p_client
SELECT e_no, c_name FROM entry LEFT JOIN purchase ON e_purchase = p_id JOIN client ON c_id = p_client;
-- expect: view without entry
-- right: SELECT e_no, c_name FROM v LEFT JOIN client ON c_id = p_client
SELECT e_no, c_name FROM entry LEFT JOIN (purchase LEFT JOIN client ON c_id = p_client) ON e_purchase = p_id;

-- case: the matched rows of a left join, told by a filter alone
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_client IN (1, 3)
SELECT e_no FROM entry JOIN purchase ON e_purchase = p_id WHERE p_client IN (1, 3);

-- case: left join of a filtered left input
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM (SELECT * FROM entry WHERE e_day > '2023-10-29') e
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE e_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_day = '2023-10-31'
SELECT e_no, p_client FROM purchase RIGHT JOIN (SELECT * FROM entry WHERE e_day = '2023-10-31') e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_day < '2023-11-01'
SELECT e_no FROM entry JOIN purchase ON e_purchase = p_id AND e_day >= '2023-10-30' AND p_day < '2023-11-01';

-- case: left join of a filtered right input
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM entry LEFT JOIN (SELECT * FROM purchase
WHERE p_day > '2023-10-29') p ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id AND p_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_day IS NOT NULL
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_no = 1
SELECT e_no, p_client FROM (SELECT * FROM purchase WHERE p_day > '2023-10-29') p RIGHT JOIN entry ON e_purchase = p_id
WHERE e_no = 1;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_day = '2023-10-31'
SELECT e_no FROM entry, purchase WHERE e_purchase = p_id AND p_day = '2023-10-31';

-- case: left join with a condition on its left input
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_no = 1;
-- expect: view without entry
-- right: SELECT e_day, p_client FROM v WHERE e_day < '2023-11-01'
SELECT e_day, p_client FROM purchase RIGHT JOIN entry ON e_no = 1 AND e_purchase = p_id WHERE e_day < '2023-11-01';
-- expect: view without entry
-- right: SELECT e_day, p_client FROM v WHERE e_no = 1
SELECT e_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE e_no = 1;

-- case: left join made inner by the view's own filter
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_day > '2023-10-29'
AND e_no > 0;
-- expect: view without entry
-- right: SELECT e_day FROM v
SELECT e_day FROM (SELECT * FROM entry WHERE e_no > 0) e JOIN purchase ON e_purchase = p_id AND p_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT e_day FROM v WHERE e_no = 2
SELECT e_day FROM (SELECT * FROM purchase WHERE p_day > '2023-10-29') p LEFT JOIN entry ON e_purchase = p_id
WHERE e_no = 2;

-- case: a filter that follows the join's equality
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day
WHERE e_day >= '2023-10-30';
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM entry LEFT JOIN (SELECT * FROM purchase WHERE p_day >= '2023-10-30') p ON e_purchase = p_id
AND e_day = p_day WHERE e_day >= '2023-10-30';
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_day = '2023-10-31' AND p_client > 0
SELECT e_no FROM entry JOIN purchase ON e_purchase = p_id AND e_day = p_day WHERE p_day = '2023-10-31' AND p_client > 0;

-- case: full join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, e_purchase, p_id, p_day, p_client FROM entry FULL JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM purchase FULL JOIN entry ON p_id = e_purchase;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_no IS NOT NULL
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_day IS NOT NULL
SELECT e_no, p_client FROM entry RIGHT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_day IS NOT NULL AND e_no IS NOT NULL
SELECT e_no, p_client FROM entry JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_client = 2
SELECT e_no, p_client FROM entry FULL JOIN purchase ON e_purchase = p_id WHERE p_client = 2;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_purchase > 9
SELECT e_no, p_client FROM (SELECT * FROM entry WHERE e_purchase > 9) e LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT coalesce(e_purchase, p_id), count(*) FROM v WHERE e_no IS NULL OR p_day IS NULL GROUP BY 1
SELECT coalesce(e_purchase, p_id), count(*) FROM entry FULL JOIN purchase ON e_purchase = p_id
WHERE e_no IS NULL OR p_day IS NULL GROUP BY 1;
-- expect: view without entry
-- right: SELECT p_client FROM v WHERE e_no IS NULL
SELECT p_client FROM purchase WHERE NOT EXISTS (SELECT FROM entry WHERE e_purchase = p_id);

-- case: full join of filtered inputs
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client FROM (SELECT * FROM entry WHERE e_no > 0) e FULL JOIN (SELECT * FROM purchase
WHERE p_rank < 3) p ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v
SELECT e_no, p_client FROM (SELECT p_id, p_client FROM purchase WHERE p_rank <= 2) p FULL JOIN (SELECT * FROM entry
WHERE e_no >= 1) e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE e_no = 2
SELECT e_no, p_client FROM entry LEFT JOIN purchase ON e_purchase = p_id AND p_rank < 3 WHERE e_no = 2;

-- case: a chain of left joins from one table
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, p_day, p_client, o_product, o_stock FROM entry LEFT JOIN purchase ON e_purchase = p_id
LEFT JOIN offer ON e_product = o_product AND e_vendor = o_vendor;
-- expect: view without entry
-- right: SELECT e_no, p_client, o_stock FROM v
SELECT e_no, p_client, o_stock FROM entry LEFT JOIN offer ON e_product = o_product AND e_vendor = o_vendor
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, o_stock FROM v WHERE p_day IS NOT NULL
SELECT e_no, o_stock FROM entry JOIN purchase ON e_purchase = p_id LEFT JOIN offer ON e_product = o_product
AND e_vendor = o_vendor;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE o_product IS NOT NULL AND e_no < 2
SELECT e_no, p_client FROM purchase RIGHT JOIN entry ON e_purchase = p_id JOIN offer ON e_product = o_product
AND e_vendor = o_vendor WHERE e_no < 2;
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE p_day IS NOT NULL AND o_product IS NOT NULL
SELECT e_no FROM entry, purchase, offer WHERE e_purchase = p_id AND e_product = o_product AND e_vendor = o_vendor;

-- case: a chain of left joins through a middle table
CREATE MATERIALIZED VIEW v AS
SELECT c_name, c_land, p_day, p_status, e_no, e_qty FROM client LEFT JOIN purchase ON c_id = p_client
LEFT JOIN entry ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT c_name, e_qty FROM v
SELECT c_name, e_qty FROM client LEFT JOIN (purchase LEFT JOIN entry ON e_purchase = p_id) ON c_id = p_client;
-- expect: view without entry
-- right: SELECT c_name, e_qty FROM v WHERE c_land = 1
SELECT c_name, e_qty FROM entry RIGHT JOIN purchase ON e_purchase = p_id RIGHT JOIN client ON c_id = p_client
WHERE c_land = 1;
-- expect: view without entry
-- right: SELECT c_name, e_qty FROM v WHERE p_status <> 'o'
SELECT c_name, e_qty FROM client JOIN purchase ON c_id = p_client LEFT JOIN entry ON e_purchase = p_id
WHERE p_status <> 'o';
-- expect: view without entry
-- right: SELECT c_name, sum(e_qty) FROM v WHERE e_no IS NOT NULL GROUP BY 1
SELECT c_name, sum(e_qty) FROM client LEFT JOIN purchase ON c_id = p_client JOIN entry ON e_purchase = p_id GROUP BY 1;

-- case: a chain of full joins
CREATE MATERIALIZED VIEW v AS
SELECT c_name, p_day, e_no, e_qty FROM client FULL JOIN purchase ON c_id = p_client FULL JOIN entry ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT c_name, e_qty FROM v WHERE c_name IS NOT NULL OR p_day IS NOT NULL
SELECT c_name, e_qty FROM client FULL JOIN purchase ON c_id = p_client LEFT JOIN entry ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT c_name, e_qty FROM v WHERE p_day IS NOT NULL AND e_no IS NOT NULL
SELECT c_name, e_qty FROM purchase LEFT JOIN client ON c_id = p_client JOIN entry ON e_purchase = p_id;

-- case: inner and outer joins mixed
CREATE MATERIALIZED VIEW v AS
SELECT c_name, p_day, e_no, o_stock FROM entry JOIN purchase ON e_purchase = p_id RIGHT JOIN client ON c_id = p_client
LEFT JOIN offer ON o_product = e_product;
-- expect: view without entry
-- right: SELECT c_name, o_stock FROM v
SELECT c_name, o_stock FROM client LEFT JOIN (purchase JOIN entry ON e_purchase = p_id
LEFT JOIN offer ON o_product = e_product) ON c_id = p_client;
-- expect: view without entry
-- right: SELECT c_name, o_stock FROM v WHERE e_no IS NOT NULL
SELECT c_name, o_stock FROM client JOIN purchase ON c_id = p_client JOIN entry ON e_purchase = p_id
LEFT JOIN offer ON o_product = e_product;

-- case: a view of one input of an outer join
CREATE MATERIALIZED VIEW v AS
SELECT e_purchase, e_no, e_qty FROM entry WHERE e_no > 0;
-- expect: view without entry
-- right: SELECT p_id, e_qty FROM purchase LEFT JOIN v ON e_purchase = p_id AND e_no = 2
SELECT p_id, e_qty FROM purchase LEFT JOIN entry ON e_purchase = p_id AND e_no = 2;
-- expect: view without entry
-- right: SELECT p_id, e_qty FROM purchase FULL JOIN v ON e_purchase = p_id
SELECT p_id, e_qty FROM purchase FULL JOIN (SELECT * FROM entry WHERE e_no > 0) e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT p_id FROM purchase WHERE NOT EXISTS (SELECT FROM v WHERE e_purchase = p_id AND e_no = 1)
SELECT p_id FROM purchase WHERE NOT EXISTS (SELECT FROM entry WHERE e_purchase = p_id AND e_no = 1);
-- expect: view without entry
-- right: SELECT p_id FROM purchase WHERE p_id NOT IN (SELECT e_purchase FROM v WHERE e_no = 1 AND e_qty > 6)
SELECT p_id FROM purchase WHERE p_id NOT IN (SELECT e_purchase FROM entry WHERE e_no = 1 AND e_qty > 6);

-- case: semi join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, e_product, e_qty FROM entry WHERE EXISTS (SELECT 1 FROM purchase WHERE p_id = e_purchase);
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_day = '2023-10-30'
SELECT e_no FROM entry WHERE EXISTS (SELECT * FROM purchase WHERE e_purchase = p_id) AND e_day = '2023-10-30';
-- expect: view without entry
-- right: SELECT e_no FROM v
SELECT e_no FROM entry WHERE e_purchase IN (SELECT p_id FROM purchase);
-- expect: view without entry
-- right: SELECT e_day, sum(e_qty) FROM v WHERE e_no = 1 GROUP BY 1
SELECT e_day, sum(e_qty) FROM (SELECT * FROM entry WHERE e_no = 1) e WHERE EXISTS (SELECT FROM purchase
WHERE p_id = e_purchase) GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_no, o_stock FROM v JOIN offer ON o_product = e_product
SELECT e_no, o_stock FROM entry JOIN offer ON o_product = e_product WHERE EXISTS (SELECT FROM purchase
WHERE p_id = e_purchase);
-- expect: view without entry
-- right: SELECT e_no FROM v WHERE e_product IN (SELECT o_product FROM offer)
SELECT e_no FROM entry WHERE EXISTS (SELECT FROM purchase WHERE p_id = e_purchase) AND e_product IN (SELECT o_product
FROM offer);

-- case: semi join with a filtered subquery
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day FROM entry WHERE e_purchase IN (SELECT p_id FROM purchase WHERE p_status = 'o');
-- expect: view without entry
-- right: SELECT e_day FROM v WHERE e_no = 1
SELECT e_day FROM entry WHERE EXISTS (SELECT FROM (SELECT * FROM purchase WHERE p_status = 'o') p
WHERE p_id = e_purchase) AND e_no = 1;
-- expect: view without entry
-- right: SELECT e_no, count(*) FROM v GROUP BY 1
SELECT e_no, count(*) FROM entry WHERE e_purchase = ANY (SELECT p_id FROM purchase WHERE 'o' = p_status) GROUP BY 1;

-- case: anti join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_day, e_qty FROM entry WHERE NOT EXISTS (SELECT FROM purchase WHERE p_id = e_purchase AND p_rank > 0);
-- expect: view without entry
-- right: SELECT e_qty FROM v WHERE e_no = 1
SELECT e_qty FROM entry WHERE e_no = 1 AND NOT EXISTS (SELECT 1 FROM purchase WHERE 0 < p_rank AND e_purchase = p_id);
-- expect: view without entry
-- right: SELECT e_day, count(*) FROM v WHERE e_no < 2 GROUP BY 1
SELECT e_day, count(*) FROM (SELECT * FROM entry WHERE e_no < 2) e WHERE NOT EXISTS (SELECT FROM (SELECT *
FROM purchase WHERE p_rank > 0) p WHERE p_id = e_purchase) GROUP BY 1;

-- case: semi and anti joins above a join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_day, count(*) AS n FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE EXISTS (SELECT FROM offer
WHERE o_product = e_product) AND NOT EXISTS (SELECT FROM client WHERE c_id = p_client AND c_land = 1) GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_no, sum(n) FROM v GROUP BY 1
SELECT e_no, count(*) FROM purchase RIGHT JOIN entry ON e_purchase = p_id WHERE NOT EXISTS (SELECT FROM client
WHERE c_land = 1 AND c_id = p_client) AND EXISTS (SELECT FROM offer WHERE o_product = e_product) GROUP BY 1;
-- expect: view without entry
-- right: SELECT sum(n) FROM v WHERE p_day IS NOT NULL
SELECT count(*) FROM entry JOIN purchase ON e_purchase = p_id WHERE EXISTS (SELECT FROM offer
WHERE o_product = e_product) AND NOT EXISTS (SELECT FROM client WHERE c_id = p_client AND c_land = 1);

-- case: semi join below an outer join
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_day, e_no FROM purchase LEFT JOIN (SELECT * FROM entry WHERE e_product IN (SELECT o_product
FROM offer)) e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT p_id, e_no FROM v WHERE p_day > '2023-10-30'
SELECT p_id, e_no FROM purchase LEFT JOIN (SELECT * FROM entry WHERE e_product IN (SELECT o_product
FROM offer)) e ON e_purchase = p_id WHERE p_day > '2023-10-30';

-- case: NOT IN and a scalar subquery in the view
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_qty, (SELECT max(p_total) FROM purchase WHERE p_id = e_purchase) AS top FROM entry
WHERE e_product NOT IN (SELECT o_product FROM offer WHERE o_stock = 1) AND e_qty > (SELECT avg(o_stock) FROM offer);
-- expect: view without entry
-- right: SELECT e_qty, top FROM v WHERE e_no = 1
SELECT e_qty, (SELECT max(p_total) FROM purchase WHERE p_id = e_purchase) FROM entry WHERE e_qty > (SELECT avg(o_stock)
FROM offer) AND e_no = 1 AND e_product NOT IN (SELECT o_product FROM offer WHERE o_stock = 1);

-- case: self-joins
CREATE MATERIALIZED VIEW v AS
SELECT a.e_no AS a_no, b.e_no AS b_no, a.e_qty AS a_qty, b.e_qty AS b_qty FROM entry a
LEFT JOIN entry b ON a.e_purchase = b.e_product;
-- expect: view without entry
-- right: SELECT b_qty, a_qty FROM v WHERE a_no = 1
SELECT x.e_qty, y.e_qty FROM entry x RIGHT JOIN entry y ON x.e_product = y.e_purchase WHERE y.e_no = 1;
-- expect: view without entry
-- right: SELECT b_no, sum(a_qty) FROM v WHERE b_no IS NOT NULL GROUP BY 1
SELECT x.e_no, sum(y.e_qty) FROM entry x, entry y WHERE x.e_product = y.e_purchase GROUP BY 1;

-- case: joins on expressions
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_client, p_day FROM entry
LEFT JOIN purchase ON date_trunc('month', e_day::timestamp) = date_trunc('month', p_day::timestamp)
AND e_purchase + 1 = p_id;
-- expect: view without entry
-- right: SELECT e_no, p_client FROM v WHERE p_day IS NOT NULL
SELECT e_no, p_client FROM purchase JOIN entry ON p_id = 1 + e_purchase
AND date_trunc('month', p_day::timestamp) = date_trunc('month', e_day::timestamp);

-- case: expressions below the nullable side
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_day, kind, amount FROM purchase
LEFT JOIN (SELECT e_purchase, 'line' AS kind, coalesce(e_qty, 0) AS amount FROM entry) e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT p_id, kind, amount FROM v WHERE p_day > '2023-10-29'
SELECT p_id, kind, amount FROM purchase LEFT JOIN (SELECT e_purchase, 'line' AS kind, coalesce(e_qty, 0) AS amount
FROM entry) e ON e_purchase = p_id WHERE p_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT p_day, sum(amount) FROM v GROUP BY 1
SELECT p_day, sum(amount) FROM (SELECT e_purchase, coalesce(e_qty, 0) AS amount FROM entry) e
RIGHT JOIN purchase ON e_purchase = p_id GROUP BY 1;

-- case: USING
CREATE MATERIALIZED VIEW v AS
SELECT k, e_no, p_day FROM (SELECT e_purchase AS k, e_no FROM entry) e FULL JOIN (SELECT p_id AS k, p_day
FROM purchase) p USING (k);
-- expect: view without entry
-- right: SELECT k, count(e_no) FROM v WHERE k > 3 GROUP BY k
SELECT k, count(e_no) FROM (SELECT e_purchase AS k, e_no FROM entry) e FULL JOIN (SELECT p_id AS k
FROM purchase) p USING (k) WHERE k > 3 GROUP BY k;
