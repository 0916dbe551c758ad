SELECT sold_at::date AS sale_date, sum(amount) AS revenue
FROM sales
WHERE sold_at >= '2024-04-01' AND sold_at < '2024-07-01'
GROUP BY 1 ORDER BY 1;
