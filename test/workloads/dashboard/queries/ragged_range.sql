-- The last 90 days, up to this very second. Only the daily view stores units.
SELECT store_id, sum(amount) AS revenue, sum(quantity) AS units
FROM sales
WHERE sold_at >= '2024-01-17 14:22:09' AND sold_at < '2024-04-16 14:22:09'
GROUP BY 1;
