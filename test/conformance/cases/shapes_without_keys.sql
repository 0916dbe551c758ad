-- Common shapes of views and queries, on tables without keys.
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


-- ==== Joins of every kind, on tables without keys, with filters in every position ====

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
-- right: SELECT c_name, e_qty FROM v
SELECT c_name, e_qty FROM entry FULL JOIN purchase ON e_purchase = p_id FULL JOIN client ON c_id = p_client;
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


-- ==== Roll-ups, grouping sets and windows, above single tables and above joins ====

-- case: roll-up above a left join
CREATE MATERIALIZED VIEW v AS
SELECT e_day, p_day, e_product, e_vendor, sum(p_total) AS total, max(p_total) AS top, min(p_total) AS low, count(*) AS
       n, count(p_total) AS n_total, count(DISTINCT CASE WHEN p_rank > 1
AND p_id IN (1, 3) THEN p_client END) AS clients FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day
GROUP BY 1, 2, 3, 4;
-- expect: view without entry
-- right: SELECT e_product, e_vendor, sum(total), max(top), min(low), sum(n) FROM v GROUP BY 1, 2
SELECT e_product, e_vendor, sum(p_total), max(p_total), min(p_total), count(*) FROM entry
LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_product, p_day, sum(total) FROM v WHERE e_day = '2023-10-30' GROUP BY 1, 2
SELECT e_product, p_day, sum(p_total) FROM (SELECT * FROM entry WHERE e_day = '2023-10-30') e
LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_vendor, sum(total) / sum(n_total) FROM v WHERE p_day >= '2023-10-30' AND e_product = 3 GROUP BY 1
SELECT e_vendor, avg(p_total) FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day
WHERE p_day >= '2023-10-30' AND e_product = 3 GROUP BY 1;
-- expect: view without entry
-- right: SELECT sum(total), sum(n) FROM v WHERE p_day IS NOT NULL
SELECT sum(p_total), count(*) FROM entry JOIN purchase ON e_purchase = p_id AND e_day = p_day;
-- expect: view without entry
-- right: SELECT e_vendor, e_product, clients FROM v WHERE e_vendor > 1
SELECT e_vendor, e_product, count(DISTINCT CASE WHEN p_rank > 1 AND p_id IN (1, 3) THEN p_client END) FROM entry
LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day WHERE e_vendor > 1 GROUP BY e_day, p_day, e_product, e_vendor;
-- expect: view without entry
-- right: SELECT e_product, clients FROM v WHERE p_day IS NOT NULL
SELECT e_product, count(DISTINCT CASE WHEN p_rank > 1 AND p_id IN (1, 3) THEN p_client END)
FROM entry JOIN purchase ON e_purchase = p_id AND e_day = p_day GROUP BY e_day, e_product, e_vendor;
-- expect: view without entry
-- right: SELECT e_product + e_vendor, sum(total) + max(top) * 2, sum(n) + e_product FROM v GROUP BY e_product, e_vendor HAVING sum(n) > 1
SELECT e_product + e_vendor, sum(p_total) + max(p_total) * 2, count(*) + e_product FROM entry
LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day GROUP BY e_product, e_vendor HAVING count(*) > 1;
-- expect: view without entry
-- right: SELECT e_day, e_product, grouping(e_day, e_product), sum(total), sum(n) FROM v GROUP BY ROLLUP (1, 2)
SELECT e_day, e_product, grouping(e_day, e_product), sum(p_total), count(*) FROM entry
LEFT JOIN purchase ON e_purchase = p_id AND e_day = p_day GROUP BY ROLLUP (1, 2);
-- expect: view without entry
-- right: SELECT o_stock, sum(total) FROM v JOIN offer ON o_product = e_product AND o_vendor = e_vendor GROUP BY 1
SELECT o_stock, sum(p_total) FROM entry LEFT JOIN purchase ON e_purchase = p_id
AND e_day = p_day JOIN offer ON o_product = e_product AND o_vendor = e_vendor GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_day, sum(o_cost * n), coalesce(sum(n) FILTER (WHERE o_stock IS NOT NULL), 0), min(o_stock) FROM v LEFT JOIN offer ON o_product = e_product GROUP BY 1
SELECT e_day, sum(o_cost), count(o_stock), min(o_stock) FROM entry LEFT JOIN purchase ON e_purchase = p_id
AND e_day = p_day LEFT JOIN offer ON o_product = e_product GROUP BY 1;

-- case: roll-up above a full join
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_day, p_status, sum(e_qty) AS qty, count(*) AS n FROM entry FULL JOIN purchase ON e_purchase = p_id
GROUP BY 1, 2, 3;
-- expect: view without entry
-- right: SELECT p_status, sum(qty), sum(n) FROM v GROUP BY 1
SELECT p_status, sum(e_qty), count(*) FROM purchase FULL JOIN entry ON e_purchase = p_id GROUP BY 1;
-- expect: view without entry
-- right: SELECT p_status, sum(CASE WHEN e_no IS NULL THEN 0 ELSE n END) FROM v WHERE p_day IS NOT NULL GROUP BY 1
SELECT p_status, count(e_no) FROM purchase LEFT JOIN entry ON e_purchase = p_id GROUP BY 1;

-- case: roll-up of one table
CREATE MATERIALIZED VIEW v AS
SELECT e_day, e_product, e_mode, sum(e_qty) AS qty, count(e_qty) AS n_qty, count(*) AS n, sum(e_price * (1 - e_rebate))
       AS net, min(e_price) AS low, max(e_price) AS top, sum(e_no) AS nos
FROM entry GROUP BY 1, 2, 3;
-- expect: view without entry
-- right: SELECT sum(qty), sum(n), sum(qty) / sum(n_qty), max(top) - min(low) FROM v
SELECT sum(e_qty), count(1), avg(e_qty), max(e_price) - min(e_price) FROM entry;
-- expect: view without entry
-- right: SELECT coalesce(sum(n), 0), sum(qty) FROM v WHERE e_product = 99
SELECT count(*), sum(e_qty) FROM entry WHERE e_product = 99;
-- expect: view without entry
-- right: SELECT e_mode, sum(net) FROM v WHERE e_day BETWEEN '2023-10-29' AND '2023-11-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 1
SELECT e_mode, sum((1 - e_rebate) * e_price) FROM entry WHERE e_day BETWEEN '2023-10-29' AND '2023-11-01' GROUP BY 1
ORDER BY 2 DESC LIMIT 1;
-- expect: view without entry
-- right: SELECT upper(e_mode), extract(month FROM e_day), sum(n), sum(nos) / sum(n) FROM v GROUP BY 1, 2
SELECT upper(e_mode), extract(month FROM e_day), count(e_no), avg(e_no) FROM entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_mode, count(DISTINCT e_product), sum(DISTINCT e_product), avg(DISTINCT e_product), max(e_day), sum(qty) FROM v GROUP BY 1
SELECT e_mode, count(DISTINCT e_product), sum(DISTINCT e_product), avg(DISTINCT e_product), max(e_day), sum(e_qty)
FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT count(DISTINCT (e_product, e_mode)), string_agg(DISTINCT e_mode, ',' ORDER BY e_mode) FROM v
SELECT count(DISTINCT (e_product, e_mode)), string_agg(DISTINCT e_mode, ',' ORDER BY e_mode) FROM entry;
-- expect: view without entry
SELECT e_mode, sum(e_product), avg(e_product), count(e_product), sum(2) FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_day, sum(CASE WHEN e_mode = 'mode1' THEN e_qty ELSE 0 END), sum(CASE e_product WHEN 1 THEN e_qty END), max(CASE
       WHEN e_product > 2 THEN e_price END)
FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_day, sum(CASE WHEN e_product > 2 THEN 1 ELSE 0 END), count(*) FILTER (WHERE e_mode = 'mode0'), avg(e_qty)
       FILTER (WHERE e_product < 4)
FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_mode, sum(CASE WHEN e_product = 1 THEN qty WHEN e_product = 2 THEN net END) FROM v GROUP BY 1
SELECT e_mode, sum(CASE WHEN e_product = 1 THEN e_qty WHEN e_product = 2 THEN e_price * (1 - e_rebate) END) FROM entry
GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_mode, sum(qty * 2), sum(qty * e_product) FROM v GROUP BY 1
SELECT e_mode, sum(e_qty * 2), sum(e_qty * e_product) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_mode, sum(qty + n_qty) FROM v GROUP BY 1
SELECT e_mode, sum(e_qty + 1) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT 'all', 1, sum(qty) FROM v GROUP BY 1, 2
SELECT 'all', 1, sum(e_qty) FROM entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT DISTINCT e_mode, e_product % 2 FROM v WHERE e_day > '2023-10-29'
SELECT DISTINCT e_mode, e_product % 2 FROM entry WHERE e_day > '2023-10-29';
-- expect: view without entry
-- right: SELECT DISTINCT sum(n) FROM v GROUP BY e_day
SELECT DISTINCT count(*) FROM entry GROUP BY e_day;
-- expect: view without entry
-- right: SELECT e_product FROM v GROUP BY 1 HAVING sum(qty) > 40 AND max(e_day) > '2023-10-30'
SELECT e_product FROM entry GROUP BY 1 HAVING sum(e_qty) > 40 AND max(e_day) > '2023-10-30' ORDER BY count(*), 1;
-- expect: view without entry
-- right: SELECT e_mode, max(s) FROM (SELECT e_mode, sum(qty) AS s FROM v GROUP BY 1, e_day) t GROUP BY 1
SELECT e_mode, max(s) FROM (SELECT e_mode, e_day, sum(e_qty) AS s FROM entry GROUP BY 1, 2) t GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_day, e_mode, sum(qty), grouping(e_mode) FROM v GROUP BY GROUPING SETS ((e_day, e_mode), (e_mode), ())
SELECT e_day, e_mode, sum(e_qty), grouping(e_mode) FROM entry GROUP BY GROUPING SETS ((e_day, e_mode), (e_mode), ());
-- expect: view without entry
SELECT e_product, e_mode, count(*), avg(e_qty), count(DISTINCT e_day) FROM entry WHERE e_product > 1
GROUP BY CUBE (1, 2) HAVING grouping(e_product) = 0 OR count(*) > 3;
-- expect: view without entry
SELECT e_product, sum(e_product), count(e_product) FROM entry GROUP BY ROLLUP (e_product);
-- expect: view without entry
-- right: SELECT e_day, sum(sum(qty)) OVER (ORDER BY e_day), lag(sum(n)) OVER (ORDER BY e_day) FROM v GROUP BY 1
SELECT e_day, sum(sum(e_qty)) OVER (ORDER BY e_day), lag(count(*)) OVER (ORDER BY e_day) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT DISTINCT ON (e_mode) e_mode, e_day, sum(qty) FROM v GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2
SELECT DISTINCT ON (e_mode) e_mode, e_day, sum(e_qty) FROM entry GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2;
-- expect: view without entry
-- right: SELECT o_vendor, sum(qty * o_cost) FROM v JOIN offer ON o_product = e_product GROUP BY 1
SELECT o_vendor, sum(e_qty * o_cost) FROM entry JOIN offer ON o_product = e_product GROUP BY 1;
-- expect: view without entry
-- right: SELECT o_vendor, sum(coalesce(n, 1)), sum(qty) FROM offer LEFT JOIN v ON o_product = e_product AND e_mode = 'mode1' GROUP BY 1
SELECT o_vendor, count(*), sum(e_qty) FROM offer LEFT JOIN entry ON o_product = e_product AND e_mode = 'mode1'
GROUP BY 1;
-- expect: view without entry
-- right: SELECT o_vendor FROM offer WHERE o_product IN (SELECT e_product FROM v WHERE e_mode = 'mode0')
SELECT o_vendor FROM offer WHERE o_product IN (SELECT e_product FROM entry WHERE e_mode = 'mode0');
-- expect: view without entry
-- right: SELECT o_vendor FROM offer WHERE NOT EXISTS (SELECT FROM v WHERE e_product = o_product)
SELECT o_vendor FROM offer WHERE NOT EXISTS (SELECT * FROM entry WHERE e_product = o_product);
-- expect: view without entry
-- right: SELECT e_mode FROM v UNION SELECT c_segment FROM client
SELECT e_mode FROM entry UNION SELECT c_segment FROM client;

-- case: the same groups, any aggregate
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_no, avg(e_qty) AS mean, count(DISTINCT e_vendor) AS vendors, stddev(e_price) AS spread,
       percentile_cont(0.5) WITHIN GROUP (ORDER BY e_qty) AS median, array_agg(e_product
ORDER BY e_product) AS products, sum(e_qty) * 2 + 1 AS odd FROM entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_no, mean, vendors + 1, spread FROM v WHERE mean > 3
SELECT e_no, avg(e_qty), count(DISTINCT e_vendor) + 1, stddev_samp(e_price) FROM entry GROUP BY e_no, e_mode
HAVING avg(e_qty) > 3;
-- expect: view without entry
-- right: SELECT e_no, median, products FROM v WHERE e_mode = 'mode1'
SELECT e_no, percentile_cont(0.5) WITHIN GROUP (ORDER BY e_qty), array_agg(e_product ORDER BY e_product) FROM entry
WHERE e_mode = 'mode1' GROUP BY 1;
-- expect: view without entry
-- right: SELECT coalesce(max(vendors), 0), max(mean) FROM v WHERE e_mode = 'mode1' AND e_no = 7
SELECT count(DISTINCT e_vendor), avg(e_qty) FROM entry WHERE e_mode = 'mode1' AND e_no = 7;
-- expect: view without entry
-- right: SELECT e_mode, odd / 3 FROM v
SELECT e_mode, (sum(e_qty) * 2 + 1) / 3 FROM entry GROUP BY e_mode, e_no, e_no + 1;

-- case: statistics and bits
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_day, count(e_vendor) AS n, sum(e_vendor) AS s, sum(e_vendor * e_vendor) AS ss, bit_or(e_no) AS bits,
       bool_and(e_qty > 1) AS big, count(*) FILTER (WHERE e_qty > 4) AS many, sum(e_qty) FILTER (WHERE e_no = 1) AS
       firsts
FROM entry GROUP BY 1, 2;
-- expect: view without entry
SELECT e_mode, var_pop(e_vendor), stddev_samp(e_vendor) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT e_mode, bit_or(bits), bool_and(big), sum(many) FROM v GROUP BY 1
SELECT e_mode, bit_or(e_no), every(e_qty > 1), count(*) FILTER (WHERE 4 < e_qty) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT sum(firsts), sum(many) FROM v
SELECT sum(CASE WHEN e_no = 1 THEN e_qty END), count(CASE WHEN e_qty > 4 THEN 1 END) FROM entry;

-- case: a view without groups
CREATE MATERIALIZED VIEW v AS
SELECT count(*) AS n, sum(e_qty) AS qty, count(DISTINCT e_product) AS products
FROM entry JOIN purchase ON e_purchase = p_id WHERE p_status = 'o';
-- expect: view without entry
-- right: SELECT qty / n, products FROM v WHERE n > 0
SELECT sum(e_qty) / count(*), count(DISTINCT e_product) FROM purchase, entry WHERE p_status = 'o' AND p_id = e_purchase
HAVING count(*) > 0;

-- case: a view grouped by expressions
CREATE MATERIALIZED VIEW v AS
SELECT e_product % 3 AS bucket, CASE WHEN e_qty > 4 THEN 'big' ELSE 'small' END AS size, substr(e_mode, 5) AS suffix,
       sum(e_price) AS price
FROM entry GROUP BY 1, 2, 3;
-- expect: view without entry
-- right: SELECT size, sum(price) FROM v WHERE bucket = 1 GROUP BY 1
SELECT CASE WHEN e_qty > 4 THEN 'big' ELSE 'small' END, sum(e_price) FROM entry WHERE e_product % 3 = 1 GROUP BY 1;
-- expect: view without entry
-- right: SELECT suffix || '!', max(bucket + 1) FROM v GROUP BY 1
SELECT substr(e_mode, 5) || '!', max(e_product % 3 + 1) FROM entry GROUP BY 1;

