-- Further spellings and combinations.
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
SELECT c_name, e_no FROM client JOIN purchase ON c_id = p_client RIGHT JOIN entry ON e_purchase = p_id WHERE c_land = 1;
-- expect: view without entry
SELECT c_name, e_no FROM client LEFT JOIN (purchase JOIN entry ON e_purchase = p_id) ON c_id = p_client;

-- case: semi joins that differ in their filters' places
CREATE MATERIALIZED VIEW v AS
SELECT p_id, p_day, p_status FROM purchase WHERE EXISTS (SELECT FROM entry WHERE e_purchase = p_id AND e_day = p_day);
-- expect: view without entry
SELECT p_id FROM purchase WHERE (p_id, p_day) IN (SELECT e_purchase, e_day FROM entry);
-- expect: view without entry
SELECT p_id FROM purchase WHERE p_id IN (SELECT DISTINCT e_purchase FROM entry WHERE e_day = p_day);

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
