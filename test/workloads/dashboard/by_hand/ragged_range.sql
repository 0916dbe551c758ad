SELECT store_id, sum(revenue) AS revenue, sum(units)::bigint AS units
FROM (SELECT store_id, revenue, units FROM daily_stores WHERE sale_day >= '2024-01-18' AND sale_day < '2024-04-16'
      UNION ALL
      SELECT store_id, amount, quantity FROM sales WHERE sold_at >= '2024-01-17 14:22:09' AND sold_at < '2024-01-18'
      UNION ALL
      SELECT store_id, amount, quantity FROM sales WHERE sold_at >= '2024-04-16' AND sold_at < '2024-04-16 14:22:09') AS parts
GROUP BY 1;