-- case: a view with HAVING
CREATE MATERIALIZED VIEW v AS
SELECT e_product, e_mode, sum(e_qty) AS qty, count(*) AS n FROM entry GROUP BY 1, 2 HAVING sum(e_qty) > 20
AND e_product > 1;
-- expect: view without entry
-- right: SELECT e_product, n FROM v WHERE e_product > 2 AND qty > 30
SELECT e_product, count(*) FROM entry WHERE e_product > 2 GROUP BY e_mode, e_product HAVING sum(e_qty) > 30;
-- expect: view without entry
-- right: SELECT e_product, e_mode, qty FROM v WHERE qty > 25 AND e_product = 3
SELECT * FROM (SELECT e_product, e_mode, sum(e_qty) AS qty FROM entry GROUP BY 1, 2) t WHERE qty > 25 AND e_product = 3;

-- case: a view with DISTINCT
CREATE MATERIALIZED VIEW v AS
SELECT DISTINCT e_product, e_vendor, p_status FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT DISTINCT e_vendor, p_status FROM v
SELECT e_vendor, p_status FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_vendor, count(DISTINCT e_product), min(p_status) FROM v WHERE p_status <> 'f' GROUP BY 1
SELECT e_vendor, count(DISTINCT e_product), min(p_status) FROM entry JOIN purchase ON e_purchase = p_id
WHERE p_status <> 'f' GROUP BY 1;
-- expect: view without entry
-- right: SELECT DISTINCT e_product FROM v
SELECT DISTINCT e_product FROM entry;

-- case: a view with grouping sets
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_product, e_no, grouping(e_mode, e_product, e_no) AS g, sum(e_qty) AS qty, count(*) AS n, count(DISTINCT
       e_vendor) AS vendors
FROM entry GROUP BY GROUPING SETS ((e_mode, e_product, e_no), (e_mode, e_product), (e_no), ());
-- expect: view without entry
-- right: SELECT e_mode, e_product, vendors FROM v WHERE g = 1
SELECT e_mode, e_product, count(DISTINCT e_vendor) FROM entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_product, qty FROM v WHERE g = 1 AND e_mode = 'mode1'
SELECT e_product, sum(e_qty) FROM entry WHERE e_mode = 'mode1' GROUP BY 1;
-- expect: view without entry
-- right: SELECT vendors, n FROM v WHERE g = 7
SELECT count(DISTINCT e_vendor), count(*) FROM entry;
-- expect: view without entry
-- right: SELECT e_mode, e_no, sum(qty) FROM v WHERE g = 0 GROUP BY CUBE (1, 2)
SELECT e_mode, e_no, sum(e_qty) FROM entry GROUP BY CUBE (1, 2);

-- case: a view with ROLLUP and no grouping()
CREATE MATERIALIZED VIEW v AS
SELECT e_day, e_no, sum(e_qty) AS qty FROM entry GROUP BY ROLLUP (e_day, e_no);
-- expect: view without entry
-- right: SELECT e_no, sum(qty) FROM v WHERE e_no IS NOT NULL GROUP BY 1
SELECT e_no, sum(e_qty) FROM entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT qty, e_day FROM v WHERE qty > 10
SELECT sum(e_qty), e_day FROM entry GROUP BY GROUPING SETS ((), (e_day), (e_no, e_day)) HAVING sum(e_qty) > 10;

-- case: a view with CUBE of nullable columns
CREATE MATERIALIZED VIEW v AS
SELECT e_product, e_vendor, sum(e_qty) AS qty, max(e_price) AS top FROM entry GROUP BY CUBE (e_product, e_vendor);
-- expect: view without entry
-- right: SELECT e_vendor, top FROM v
SELECT e_vendor, max(e_price) FROM entry GROUP BY CUBE (e_product, e_vendor);
-- expect: view without entry
-- right: SELECT e_product, qty FROM v WHERE e_product = 2
SELECT * FROM (SELECT e_product, sum(e_qty) FROM entry GROUP BY CUBE (e_product, e_vendor)) t WHERE e_product = 2;

-- case: a view with a window
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_day, e_qty, rank() OVER (PARTITION BY e_mode
ORDER BY e_qty) AS place, sum(e_qty) OVER (PARTITION BY e_mode, e_day) AS daily FROM entry;
-- expect: view without entry
-- right: SELECT e_qty, place FROM v
SELECT e_qty, rank() OVER (PARTITION BY e_mode ORDER BY e_qty) FROM entry;
-- expect: view without entry
-- right: SELECT e_day, daily FROM v WHERE e_mode = 'mode1'
SELECT e_day, sum(e_qty) OVER (PARTITION BY e_mode, e_day) FROM entry WHERE e_mode = 'mode1';
-- expect: view without entry
-- right: SELECT e_qty FROM v WHERE place < 4
SELECT e_qty FROM (SELECT e_qty, rank() OVER (PARTITION BY e_mode ORDER BY e_qty) AS r FROM entry) t WHERE r < 4;
-- expect: view without entry
-- right: SELECT e_mode, sum(e_qty) FROM v WHERE e_day > '2023-10-30' GROUP BY 1
SELECT e_mode, sum(e_qty) FROM entry WHERE e_day > '2023-10-30' GROUP BY 1;

-- case: a window over a column that the view lacks
CREATE MATERIALIZED VIEW v AS
SELECT e_no, p_day, max(e_price) OVER (PARTITION BY p_day ORDER BY e_vendor) AS top FROM entry
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no + 1, top FROM v
SELECT e_no + 1, max(e_price) OVER (PARTITION BY p_day ORDER BY e_vendor) FROM purchase
RIGHT JOIN entry ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT e_no, top FROM v WHERE p_day > '2023-10-30'
SELECT e_no, max(e_price) OVER (PARTITION BY p_day ORDER BY e_vendor) FROM entry
LEFT JOIN purchase ON e_purchase = p_id WHERE p_day > '2023-10-30';

-- case: an ordered view
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_day, sum(e_qty) AS qty FROM entry GROUP BY 1, 2 ORDER BY 3 DESC;
-- expect: view without entry
-- right: SELECT e_mode, sum(qty) FROM v GROUP BY 1
SELECT e_mode, sum(e_qty) FROM entry GROUP BY 1;


-- ==== Nested queries, set operations, views on views, and views that answer their own complicated query ====

-- case: a join of aggregated subqueries
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_status, p_day, qty, n FROM purchase LEFT JOIN (SELECT e_purchase, sum(e_qty) AS qty, count(*) AS n
FROM entry GROUP BY 1) e ON e_purchase = p_id;
-- expect: view without entry
-- right: SELECT p_id, qty FROM v WHERE p_status = 'o'
SELECT p_id, qty FROM purchase LEFT JOIN (SELECT e_purchase, sum(e_qty) AS qty, count(*) AS n FROM entry
GROUP BY 1) e ON e_purchase = p_id WHERE p_status = 'o';
-- expect: view without entry
-- right: SELECT p_status, sum(qty) FROM v GROUP BY 1
SELECT p_status, sum(q) FROM (SELECT sum(e_qty) AS q, e_purchase FROM entry GROUP BY 2) e
RIGHT JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view without entry
-- right: SELECT p_id, n FROM v WHERE n > 3
SELECT p_id, n FROM purchase JOIN (SELECT e_purchase, count(*) AS n FROM entry GROUP BY 1) e ON e_purchase = p_id
WHERE n > 3;
-- expect: view without entry
-- right: SELECT p_day, qty / n FROM v
WITH e AS (SELECT e_purchase, sum(e_qty) AS qty, count(*) AS n FROM entry GROUP BY 1) SELECT p_day, qty / n
FROM purchase LEFT JOIN e ON e_purchase = p_id;

-- case: an aggregate of an aggregate
CREATE MATERIALIZED VIEW v AS
SELECT n, e_mode, count(*) AS purchases FROM (SELECT e_purchase, e_mode, count(*) AS n FROM entry GROUP BY 1, 2) e
GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT n, sum(purchases) FROM v GROUP BY 1
SELECT n, count(*) FROM (SELECT e_purchase, e_mode, count(*) AS n FROM entry GROUP BY 1, 2) e GROUP BY 1;
-- expect: view without entry
-- right: SELECT max(n) FROM v WHERE e_mode = 'mode0'
SELECT max(k) FROM (SELECT count(*) AS k, e_mode FROM entry GROUP BY e_mode, e_purchase) e WHERE e_mode = 'mode0';

