-- Views bucketed in every way, and coarser questions to them, all in UTC.
CREATE TABLE visit (at timestamptz, plain timestamp, day date, whole timestamp(0), n integer NOT NULL);
INSERT INTO visit
SELECT at, at, at, at, n
FROM generate_series(0, 1200) AS n, unnest('{0, 0.000001}'::interval[]) AS nudge,
     LATERAL (VALUES (timestamptz '2023-11-20' + n * interval '3 hours' - nudge)) AS moment (at);
INSERT INTO visit VALUES (NULL, NULL, NULL, NULL, 7);

-- case: days_of_an_instant
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS d, count(*), sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, date_trunc('week', at), date_trunc('year', at, 'UTC'), extract(isodow FROM at), date_part('quarter', at),
       to_char(at, 'FMDay, DDth "of" Mon YYYY'), count(*) FROM visit GROUP BY 1, 2, 3, 4, 5, 6;
-- expect: view without visit
SELECT date_bin('14 days', at, timestamp '2001-01-01'), floor(extract(epoch FROM at) / 604800),
       to_timestamp(floor(date_part('epoch', at) / 86400) * 86400), floor(extract(epoch FROM at))::bigint / 86400,
       extract(epoch FROM at) - extract(epoch FROM at) % 86400, sum(n) FROM visit GROUP BY 1, 2, 3, 4, 5;
-- expect: view without visit
SELECT date_trunc('day', at::timestamp + (-extract(dow FROM at) * interval '1 day')), count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('hour', at)::date, (at + interval '1 month')::date, count(*) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT CASE WHEN at < '2024-01-01' THEN 'old' WHEN at <= '2024-01-31 23:59:59.999999' THEN 'january' END, count(*),
       sum(n) FILTER (WHERE at > '2024-02-14 23:59:59.999999') FROM visit GROUP BY 1;
-- expect: view without visit
SELECT count(*) FROM visit WHERE at::date = ANY ('{2024-01-05, 2024-02-29}') OR at IS NULL OR at < date '2023-12-01';
-- expect: view without visit
SELECT count(*) FROM visit WHERE extract(epoch FROM at) >= 1704067200;
-- A cast to an integer rounds the last half second of a day up.
-- expect: base
SELECT extract(epoch FROM at)::bigint / 86400, count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT (at + interval '3 hours')::date, count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT to_char(at, 'YYYY-MM-DD AM'), count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT at::time, count(*) FROM visit GROUP BY 1;

-- case: months
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('month', plain)::date AS m, count(*), sum(n), avg(n % 7) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('quarter', plain::date), extract(year FROM plain + 11 * interval '1 month'), count(*) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT sum(n) FROM visit WHERE plain::date BETWEEN '2024-01-01' AND '2024-02-29';
-- expect: view
SELECT sum(n) FROM visit WHERE plain::date BETWEEN '2023-12-15' AND '2024-03-10';
-- Averages cannot be added up, so these must be known to be the view's own groups.
-- expect: view without visit
SELECT date_trunc('month', plain), avg(n % 7) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT extract(year FROM plain), extract(month FROM plain), avg(n % 7) FROM visit GROUP BY 1, 2;
-- expect: base
SELECT extract(month FROM plain), avg(n % 7) FROM visit GROUP BY 1;
-- expect: base
SELECT date_trunc('week', plain), count(*) FROM visit GROUP BY 1;

-- case: months_of_a_date
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('month', day) AS m, count(*), sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT extract(year FROM day), to_char(day, 'Mon'), sum(n) FROM visit WHERE day BETWEEN '2023-12-01' AND '2024-02-29' GROUP BY 1, 2;
-- expect: view
SELECT sum(n) FROM visit WHERE day > '2023-12-24' AND day < timestamp '2024-03-05 12:00';

-- case: weeks_from_sunday
CREATE MATERIALIZED VIEW v AS
SELECT date_trunc('week', at + interval '1 day') - interval '1 day' AS w, count(*), sum(n) FROM visit GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT day - extract(dow FROM day)::integer AS w, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_bin('14 days', at, '2023-01-01'), at::date - extract(dow FROM at)::integer, sum(n) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT date_trunc('week', day + 1)::date - 1, count(*) FROM visit WHERE day >= '2024-01-07' GROUP BY 1;
-- expect: base
SELECT date_trunc('week', at), count(*) FROM visit GROUP BY 1;
-- Infinity has no weekday, so the key is NULL for it.
INSERT INTO visit (day, n) VALUES ('infinity', 1);
REFRESH MATERIALIZED VIEW w;
-- expect: base
SELECT count(*) FROM visit WHERE day >= '2024-01-07';

-- case: shifted_days_and_years
CREATE MATERIALIZED VIEW v AS SELECT (plain - interval '6 hours')::date AS shift_day, sum(n) FROM visit GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT date_trunc('quarter', at + interval '11 months') AS fiscal, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('month', plain - interval '6 hours'), sum(n) FROM visit WHERE plain >= '2024-01-01 06:00' GROUP BY 1;
-- expect: base
SELECT plain::date, sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT extract(year FROM at - interval '1 month'), count(*) FROM visit WHERE at >= '2024-02-01' GROUP BY 1;
-- expect: base
SELECT extract(year FROM at), count(*) FROM visit GROUP BY 1;

