SELECT sale_day::date AS sale_date, revenue
FROM daily_totals
WHERE sale_day >= '2024-04-01' AND sale_day < '2024-07-01'
ORDER BY 1;
