-- Views and queries in zones whose clocks change. Each case fills the table around one change.
CREATE TABLE visit (at timestamptz NOT NULL, n integer NOT NULL);
CREATE PROCEDURE fill_around(change timestamptz) LANGUAGE sql AS 'INSERT INTO visit SELECT change + n * step - nudge, n FROM generate_series(-100, 100) AS n, unnest(''{15 minutes, 9 hours}''::interval[]) AS step, unnest(''{0, 0.000001}''::interval[]) AS nudge';

-- case: days_of_23_and_25_hours
CALL fill_around('2024-03-10 07:00+00');
CALL fill_around('2024-11-03 06:00+00');
SET TimeZone = 'America/New_York';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS d, count(*), sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, date_trunc('week', at + interval '1 day') - interval '1 day', count(*) FROM visit GROUP BY 1, 2;
-- expect: view without visit
SELECT sum(n) FROM visit WHERE at >= '2024-03-10' AND at < timestamp '2024-11-04';
-- expect: view
SELECT count(*) FROM visit WHERE at > '2024-03-10 03:30' AND at <= '2024-11-03 01:30-05';
-- expect: base
SELECT (at + interval '24 hours')::date, count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT floor(extract(epoch FROM at) / 86400), count(*) FROM visit GROUP BY 1;
SET TimeZone = 'US/Eastern';
-- expect: view without visit
SELECT date_trunc('day', at), count(*) FROM visit GROUP BY 1;
SET TimeZone = 'Asia/Tokyo';
-- expect: view without visit
SELECT date_trunc('month', at AT TIME ZONE 'America/Toronto'), count(*) FROM visit GROUP BY 1;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2024-03-01' AND at < '2024-11-10';
-- The rows at the ends must be put into New York's days, as the view's are.
-- expect: view
SELECT (at AT TIME ZONE 'America/New_York')::date, count(*) FROM visit WHERE at >= '2024-03-01' AND at < '2024-11-10' GROUP BY 1;
-- expect: base
SELECT date_trunc('day', at), count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT (at AT TIME ZONE 'EST')::date, count(*) FROM visit GROUP BY 1;

-- case: one_plan_in_many_zones
CALL fill_around('2024-03-31 01:00+00');
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', at) AS h, count(*) FROM visit GROUP BY 1;
SET plan_cache_mode = force_generic_plan;
SET TimeZone = 'Europe/Berlin';
PREPARE days AS SELECT at::date, count(*) FROM visit GROUP BY 1;
PREPARE days_in (text) AS SELECT (at AT TIME ZONE $1)::date, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
EXECUTE days;
SET TimeZone = 'America/Denver';
-- expect: view without visit
EXECUTE days;
SET TimeZone = 'Asia/Kolkata';
-- expect: base
EXECUTE days;
-- expect: view without visit
EXECUTE days_in('Europe/Lisbon');
-- expect: view without visit
EXECUTE days_in('JST');
-- expect: base
EXECUTE days_in('Australia/Adelaide');
-- expect: error
EXECUTE days_in('Atlantis');
-- expect: same
EXECUTE days_in(NULL);
REFRESH MATERIALIZED VIEW v;
-- expect: view without visit
EXECUTE days;
SET TimeZone = 'Europe/Berlin';
-- expect: base
EXECUTE days;

-- case: the_range_of_the_data_decides
CALL fill_around('2024-01-15 00:00+00');
CREATE MATERIALIZED VIEW days AS SELECT at::date AS d, count(*) FROM visit GROUP BY 1;
CREATE MATERIALIZED VIEW hours AS SELECT date_trunc('hour', at) AS h, sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('month', at, 'Europe/London'), count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('day', at, 'America/Caracas'), sum(n) FROM visit GROUP BY 1;
-- London had summer time then, and Caracas half an hour more.
CALL fill_around('2010-07-01 00:00+00');
REFRESH MATERIALIZED VIEW days;
REFRESH MATERIALIZED VIEW hours;
-- expect: base
SELECT date_trunc('month', at, 'Europe/London'), count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT date_trunc('day', at, 'America/Caracas'), sum(n) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('day', at, 'Europe/Berlin'), sum(n) FROM visit GROUP BY 1;
CALL fill_around('1890-01-01 00:00+00');
REFRESH MATERIALIZED VIEW hours;
-- expect: base
SELECT date_trunc('day', at, 'Europe/Berlin'), sum(n) FROM visit GROUP BY 1;