-- case: bins
CREATE MATERIALIZED VIEW v AS SELECT date_bin('15 minutes', at, '2001-01-01') AS b, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT (at AT TIME ZONE 'Asia/Kathmandu')::date, date_trunc('hour', at, 'Asia/Kolkata'), count(*) FROM visit GROUP BY 1, 2;
-- expect: base
SELECT date_bin('20 minutes', at, '2001-01-01'), count(*) FROM visit GROUP BY 1;

-- case: epoch_numbers
CREATE MATERIALIZED VIEW v AS SELECT floor(extract(epoch FROM at) / 3600) * 3600 AS t, count(*) FROM visit GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT to_timestamp(floor(date_part('epoch', plain) / 21600) * 21600) AS t, sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT floor(extract(epoch FROM at) / 21600) * 21600, (at AT TIME ZONE 'Europe/Berlin')::date, count(*) FROM visit GROUP BY 1, 2;
-- expect: view
SELECT count(*) FROM visit WHERE at BETWEEN '2023-12-01 02:59:59.5' AND '2024-02-01 03:00';
-- expect: view without visit
SELECT plain::date, sum(n) FROM visit WHERE plain < '2024-01-01 18:00' GROUP BY 1;

-- case: whole_seconds
CREATE MATERIALIZED VIEW v AS SELECT whole::date AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT extract(epoch FROM whole)::bigint / 86400, count(*) FROM visit
WHERE whole BETWEEN '2024-01-01' AND '2024-01-31 23:59:59' GROUP BY 1;

-- case: fields
CREATE MATERIALIZED VIEW v AS
SELECT extract(year FROM at) AS y, extract(month FROM at) AS m, count(*) FROM visit GROUP BY 1, 2;
CREATE MATERIALIZED VIEW w AS
SELECT date_part('year', day)::integer AS y, date_part('quarter', day)::integer AS q, count(*) FROM visit GROUP BY 1, 2;
CREATE MATERIALIZED VIEW x AS SELECT plain::date AS d, extract(hour FROM plain) AS h, count(*) FROM visit GROUP BY 1, 2;
CREATE MATERIALIZED VIEW y AS SELECT extract(isoyear FROM whole) AS y, extract(week FROM whole) AS w, count(*) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT date_trunc('month', at), to_char(at, 'YYYY-Q'), count(*) FROM visit WHERE at >= '2024-01-01' GROUP BY 1, 2;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2023-12-15' AND at < '2024-03-15';
-- expect: view without visit
SELECT date_trunc('quarter', day), extract(year FROM day), count(*) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT date_bin('6 hours', plain, '2000-01-01'), count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('week', whole), count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT date_trunc('month', day), count(*) FROM visit GROUP BY 1;

-- case: text
CREATE MATERIALIZED VIEW v AS SELECT to_char(at, 'YYYY-MM-DD') AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT to_char(at, 'Mon YYYY'), date_trunc('week', at), count(*) FROM visit WHERE at >= '2024-01-01' GROUP BY 1, 2;
-- The key does not tell 44 BC from AD 44.
INSERT INTO visit (at, n) VALUES ('0044-03-15 BC', 1);
REFRESH MATERIALIZED VIEW v;
-- expect: base
SELECT extract(year FROM at), count(*) FROM visit GROUP BY 1;
-- Nor infinity from NULL.
UPDATE visit SET at = 'infinity' WHERE at < '1000-01-01';
REFRESH MATERIALIZED VIEW v;
-- expect: base
SELECT count(*) FROM visit WHERE at >= '2024-01-01';

-- case: the_ends_of_time
INSERT INTO visit (at, day, n)
VALUES ('infinity', 'infinity', 1), ('-infinity', '-infinity', 2), ('0044-03-15 12:00 BC', '4714-11-24 BC', 3),
       ('0001-12-31 23:00 BC', '5874897-12-31', 4), ('294276-12-31 23:59:59.999999', '0001-01-01', 5);
CREATE MATERIALIZED VIEW v AS SELECT at::date AS d, count(*) FROM visit GROUP BY 1;
CREATE MATERIALIZED VIEW w AS SELECT extract(year FROM day) AS y, extract(month FROM day) AS m, sum(n) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT date_trunc('year', at), extract(century FROM at), to_char(at, 'YYYY BC'), isfinite(at), count(*) FROM visit GROUP BY 1, 2, 3, 4;
-- expect: view without visit
SELECT count(*) FROM visit WHERE at > '-infinity' AND at < 'infinity';
-- expect: view
SELECT count(*) FROM visit WHERE at > '0044-03-15 11:00 BC' AND at <= '294276-12-31 12:00';
-- expect: view without visit
SELECT extract(decade FROM day), extract(quarter FROM day), sum(n) FROM visit GROUP BY 1, 2;
-- expect: view
SELECT sum(n) FROM visit WHERE day >= '2024-01-15';
