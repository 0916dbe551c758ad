SELECT extract(hour FROM sold_at) AS hour_of_day, count(*) AS lines
FROM sales
WHERE sold_at >= '2024-11-01' AND sold_at < '2024-12-01'
GROUP BY 1 ORDER BY 1;