-- case: a view of UNION ALL
CREATE MATERIALIZED VIEW v AS
SELECT e_day AS day, e_qty AS amount, 'entry' AS kind FROM entry WHERE e_no > 0
UNION ALL SELECT p_day, p_total, 'purchase' FROM purchase;
-- expect: view without entry
-- right: SELECT * FROM v
SELECT e_day, e_qty, 'entry' FROM entry WHERE e_no > 0 UNION ALL SELECT p_day, p_total, 'purchase' FROM purchase;
-- expect: view without entry
-- right: SELECT * FROM v
SELECT p_day, p_total, 'purchase' FROM purchase UNION ALL SELECT e_day, e_qty, 'entry' FROM entry WHERE e_no > 0;
-- expect: view without entry
-- right: SELECT day, sum(amount) FROM v WHERE day > '2023-10-29' GROUP BY 1
SELECT day, sum(amount) FROM (SELECT e_day AS day, e_qty AS amount, 'entry' AS kind FROM entry WHERE e_no > 0
UNION ALL SELECT p_day, p_total, 'purchase' FROM purchase) u WHERE day > '2023-10-29' GROUP BY 1;
-- expect: view without entry
-- right: SELECT day FROM v
SELECT e_day FROM entry WHERE e_no > 0 UNION ALL SELECT p_day FROM purchase;

-- case: an aggregate above UNION ALL
CREATE MATERIALIZED VIEW v AS
SELECT day, k, sum(amount) AS amount FROM (SELECT e_day AS day, e_no AS k, e_qty AS amount FROM entry
UNION ALL SELECT p_day, p_rank, p_total FROM purchase) u GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT day, sum(amount) FROM v WHERE k > 0 GROUP BY 1
SELECT day, sum(amount) FROM (SELECT e_day AS day, e_no AS k, e_qty AS amount FROM entry
UNION ALL SELECT p_day, p_rank, p_total FROM purchase) u WHERE k > 0 GROUP BY 1;
-- expect: view without entry
-- right: SELECT day, sum(amount) FROM v GROUP BY 1
SELECT day, sum(amount) FROM (SELECT e_day AS day, e_qty AS amount FROM entry UNION ALL SELECT p_day, p_total
FROM purchase) u GROUP BY 1;

-- case: a view of INTERSECT
CREATE MATERIALIZED VIEW v AS
SELECT e_product, e_vendor FROM entry INTERSECT SELECT o_product, o_vendor FROM offer;
-- expect: view without entry
-- right: SELECT * FROM v
SELECT o_product, o_vendor FROM offer INTERSECT SELECT e_product, e_vendor FROM entry;
-- expect: view without entry
-- right: SELECT count(*) FROM v WHERE e_vendor > 1
SELECT count(*) FROM (SELECT e_product, e_vendor FROM entry INTERSECT SELECT o_product, o_vendor FROM offer) i
WHERE e_vendor > 1;

-- case: a view of EXCEPT and UNION
CREATE MATERIALIZED VIEW v AS
(SELECT e_purchase FROM entry EXCEPT SELECT p_id FROM purchase) UNION SELECT c_id FROM client;
-- expect: view without entry
-- right: SELECT * FROM v ORDER BY 1 LIMIT 5
(SELECT e.e_purchase FROM entry e EXCEPT SELECT p_id FROM purchase) UNION SELECT c_id FROM client ORDER BY 1 LIMIT 5;

-- case: each arm of a set operation
CREATE MATERIALIZED VIEW v AS
SELECT e_day, e_mode, sum(e_qty) AS qty FROM entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_mode, sum(qty) FROM v WHERE e_day < '2023-10-31' GROUP BY 1 UNION ALL SELECT 'all', sum(qty) FROM v
SELECT e_mode, sum(e_qty) FROM entry WHERE e_day < '2023-10-31' GROUP BY 1 UNION ALL SELECT 'all', sum(e_qty) FROM entry;
-- expect: view without entry
-- right: SELECT e_day FROM v WHERE e_mode = 'mode0' EXCEPT SELECT p_day FROM purchase
SELECT e_day FROM entry WHERE e_mode = 'mode0' EXCEPT SELECT p_day FROM purchase;
-- expect: view without entry
-- right: SELECT day, sum(amount) FROM (SELECT e_day AS day, qty AS amount FROM v UNION ALL SELECT p_day, p_total FROM purchase) u GROUP BY 1
SELECT day, sum(amount) FROM (SELECT e_day AS day, e_qty AS amount FROM entry UNION ALL SELECT p_day, p_total
FROM purchase) u GROUP BY 1;
-- expect: view without entry
WITH d AS (SELECT e_day, sum(e_qty) AS qty FROM entry GROUP BY 1) SELECT a.e_day, a.qty - b.qty FROM d a
LEFT JOIN d b ON b.e_day = a.e_day - 1;
-- expect: view without entry
WITH e AS (SELECT * FROM entry WHERE e_mode = 'mode1') SELECT e_day, sum(e_qty) / (SELECT sum(e_qty) FROM e) FROM e
GROUP BY 1;
-- expect: view without entry
-- right: SELECT p_id, s.qty FROM purchase, LATERAL (SELECT sum(qty) AS qty FROM v WHERE e_day = p_day) s
SELECT p_id, s.qty FROM purchase, LATERAL (SELECT sum(e_qty) AS qty FROM entry WHERE e_day = p_day) s;
-- expect: view without entry
-- right: SELECT e_day FROM v GROUP BY 1 HAVING sum(qty) > (SELECT sum(qty) / 7 FROM v)
SELECT e_day FROM entry GROUP BY 1 HAVING sum(e_qty) > (SELECT sum(e_qty) / 7 FROM entry);
-- expect: view without entry
-- right: SELECT upper(e_mode), sum(qty) FROM v WHERE e_day > '2023-10-28' AND e_day < '2023-11-02' GROUP BY 1
SELECT m, sum(q) FROM (SELECT m, q, d FROM (SELECT upper(e_mode) AS m, e_qty AS q, e_day AS d, e_price FROM entry) a
WHERE d > '2023-10-28') b WHERE d < '2023-11-02' GROUP BY m;
-- expect: view without entry
-- right: SELECT label, sum(qty) FROM v JOIN (VALUES ('mode0', 'even'), ('mode1', 'odd')) m(mode, label) ON mode = e_mode GROUP BY 1
SELECT label, sum(e_qty) FROM entry JOIN (VALUES ('mode0', 'even'), ('mode1', 'odd')) m(mode, label) ON mode = e_mode
GROUP BY 1;

-- case: three levels of views
CREATE MATERIALIZED VIEW joined AS SELECT e_no, e_product, e_qty, p_day, p_client FROM entry JOIN purchase ON e_purchase = p_id;
CREATE MATERIALIZED VIEW daily AS SELECT p_day, p_client, e_product, sum(e_qty) AS qty FROM joined GROUP BY 1, 2, 3;
CREATE MATERIALIZED VIEW v AS
SELECT c_segment, p_day, sum(qty) AS qty FROM daily JOIN client ON c_id = p_client GROUP BY 1, 2;
-- expect: view without client
-- right: SELECT c_segment, sum(qty) FROM v GROUP BY 1
SELECT c_segment, sum(e_qty) FROM entry, purchase, client WHERE e_purchase = p_id AND c_id = p_client GROUP BY 1;
-- expect: view without joined
-- right: SELECT e_product, sum(qty) FROM daily GROUP BY 1
SELECT e_product, sum(e_qty) FROM entry JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view without joined
-- right: SELECT p_day, sum(qty) FROM daily GROUP BY 1
SELECT p_day, sum(e_qty) FROM joined GROUP BY 1;

-- case: a view on a plain view
CREATE VIEW open_entry AS SELECT e.*, p_client FROM entry e LEFT JOIN purchase ON e_purchase = p_id WHERE e_no > 0;
CREATE MATERIALIZED VIEW v AS
SELECT p_client, e_mode, count(*) AS n FROM open_entry GROUP BY 1, 2;
-- expect: view without entry
-- right: SELECT e_mode, sum(n) FROM v GROUP BY 1
SELECT e_mode, count(*) FROM open_entry GROUP BY 1;
-- expect: view without entry
-- right: SELECT sum(n) FROM v WHERE p_client = 2
SELECT count(*) FROM entry JOIN purchase ON e_purchase = p_id WHERE e_no > 0 AND p_client = 2;

