SELECT region, sum(revenue) AS revenue
FROM monthly_stores JOIN stores USING (store_id)
WHERE sale_month >= '2024-01-01' AND sale_month < '2025-01-01'
GROUP BY 1;
