-- Ranges whose ends fall inside a bucket, on a partitioned table.
CREATE TABLE sale (at timestamp, shop integer NOT NULL, n integer NOT NULL) PARTITION BY RANGE (at);
CREATE TABLE sale_january PARTITION OF sale FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE sale_february PARTITION OF sale FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE sale_other PARTITION OF sale DEFAULT;
INSERT INTO sale SELECT timestamp '2023-12-20' + n * interval '90 minutes', n % 3, n FROM generate_series(0, 1400) AS n;
INSERT INTO sale VALUES (NULL, 1, 10000), ('infinity', 1, 20000), ('-infinity', 1, 40000);
CREATE INDEX ON sale (at);
CREATE TABLE campaign (name text, begins timestamp, ends timestamptz);
INSERT INTO campaign VALUES ('winter', '2024-01-03 10:30', '2024-02-20 15:00'), ('flash', '2024-01-09 09:00', '2024-01-09 15:00'),
    ('open', '2024-02-01', NULL);
CREATE MATERIALIZED VIEW v AS SELECT at::date AS day, shop, count(*), sum(n) FROM sale GROUP BY 1, 2;
ANALYZE sale, campaign, v;

-- case: literals
-- expect: view without sale_february
SELECT shop, count(*), sum(n) FROM sale WHERE at > '2024-01-03 10:30' AND at <= '2024-03-05' GROUP BY 1;
-- expect: view without sale
SELECT sum(n) FROM sale WHERE at BETWEEN '2024-01-01' AND '2024-01-31 23:59:59.999999';
-- expect: view
SELECT date_trunc('week', at), sum(n) FROM sale WHERE '2024-01-03 10:30' <= at AND at >= date '2024-01-02' GROUP BY 1;
-- expect: same
SELECT sum(n) FROM sale WHERE at >= '2024-01-09 09:00' AND at < '2024-01-09 15:00';
-- expect: same
SELECT sum(n) FROM sale WHERE at = '2024-01-09 09:00';

-- case: one_generic_plan
SET plan_cache_mode = force_generic_plan;
PREPARE q (timestamp, timestamp) AS SELECT count(*), sum(n) FROM sale WHERE at > $1 AND at <= $2;
-- expect: view without sale
EXECUTE q('2023-12-31 23:59:59.999999', '2024-01-31 23:59:59.999999');
-- expect: view without sale_february
EXECUTE q('2024-01-03 10:30', '2024-03-05 03:00');
-- expect: same
EXECUTE q('2024-01-09 09:00', '2024-01-09 15:00');
-- expect: same
EXECUTE q('2024-01-09 09:00', '2024-01-10 15:00');
-- expect: same
EXECUTE q('2024-02-01 12:00', '2024-01-01 12:00');
-- expect: same
EXECUTE q(NULL, '2024-02-01 12:00');
-- expect: same
EXECUTE q('2024-02-01 12:00', NULL);
-- expect: view
EXECUTE q('-infinity', 'infinity');
-- expect: same
EXECUTE q('infinity', 'infinity');
-- expect: view
EXECUTE q('4714-11-24 BC', '294276-12-31 23:59:59.999999');

-- case: parameters_of_other_types
SET plan_cache_mode = force_generic_plan;
PREPARE q (date, text) AS SELECT count(*), sum(n) FROM sale WHERE at >= $1 AND at < $2::timestamptz;
-- expect: view
EXECUTE q('2024-01-02', '2024-02-10 07:00+03');
SET TimeZone = 'America/Chicago';
-- expect: view
EXECUTE q('2024-01-02', '2024-03-10 03:00');
-- expect: same
EXECUTE q('5874897-01-01', 'infinity');
-- expect: error
EXECUTE q('2024-01-02', 'teatime');

-- case: parameters_in_a_filter
SET plan_cache_mode = force_generic_plan;
PREPARE q (timestamp) AS SELECT sum(n) FILTER (WHERE at >= $1), sum(n) FILTER (WHERE at < $1) FROM sale;
-- expect: view without sale
EXECUTE q('2024-02-01');
-- expect: base
EXECUTE q('2024-02-01 12:00');
-- expect: same
EXECUTE q(NULL);

-- case: stable_bounds
-- expect: view
SELECT count(*) FROM sale WHERE at < now() - interval '30 days' AND at > to_timestamp(1704292200);
-- expect: view without sale
SELECT count(*), sum(n) FILTER (WHERE at >= date_trunc('month', now())) FROM sale WHERE at < current_date;

-- case: bounds_from_other_tables
-- expect: view
SELECT count(*) FROM sale WHERE at >= (SELECT min(begins) FROM campaign);
-- expect: view
SELECT name, (SELECT sum(n) FROM sale WHERE at >= begins AND at < ends) FROM campaign;
-- expect: view
SELECT name, total FROM campaign, LATERAL (SELECT sum(n) AS total FROM sale WHERE at BETWEEN begins AND ends) AS s;
-- expect: same
SELECT count(*) FROM sale WHERE at >= timestamp '2024-01-03 10:30' + random() * interval '0';