-- case: two views in one join
CREATE MATERIALIZED VIEW w AS SELECT p_id, c_segment FROM purchase JOIN client ON c_id = p_client;
CREATE MATERIALIZED VIEW v AS
SELECT e_purchase, e_qty, o_cost FROM entry JOIN offer ON o_product = e_product AND o_vendor = e_vendor;
-- expect: view without entry
-- right: SELECT c_segment, sum(e_qty * o_cost) FROM v JOIN w ON e_purchase = p_id GROUP BY 1
SELECT c_segment, sum(e_qty * o_cost) FROM entry, offer, purchase, client WHERE o_product = e_product
AND o_vendor = e_vendor AND e_purchase = p_id AND c_id = p_client GROUP BY 1;
-- expect: view without client
-- right: SELECT c_segment, o_cost FROM v LEFT JOIN w ON e_purchase = p_id
SELECT c_segment, o_cost FROM (entry JOIN offer ON o_product = e_product AND o_vendor = e_vendor)
LEFT JOIN (purchase JOIN client ON c_id = p_client) ON e_purchase = p_id;

-- case: one view twice in a join
CREATE MATERIALIZED VIEW v AS
SELECT e_purchase, e_product, e_no FROM entry WHERE e_qty > 2;
-- expect: view without entry
-- right: SELECT a.e_product, b.e_product FROM v a JOIN v b USING (e_purchase) WHERE a.e_product < b.e_product
SELECT a.e_product, b.e_product FROM entry a JOIN entry b USING (e_purchase) WHERE a.e_qty > 2 AND b.e_qty > 2
AND a.e_product < b.e_product;

-- case: the rest of a range from the tables
CREATE MATERIALIZED VIEW v AS
SELECT e_day, p_status, sum(e_qty) AS qty, count(*) AS n FROM entry LEFT JOIN purchase ON e_purchase = p_id
WHERE e_day < '2023-11-01' GROUP BY 1, 2;
-- expect: view
SELECT p_status, sum(e_qty), count(*) FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view
SELECT e_day, count(*) FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE e_day BETWEEN '2023-10-30'
AND '2023-11-02' GROUP BY 1;

-- case: a lateral function in the view
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_mode, g FROM entry, LATERAL generate_series(1, e_no) g;
-- expect: view without entry
-- right: SELECT e_mode, sum(g) FROM v WHERE e_no > 1 GROUP BY 1
SELECT e_mode, sum(g) FROM entry CROSS JOIN generate_series(1, e_no) g WHERE e_no > 1 GROUP BY 1;

-- case: a lateral subquery in the view
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_status, top FROM purchase LEFT JOIN LATERAL (SELECT max(e_price) AS top FROM entry
WHERE e_purchase = p_id) e ON true;
-- expect: view without entry
-- right: SELECT p_id, top FROM v WHERE p_status = 'f'
SELECT p_id, top FROM purchase LEFT JOIN LATERAL (SELECT max(e_price) AS top FROM entry
WHERE e_purchase = p_id) e ON true WHERE p_status = 'f';

-- case: the first rows of an ordered view
CREATE MATERIALIZED VIEW v AS
SELECT e_day, sum(e_qty) AS qty FROM entry GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
-- expect: view without entry
-- right: SELECT * FROM v
SELECT e_day, sum(e_qty) FROM entry GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
-- expect: view without entry
-- right: SELECT * FROM v ORDER BY 2 DESC, 1 LIMIT 2 OFFSET 1
SELECT e_day, sum(e_qty) FROM entry GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 2 OFFSET 1;
-- expect: view without entry
-- right: SELECT max(e_day) FROM v
SELECT max(e_day) FROM (SELECT e_day, sum(e_qty) FROM entry GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5) t;

-- case: own query: top purchases
CREATE MATERIALIZED VIEW v AS
SELECT e_purchase, sum(e_price * (1 - e_rebate)) AS revenue, p_day, p_rank FROM client, purchase, entry
WHERE c_segment = 'seg1' AND c_id = p_client AND e_purchase = p_id AND p_day < date '2023-11-02'
AND e_day > date '2023-10-28' - interval '1 day' GROUP BY e_purchase, p_day, p_rank
ORDER BY revenue DESC, p_day LIMIT 10;
-- expect: view without entry
SELECT e_purchase, sum(e_price * (1 - e_rebate)) AS revenue, p_day, p_rank FROM client, purchase, entry
WHERE c_segment = 'seg1' AND c_id = p_client AND e_purchase = p_id AND p_day < date '2023-11-02'
AND e_day > date '2023-10-28' - interval '1 day' GROUP BY e_purchase, p_day, p_rank
ORDER BY revenue DESC, p_day LIMIT 10;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_purchase, sum(e_price * (1 - e_rebate)) AS revenue, p_day, p_rank
FROM client, purchase, entry WHERE c_segment = 'seg1' AND c_id = p_client AND e_purchase = p_id
AND p_day < date '2023-11-02' AND e_day > date '2023-10-28' - interval '1 day' GROUP BY e_purchase, p_day, p_rank
ORDER BY revenue DESC, p_day LIMIT 10) q;

-- case: own query: correlated minimum
CREATE MATERIALIZED VIEW v AS
SELECT o_vendor, o_cost, e_no FROM offer o, entry WHERE o_product = e_product AND o_cost = (SELECT min(o_cost)
FROM offer i WHERE i.o_product = o.o_product) ORDER BY 1, 2, 3 LIMIT 100;
-- expect: view without entry
SELECT o_vendor, o_cost, e_no FROM offer o, entry WHERE o_product = e_product AND o_cost = (SELECT min(o_cost)
FROM offer i WHERE i.o_product = o.o_product) ORDER BY 1, 2, 3 LIMIT 100;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT o_vendor, o_cost, e_no FROM offer o, entry WHERE o_product = e_product
AND o_cost = (SELECT min(o_cost) FROM offer i WHERE i.o_product = o.o_product) ORDER BY 1, 2, 3 LIMIT 100) q;

-- case: own query: share of a total
CREATE MATERIALIZED VIEW v AS
SELECT e_product, sum(e_qty * e_price) AS worth FROM entry GROUP BY 1
HAVING sum(e_qty * e_price) > (SELECT sum(e_qty * e_price) * 0.1 FROM entry) ORDER BY worth DESC;
-- expect: view without entry
SELECT e_product, sum(e_qty * e_price) AS worth FROM entry GROUP BY 1
HAVING sum(e_qty * e_price) > (SELECT sum(e_qty * e_price) * 0.1 FROM entry) ORDER BY worth DESC;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_product, sum(e_qty * e_price) AS worth FROM entry GROUP BY 1
HAVING sum(e_qty * e_price) > (SELECT sum(e_qty * e_price) * 0.1 FROM entry) ORDER BY worth DESC) q;

-- case: own query: histogram of an outer join
CREATE MATERIALIZED VIEW v AS
SELECT n, count(*) AS clients FROM (SELECT c_id, count(e_no) FROM client LEFT JOIN purchase ON c_id = p_client
AND p_note NOT LIKE '%e1%' LEFT JOIN entry ON e_purchase = p_id GROUP BY 1) t(id, n) GROUP BY n ORDER BY 2 DESC, 1 DESC;
-- expect: view without entry
SELECT n, count(*) AS clients FROM (SELECT c_id, count(e_no) FROM client LEFT JOIN purchase ON c_id = p_client
AND p_note NOT LIKE '%e1%' LEFT JOIN entry ON e_purchase = p_id GROUP BY 1) t(id, n) GROUP BY n ORDER BY 2 DESC, 1 DESC;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT n, count(*) AS clients FROM (SELECT c_id, count(e_no) FROM client
LEFT JOIN purchase ON c_id = p_client AND p_note NOT LIKE '%e1%' LEFT JOIN entry ON e_purchase = p_id
GROUP BY 1) t(id, n) GROUP BY n ORDER BY 2 DESC, 1 DESC) q;

-- case: own query: a CTE read twice
CREATE MATERIALIZED VIEW v AS
WITH r AS (SELECT e_vendor, sum(e_price) AS total FROM entry GROUP BY 1) SELECT e_vendor, total FROM r
WHERE total = (SELECT max(total) FROM r);
-- expect: view without entry
WITH r AS (SELECT e_vendor, sum(e_price) AS total FROM entry GROUP BY 1) SELECT e_vendor, total FROM r
WHERE total = (SELECT max(total) FROM r);
-- expect: view without entry
SELECT count(*), max(q::text) FROM (WITH r AS (SELECT e_vendor, sum(e_price) AS total FROM entry
GROUP BY 1) SELECT e_vendor, total FROM r WHERE total = (SELECT max(total) FROM r)) q;

