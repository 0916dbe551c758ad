SELECT channel, sum(revenue) / sum(lines) AS average
FROM daily_stores
WHERE sale_day >= '2024-06-03' AND sale_day < '2024-06-10'
GROUP BY 1;
