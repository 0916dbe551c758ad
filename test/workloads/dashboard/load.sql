-- Sales arrive in order of time, evenly over 2023 and 2024.
SELECT ceil(3000000 * :scale)::integer AS sales \gset

INSERT INTO stores SELECT i, (ARRAY['North', 'East', 'South', 'West'])[1 + i % 4] FROM generate_series(1, 20) AS i;

INSERT INTO sales
SELECT i, timestamptz '2023-01-01' + (i - 1) * (731 * 86400::float8 / :sales) * interval '1 second', 1 + dice % 20,
       (ARRAY['web', 'web', 'shop', 'app'])[1 + dice / 20 % 4], 1 + dice / 80 % 5, (100 + dice / 400 % 9900) * 0.01
FROM (SELECT i, hashint4(i) & 2147483647 AS dice FROM (SELECT generate_series(1, :sales) AS i) AS numbers) AS drawn;

CREATE INDEX ON sales (sold_at);
VACUUM ANALYZE stores, sales;