-- case: own query: semi and anti self-joins
CREATE MATERIALIZED VIEW v AS
SELECT a.e_vendor, count(*) AS waiting FROM entry a JOIN purchase ON p_id = a.e_purchase WHERE EXISTS (SELECT *
FROM entry b WHERE b.e_purchase = a.e_purchase AND b.e_vendor <> a.e_vendor) AND NOT EXISTS (SELECT * FROM entry c
WHERE c.e_purchase = a.e_purchase AND c.e_vendor <> a.e_vendor AND c.e_day > p_day + 3) GROUP BY 1;
-- expect: view without entry
SELECT a.e_vendor, count(*) AS waiting FROM entry a JOIN purchase ON p_id = a.e_purchase WHERE EXISTS (SELECT *
FROM entry b WHERE b.e_purchase = a.e_purchase AND b.e_vendor <> a.e_vendor) AND NOT EXISTS (SELECT * FROM entry c
WHERE c.e_purchase = a.e_purchase AND c.e_vendor <> a.e_vendor AND c.e_day > p_day + 3) GROUP BY 1;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT a.e_vendor, count(*) AS waiting
FROM entry a JOIN purchase ON p_id = a.e_purchase WHERE EXISTS (SELECT * FROM entry b WHERE b.e_purchase = a.e_purchase
AND b.e_vendor <> a.e_vendor) AND NOT EXISTS (SELECT * FROM entry c WHERE c.e_purchase = a.e_purchase
AND c.e_vendor <> a.e_vendor AND c.e_day > p_day + 3) GROUP BY 1) q;

-- case: own query: nested IN
CREATE MATERIALIZED VIEW v AS
SELECT c_name FROM client WHERE c_id IN (SELECT p_client FROM purchase WHERE p_id IN (SELECT e_purchase FROM entry
GROUP BY 1 HAVING sum(e_qty) > 12) AND p_total > (SELECT 0.5 * avg(e_price) FROM entry WHERE e_purchase = p_id));
-- expect: view without entry
SELECT c_name FROM client WHERE c_id IN (SELECT p_client FROM purchase WHERE p_id IN (SELECT e_purchase FROM entry
GROUP BY 1 HAVING sum(e_qty) > 12) AND p_total > (SELECT 0.5 * avg(e_price) FROM entry WHERE e_purchase = p_id));
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT c_name FROM client WHERE c_id IN (SELECT p_client FROM purchase
WHERE p_id IN (SELECT e_purchase FROM entry GROUP BY 1 HAVING sum(e_qty) > 12) AND p_total > (SELECT 0.5 * avg(e_price)
FROM entry WHERE e_purchase = p_id))) q;

-- case: own query: a join inside a disjunction
CREATE MATERIALIZED VIEW v AS
SELECT sum(e_price) AS revenue FROM entry, offer WHERE (o_product = e_product AND e_qty BETWEEN 1 AND 4
AND e_mode IN ('mode0', 'x')) OR (o_product = e_product AND e_qty BETWEEN 3 AND 8 AND o_stock > 2);
-- expect: view without entry
SELECT sum(e_price) AS revenue FROM entry, offer WHERE (o_product = e_product AND e_qty BETWEEN 1 AND 4
AND e_mode IN ('mode0', 'x')) OR (o_product = e_product AND e_qty BETWEEN 3 AND 8 AND o_stock > 2);
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT sum(e_price) AS revenue FROM entry, offer WHERE (o_product = e_product
AND e_qty BETWEEN 1 AND 4 AND e_mode IN ('mode0', 'x')) OR (o_product = e_product AND e_qty BETWEEN 3 AND 8
AND o_stock > 2)) q;

-- case: own query: ranks above a roll-up
CREATE MATERIALIZED VIEW v AS
SELECT *
FROM (SELECT e_mode, e_product, sum(e_qty) AS qty, grouping(e_mode) + grouping(e_product) AS level, rank() OVER
       (PARTITION BY grouping(e_mode) + grouping(e_product), CASE WHEN grouping(e_product) = 0 THEN e_mode END
ORDER BY sum(e_qty) DESC) AS place FROM entry GROUP BY ROLLUP (e_mode, e_product)) t WHERE place <= 3;
-- expect: view without entry
SELECT *
FROM (SELECT e_mode, e_product, sum(e_qty) AS qty, grouping(e_mode) + grouping(e_product) AS level, rank() OVER
       (PARTITION BY grouping(e_mode) + grouping(e_product), CASE WHEN grouping(e_product) = 0 THEN e_mode END
ORDER BY sum(e_qty) DESC) AS place FROM entry GROUP BY ROLLUP (e_mode, e_product)) t WHERE place <= 3;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT *
FROM (SELECT e_mode, e_product, sum(e_qty) AS qty, grouping(e_mode) + grouping(e_product) AS level, rank() OVER
       (PARTITION BY grouping(e_mode) + grouping(e_product), CASE WHEN grouping(e_product) = 0 THEN e_mode END
ORDER BY sum(e_qty) DESC) AS place FROM entry GROUP BY ROLLUP (e_mode, e_product)) t WHERE place <= 3) q;

-- case: own query: row numbers
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_price FROM (SELECT e_mode, e_price, row_number() OVER (PARTITION BY e_mode ORDER BY e_price DESC) AS n
FROM entry) t WHERE n <= 2;
-- expect: view without entry
SELECT e_mode, e_price FROM (SELECT e_mode, e_price, row_number() OVER (PARTITION BY e_mode ORDER BY e_price DESC) AS n
FROM entry) t WHERE n <= 2;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_mode, e_price
FROM (SELECT e_mode, e_price, row_number() OVER (PARTITION BY e_mode ORDER BY e_price DESC) AS n FROM entry) t
WHERE n <= 2) q;

-- case: own query: a moving frame
CREATE MATERIALIZED VIEW v AS
SELECT e_day, avg(sum(e_qty)) OVER (ORDER BY e_day ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS smooth FROM entry
GROUP BY 1;
-- expect: view without entry
SELECT e_day, avg(sum(e_qty)) OVER (ORDER BY e_day ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS smooth FROM entry
GROUP BY 1;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_day, avg(sum(e_qty)) OVER (ORDER BY e_day ROWS BETWEEN 2 PRECEDING
AND CURRENT ROW) AS smooth FROM entry GROUP BY 1) q;

-- case: own query: DISTINCT ON
CREATE MATERIALIZED VIEW v AS
SELECT DISTINCT ON (e_product) e_product, e_day FROM entry ORDER BY e_product, e_day DESC;
-- expect: view without entry
SELECT DISTINCT ON (e_product) e_product, e_day FROM entry ORDER BY e_product, e_day DESC;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT DISTINCT ON (e_product) e_product, e_day FROM entry
ORDER BY e_product, e_day DESC) q;

-- case: own query: recursion
CREATE MATERIALIZED VIEW v AS
WITH RECURSIVE r(id, depth) AS (SELECT 3, 0 UNION SELECT e_product, depth + 1 FROM r JOIN entry ON e_purchase = id
WHERE depth < 3) SELECT id, min(depth) AS depth FROM r GROUP BY 1;
-- expect: view without entry
WITH RECURSIVE r(id, depth) AS (SELECT 3, 0 UNION SELECT e_product, depth + 1 FROM r JOIN entry ON e_purchase = id
WHERE depth < 3) SELECT id, min(depth) AS depth FROM r GROUP BY 1;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (WITH RECURSIVE r(id, depth) AS (SELECT 3, 0 UNION SELECT e_product, depth + 1
FROM r JOIN entry ON e_purchase = id WHERE depth < 3) SELECT id, min(depth) AS depth FROM r GROUP BY 1) q;

-- case: own query: a set-returning output
CREATE MATERIALIZED VIEW v AS
SELECT e_no, unnest(ARRAY[e_product, e_vendor]) AS ref FROM entry WHERE e_qty > 6;
-- expect: view without entry
SELECT e_no, unnest(ARRAY[e_product, e_vendor]) AS ref FROM entry WHERE e_qty > 6;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_no, unnest(ARRAY[e_product, e_vendor]) AS ref FROM entry WHERE e_qty > 6) q;

