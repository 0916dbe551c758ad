-- Nested queries, set operations, views on views, and views that answer their own complicated query.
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
