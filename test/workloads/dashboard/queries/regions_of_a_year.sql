SELECT region, sum(amount) AS revenue
FROM sales JOIN stores USING (store_id)
WHERE sold_at >= '2024-01-01' AND sold_at < '2025-01-01'
GROUP BY 1;