-- case: own query: a full join of CTEs
CREATE MATERIALIZED VIEW v AS
WITH a AS (SELECT e_day AS day, count(*) AS n FROM entry GROUP BY 1), b AS (SELECT p_day AS day, count(*) AS n
FROM purchase GROUP BY 1) SELECT day, coalesce(a.n, 0) - coalesce(b.n, 0) AS gap FROM a FULL JOIN b USING (day);
-- expect: view without entry
WITH a AS (SELECT e_day AS day, count(*) AS n FROM entry GROUP BY 1), b AS (SELECT p_day AS day, count(*) AS n
FROM purchase GROUP BY 1) SELECT day, coalesce(a.n, 0) - coalesce(b.n, 0) AS gap FROM a FULL JOIN b USING (day);
-- expect: view without entry
SELECT count(*), max(q::text) FROM (WITH a AS (SELECT e_day AS day, count(*) AS n FROM entry
GROUP BY 1), b AS (SELECT p_day AS day, count(*) AS n FROM purchase
GROUP BY 1) SELECT day, coalesce(a.n, 0) - coalesce(b.n, 0) AS gap FROM a FULL JOIN b USING (day)) q;

-- case: own query: subqueries in CASE
CREATE MATERIALIZED VIEW v AS
SELECT CASE WHEN (SELECT count(*) FROM entry WHERE e_qty < 4) > 10 THEN (SELECT avg(e_price) FROM entry
WHERE e_qty < 4) ELSE 0 END AS low, EXISTS (SELECT FROM entry WHERE e_no > 5) AS odd FROM client WHERE c_id = 2;
-- expect: view without entry
SELECT CASE WHEN (SELECT count(*) FROM entry WHERE e_qty < 4) > 10 THEN (SELECT avg(e_price) FROM entry
WHERE e_qty < 4) ELSE 0 END AS low, EXISTS (SELECT FROM entry WHERE e_no > 5) AS odd FROM client WHERE c_id = 2;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT CASE WHEN (SELECT count(*) FROM entry
WHERE e_qty < 4) > 10 THEN (SELECT avg(e_price) FROM entry WHERE e_qty < 4) ELSE 0 END AS low, EXISTS (SELECT
FROM entry WHERE e_no > 5) AS odd FROM client WHERE c_id = 2) q;

-- case: own query: JSON and arrays
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, jsonb_agg(jsonb_build_object('q', e_qty) ORDER BY e_qty) AS doc, (array_agg(e_day
ORDER BY e_day))[1] AS first FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_mode, jsonb_agg(jsonb_build_object('q', e_qty) ORDER BY e_qty) AS doc, (array_agg(e_day
ORDER BY e_day))[1] AS first FROM entry GROUP BY 1;
-- expect: view without entry
SELECT count(*), max(q::text) FROM (SELECT e_mode, jsonb_agg(jsonb_build_object('q', e_qty)
ORDER BY e_qty) AS doc, (array_agg(e_day ORDER BY e_day))[1] AS first FROM entry GROUP BY 1) q;

-- case: own query: text of dates
CREATE MATERIALIZED VIEW v AS
SELECT to_char(e_day, 'YYYY-MM') AS month, concat(e_mode, '-', e_no) AS tag, e_day::text AS day, count(*) AS n
FROM entry GROUP BY 1, 2, 3;
-- expect: view without entry
SELECT to_char(e_day, 'YYYY-MM') AS month, concat(e_mode, '-', e_no) AS tag, e_day::text AS day, count(*) AS n
FROM entry GROUP BY 1, 2, 3;
-- expect: view without entry
SELECT count(*), max(q::text)
FROM (SELECT to_char(e_day, 'YYYY-MM') AS month, concat(e_mode, '-', e_no) AS tag, e_day::text AS day, count(*) AS n
FROM entry GROUP BY 1, 2, 3) q;

-- case: own query: float aggregates
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, corr(e_qty, e_price) AS r, stddev(e_qty::float8) AS spread, avg(e_price::real) AS mean FROM entry
GROUP BY 1;
-- expect: view without entry
SELECT e_mode, corr(e_qty, e_price) AS r, stddev(e_qty::float8) AS spread, avg(e_price::real) AS mean FROM entry
GROUP BY 1;
-- expect: view without entry
SELECT e_mode
FROM (SELECT e_mode, corr(e_qty, e_price) AS r, stddev(e_qty::float8) AS spread, avg(e_price::real) AS mean FROM entry
GROUP BY 1) q WHERE mean > 1;


-- ==== Further spellings and combinations ====

-- case: an inner join's filter moves along its equalities
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_purchase, p_status, sum(e_qty) AS qty FROM entry JOIN purchase ON e_purchase = p_id WHERE p_id > 3
GROUP BY 1, 2, 3;
-- expect: view without entry
SELECT p_id, sum(e_qty) FROM (SELECT * FROM entry WHERE e_purchase > 3) e JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view without entry
SELECT p_status, count(DISTINCT p_id), max(p_id + e_no) FROM entry LEFT JOIN purchase ON e_purchase = p_id
WHERE p_id BETWEEN 5 AND 12 GROUP BY 1;
-- expect: view without entry
SELECT p_status, sum(e_qty) FROM entry JOIN purchase ON e_purchase = p_id GROUP BY p_status, p_id HAVING p_id > 6;

-- case: a left join's filter repeated in ON
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_purchase, p_status FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
SELECT e_no, p_status FROM entry LEFT JOIN purchase ON e_purchase = p_id AND e_no = 1 WHERE e_no = 1;
-- expect: view without entry
SELECT e_no, p_status FROM (SELECT * FROM entry WHERE e_purchase > 4) e LEFT JOIN (SELECT * FROM purchase
WHERE p_id > 4) p ON e_purchase = p_id;
-- expect: view without entry
SELECT e_no, p_status FROM entry LEFT JOIN (SELECT * FROM purchase WHERE p_id IS NOT NULL) p ON e_purchase = p_id;
-- expect: view without entry
SELECT e_no FROM entry LEFT JOIN purchase ON e_purchase = p_id AND p_status = 'o' WHERE p_status IS NOT NULL;
-- expect: view without entry
SELECT p_status, count(*) FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1 HAVING p_status = 'o';

-- case: an inner join view under an outer join that HAVING makes inner
CREATE MATERIALIZED VIEW v AS
SELECT p_status, e_no, count(*) AS n FROM entry JOIN purchase ON e_purchase = p_id GROUP BY 1, 2;
-- expect: view without entry
SELECT p_status, count(*) FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1 HAVING p_status = 'o';
-- expect: view without entry
SELECT * FROM (SELECT p_status, count(*) FROM entry LEFT JOIN purchase ON e_purchase = p_id GROUP BY 1) t
WHERE p_status = 'o';

-- case: a filter above a grouped subquery
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_product, sum(e_qty) AS qty FROM entry WHERE e_product > 2 GROUP BY 1, 2;
-- expect: view without entry
SELECT * FROM (SELECT e_product, sum(e_qty) FROM entry GROUP BY 1) t WHERE e_product = 4;
-- expect: view without entry
SELECT e_product, sum(e_qty) FROM entry GROUP BY 1 HAVING e_product IN (3, 4);

-- case: a view whose filter stands above its grouping
CREATE MATERIALIZED VIEW v AS
SELECT * FROM (SELECT e_mode, e_product, sum(e_qty) AS qty, count(*) AS n FROM entry GROUP BY 1, 2) t
WHERE e_product > 1;
-- expect: view without entry
SELECT e_mode, sum(e_qty) FROM entry WHERE e_product > 2 GROUP BY 1;
-- expect: view without entry
SELECT e_mode, e_product, count(*) FROM entry WHERE e_product > 1 GROUP BY 1, 2;

-- case: a view whose HAVING reads keys only
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_product, sum(e_qty) AS qty FROM entry GROUP BY 1, 2 HAVING e_product > 1;
-- expect: view without entry
SELECT e_mode, sum(e_qty) FROM entry WHERE e_product > 2 GROUP BY 1;

-- case: a view that projects its grouped subquery
CREATE MATERIALIZED VIEW v AS
SELECT m, total + 1 AS more, total, p FROM (SELECT e_mode AS m, e_product AS p, sum(e_qty) AS total FROM entry
GROUP BY 1, 2) t;
-- expect: view without entry
SELECT e_mode, sum(e_qty) FROM entry GROUP BY 1;