-- case: half_an_hour_of_summer_time
CALL fill_around('2023-09-30 15:30+00');
CALL fill_around('2024-04-06 15:00+00');
SET TimeZone = 'Australia/Lord_Howe';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', at) AS h, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT extract(hour FROM at), count(*) FROM visit GROUP BY 1;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2023-09-30 15:30+00' AND at < '2024-04-06 15:00+00';

-- case: no_midnight
CALL fill_around('2023-10-01 04:00+00');
SET TimeZone = 'America/Asuncion';
CREATE MATERIALIZED VIEW v AS SELECT at::date AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('day', at), date_trunc('month', at), count(*) FROM visit WHERE at >= date '2023-10-01' GROUP BY 1, 2;

-- case: two_midnights
CALL fill_around('2020-11-01 05:00+00');
SET TimeZone = 'America/Havana';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('month', at), count(*) FROM visit GROUP BY 1;
-- The literal is the second midnight, an hour into the day.
-- expect: view
-- wrong: SELECT sum(count)::bigint FROM v WHERE d >= '2020-11-01'
SELECT count(*) FROM visit WHERE at >= '2020-11-01';
-- expect: view
SELECT count(*) FROM visit WHERE at < '2020-11-01';

-- case: back_across_midnight
CALL fill_around('2009-11-01 03:01+00');
CALL fill_around('2009-11-01 03:00+00');
CREATE MATERIALIZED VIEW hours AS SELECT date_trunc('hour', at) AS h, sum(n) FROM visit GROUP BY 1;
SET TimeZone = 'America/Goose_Bay';
CREATE MATERIALIZED VIEW days AS SELECT at::date AS d, count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT at::date, sum(n) FROM visit GROUP BY 1;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2009-11-01 03:00+00';

-- case: a_day_that_never_was
CALL fill_around('2011-12-30 10:00+00');
SET TimeZone = 'Pacific/Apia';
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, date_trunc('week', at), count(*) FROM visit GROUP BY 1, 2;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2011-12-30 12:00';
-- expect: same
SELECT (at + interval '1 day')::date, count(*) FROM visit GROUP BY 1;

-- case: a_zone_named_like_an_abbreviation
CALL fill_around('2024-07-01 00:00+00');
SET TimeZone = 'CET';
CREATE MATERIALIZED VIEW v AS SELECT at::date AS d, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT date_trunc('month', at), count(*) FROM visit GROUP BY 1;
-- expect: base
SELECT (at AT TIME ZONE 'CET')::date, count(*) FROM visit GROUP BY 1;

-- case: the_view_names_its_zone
CALL fill_around('2024-10-27 01:00+00');
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', at AT TIME ZONE 'Europe/Berlin') AS h, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, count(*) FROM visit GROUP BY 1;
-- The hour from 02:00 came twice, and is one row.
-- expect: base
SELECT date_trunc('hour', at), count(*) FROM visit GROUP BY 1;
-- expect: view
SELECT count(*) FROM visit WHERE at >= '2024-10-27 01:00+00';

-- case: a_timestamp_that_holds_utc
CREATE TABLE post (created timestamp(6) NOT NULL);
INSERT INTO post SELECT timestamp '2024-03-01' + n * interval '37 minutes' FROM generate_series(1, 900) AS n;
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', created) AS h, count(*) FROM post GROUP BY 1;
-- expect: view without post
SELECT date_trunc('day', created::timestamptz AT TIME ZONE 'America/Chicago')::date, count(*) FROM post GROUP BY 1;
SET TimeZone = 'America/Chicago';
-- expect: view without post
SELECT (created AT TIME ZONE 'UTC')::date, count(*) FROM post WHERE created >= timestamptz '2024-03-05' GROUP BY 1;
-- expect: view
SELECT count(*) FROM post WHERE created >= timestamptz '2024-03-10 03:10';

-- case: pending_changes_count_towards_the_range
CALL fill_around('2024-03-31 01:00+00');
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', at) AS h, count(*) FROM visit GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
CALL fill_around('2024-10-27 01:00+00');
-- expect: view without visit
SELECT (at AT TIME ZONE 'Europe/Berlin')::date, floor(extract(epoch FROM at) / 7200), count(*) FROM visit GROUP BY 1, 2;
CALL fill_around('1890-01-01 00:00+00');
-- expect: base
SELECT (at AT TIME ZONE 'Europe/Berlin')::date, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT at::date, count(*) FROM visit GROUP BY 1;

-- case: whole_hours_in_the_past_only
CALL fill_around('2000-01-01 00:00+00');
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('hour', at) AS h, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT (at AT TIME ZONE 'Asia/Colombo')::date, count(*) FROM visit GROUP BY 1;
