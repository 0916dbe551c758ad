-- Roll-ups, grouping sets and windows, above single tables and above joins.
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

-- case: an ordered view
CREATE MATERIALIZED VIEW v AS
SELECT e_mode, e_day, sum(e_qty) AS qty FROM entry GROUP BY 1, 2 ORDER BY 3 DESC;
-- expect: view without entry
-- right: SELECT e_mode, sum(qty) FROM v GROUP BY 1
SELECT e_mode, sum(e_qty) FROM entry GROUP BY 1;