-- case: a view with a CTE
CREATE MATERIALIZED VIEW v AS
WITH e AS (SELECT * FROM entry WHERE e_no > 0), p AS (SELECT p_id, p_status
FROM purchase) SELECT p_status, e_mode, count(*) AS n FROM e JOIN p ON p_id = e_purchase GROUP BY 1, 2;
-- expect: view without entry
SELECT p_status, count(*) FROM entry JOIN purchase ON p_id = e_purchase WHERE e_no > 0 GROUP BY 1;

-- case: casts in keys and sums
CREATE MATERIALIZED VIEW v AS
SELECT e_no::bigint AS no, e_mode::text AS mode, e_day::timestamp AS day, sum(e_product::bigint) AS products,
       sum(e_vendor) AS vendors, count(e_vendor) AS n, sum(e_qty::numeric) AS qty
FROM entry GROUP BY 1, 2, 3;
-- expect: view without entry
SELECT e_no, e_mode, sum(e_product), sum(e_vendor::bigint), avg(e_vendor::numeric), sum(e_qty) FROM entry GROUP BY 1, 2;
-- expect: view without entry
SELECT e_day, avg(e_vendor::float8) FROM entry WHERE e_day > '2023-10-29' GROUP BY 1;

-- case: arithmetic inside integer sums
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_vendor, sum(e_no) AS nos, sum(e_product) AS products, count(e_product) AS n_products, count(*) AS n,
       min(e_product) AS low
FROM entry GROUP BY 1, 2;
-- expect: view without entry
SELECT e_mode, sum(coalesce(e_product, 0)), count(e_product + 1) FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_mode, count(CASE WHEN e_vendor = 1 THEN e_product END), avg(CASE WHEN e_vendor = 1 THEN e_product END)
FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_mode, count(DISTINCT CASE WHEN e_vendor > 1 THEN e_vendor END) FROM entry GROUP BY 1;
-- expect: view without entry
SELECT e_mode, array_agg(DISTINCT e_vendor ORDER BY e_vendor), bit_or(e_vendor), var_pop(e_vendor) FROM entry GROUP BY 1;
-- expect: view without entry
SELECT sum(e_no) FROM entry WHERE e_vendor IS NULL OR e_vendor NOT IN (1, 2);

-- case: an average from an average and a count
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_no, avg(e_qty) AS mean, sum(e_qty) AS qty, count(e_qty) AS n FROM entry GROUP BY 1, 2;
-- expect: view without entry
SELECT e_mode, avg(e_qty) FROM entry GROUP BY 1;

-- case: an aggregate view on the nullable side of a full join
CREATE MATERIALIZED VIEW v AS
SELECT e_purchase, sum(e_qty) AS qty, count(*) AS n FROM entry GROUP BY 1;
-- expect: view without entry
SELECT p_status, sum(e_qty) FROM entry FULL JOIN purchase ON e_purchase = p_id GROUP BY 1;
-- expect: view without entry
SELECT c_name, sum(e_qty) FROM client LEFT JOIN purchase ON c_id = p_client LEFT JOIN entry ON e_purchase = p_id
GROUP BY 1;
-- expect: view without entry
SELECT p_id FROM purchase WHERE (SELECT count(*) FROM entry WHERE e_purchase = p_id) > 3;
-- expect: view without entry
SELECT sum(a.e_qty), count(*) FROM entry a JOIN entry b USING (e_purchase);

-- case: a join view that the query splits with another table
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_product, p_client, p_day FROM entry LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
SELECT o_stock, e_no, p_client FROM offer LEFT JOIN entry ON o_product = e_product
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
SELECT o_stock, e_no, p_client FROM offer FULL JOIN entry ON o_product = e_product
LEFT JOIN purchase ON e_purchase = p_id;
-- expect: view without entry
SELECT c_name, e_no FROM client JOIN purchase ON c_id = p_client RIGHT JOIN entry ON e_purchase = p_id WHERE c_land = 1;
-- expect: view without entry
SELECT c_name, e_no FROM client LEFT JOIN (purchase JOIN entry ON e_purchase = p_id) ON c_id = p_client;

-- case: semi joins that differ in their filters' places
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_day, p_status FROM purchase WHERE EXISTS (SELECT FROM entry WHERE e_purchase = p_id AND e_day = p_day);
-- expect: view without entry
SELECT p_id FROM purchase WHERE EXISTS (SELECT FROM entry WHERE e_purchase = p_id AND e_day = p_day AND p_status = 'o');
-- expect: view without entry
SELECT p_id FROM purchase WHERE EXISTS (SELECT FROM entry WHERE e_purchase = p_id AND e_day = p_day
AND e_day > '2023-10-29');
-- expect: view without entry
SELECT p_id FROM purchase WHERE (p_id, p_day) IN (SELECT e_purchase, e_day FROM entry);
-- expect: view without entry
SELECT p_id FROM purchase WHERE p_id IN (SELECT DISTINCT e_purchase FROM entry WHERE e_day = p_day);
-- expect: view without entry
SELECT p_id FROM purchase WHERE p_day > '2023-10-29' AND EXISTS (SELECT FROM (SELECT * FROM entry
WHERE e_day > '2023-10-29') e WHERE e_purchase = p_id AND e_day = p_day);

-- case: an anti join spelled as an outer join in the view
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_day FROM purchase LEFT JOIN entry ON e_purchase = p_id WHERE e_purchase IS NULL;
-- expect: view without entry
SELECT p_id FROM purchase WHERE NOT EXISTS (SELECT FROM entry WHERE e_purchase = p_id);

-- case: a join of the same aggregate spelled with a filter
CREATE MATERIALIZED VIEW v AS
SELECT p_status, e_day, sum(qty) AS qty FROM purchase JOIN (SELECT e_purchase, e_day, sum(e_qty) AS qty FROM entry
GROUP BY 1, 2) e ON e_purchase = p_id GROUP BY 1, 2;
-- expect: view without entry
SELECT p_status, sum(qty) FROM purchase JOIN (SELECT e_purchase, e_day, sum(e_qty) AS qty FROM entry
GROUP BY 1, 2) e ON e_purchase = p_id WHERE e_day > '2023-10-29' GROUP BY 1;

-- case: a union of groups
CREATE MATERIALIZED VIEW v AS
SELECT e_day AS day, count(*) AS n FROM entry GROUP BY 1 UNION ALL SELECT p_day, count(*) FROM purchase GROUP BY 1;
-- expect: view without entry
SELECT day, sum(n) FROM (SELECT p_day AS day, count(*) AS n FROM purchase GROUP BY 1 UNION ALL SELECT e_day, count(*)
FROM entry GROUP BY 1) u GROUP BY 1;

-- case: a grouping-set view under a filter and a join
CREATE MATERIALIZED VIEW v AS
SELECT p_status, e_day, e_no, grouping(p_status, e_day) AS g, grouping(e_no) AS h, sum(e_qty) AS qty FROM entry
LEFT JOIN purchase ON e_purchase = p_id GROUP BY e_no, CUBE (p_status, e_day);
-- expect: view without entry
SELECT p_status, e_day, grouping(e_day), sum(e_qty) FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE e_no = 1
GROUP BY e_no, CUBE (p_status, e_day);
-- expect: view without entry
SELECT p_status, sum(e_qty) FROM entry LEFT JOIN purchase ON e_purchase = p_id WHERE p_status = 'o' GROUP BY 1;
-- expect: view without entry
SELECT e_no, sum(e_qty) FROM entry JOIN purchase ON e_purchase = p_id WHERE p_status <> 'o' GROUP BY 1;

-- case: string predicates
CREATE MATERIALIZED VIEW v AS
SELECT e_no, e_mode, e_day FROM entry WHERE e_mode LIKE 'mo%' AND e_day >= '2023-10-29' AND e_day < '2023-11-03';
-- expect: view without entry
SELECT e_no FROM entry WHERE e_mode LIKE 'mode1%' AND e_day BETWEEN '2023-10-30' AND '2023-11-02';
-- expect: view without entry
SELECT e_no FROM entry WHERE e_mode IN ('mode0', 'mode1') AND e_day IN ('2023-10-30', '2023-10-31');
-- expect: view without entry
SELECT e_no FROM entry WHERE e_mode = 'mode0' AND e_day > date '2023-10-29' + 1
AND e_day < date '2023-10-30' + interval '2 days';
