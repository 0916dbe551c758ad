CREATE MATERIALIZED VIEW hourly_channels AS
SELECT date_trunc('hour', sold_at) AS sale_hour, channel, count(*) AS lines, sum(amount) AS revenue
FROM sales GROUP BY 1, 2 ORDER BY 1;

CREATE MATERIALIZED VIEW daily_stores AS
SELECT date_trunc('day', sold_at) AS sale_day, store_id, channel,
       count(*) AS lines, sum(amount) AS revenue, sum(quantity) AS units
FROM sales GROUP BY 1, 2, 3 ORDER BY 1;

CREATE MATERIALIZED VIEW daily_totals AS
SELECT date_trunc('day', sold_at) AS sale_day, count(*) AS lines, sum(amount) AS revenue
FROM sales GROUP BY 1 ORDER BY 1;

CREATE MATERIALIZED VIEW monthly_stores AS
SELECT date_trunc('month', sold_at) AS sale_month, store_id, count(*) AS lines, sum(amount) AS revenue
FROM sales GROUP BY 1, 2 ORDER BY 1;

CREATE INDEX ON hourly_channels (sale_hour);
CREATE INDEX ON daily_stores (sale_day);
CREATE INDEX ON daily_totals (sale_day);

VACUUM ANALYZE hourly_channels, daily_stores, daily_totals, monthly_stores;
