SELECT extract(hour FROM sale_hour) AS hour_of_day, sum(lines)::bigint AS lines
FROM hourly_channels
WHERE sale_hour >= '2024-11-01' AND sale_hour < '2024-12-01'
GROUP BY 1 ORDER BY 1;
