SELECT date_trunc('month', sold_at) AS sale_month, count(*) AS lines, sum(amount) AS revenue
FROM sales
GROUP BY 1 ORDER BY 1;
