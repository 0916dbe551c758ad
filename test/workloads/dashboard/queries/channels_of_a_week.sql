SELECT channel, avg(amount) AS average
FROM sales
WHERE sold_at >= '2024-06-03' AND sold_at < '2024-06-10'
GROUP BY 1;
