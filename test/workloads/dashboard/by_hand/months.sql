SELECT sale_month, sum(lines)::bigint AS lines, sum(revenue) AS revenue
FROM monthly_stores
GROUP BY 1 ORDER BY 1;
