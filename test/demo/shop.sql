-- A million sales of 20 stores over one year.
CREATE TABLE sales (
    id       bigint GENERATED ALWAYS AS IDENTITY,
    sold_at  timestamptz   NOT NULL,
    store_id integer       NOT NULL,
    channel  text          NOT NULL,
    amount   numeric(10,2) NOT NULL
);

INSERT INTO sales (sold_at, store_id, channel, amount)
SELECT timestamptz '2025-01-01' + i * interval '31.5 seconds', 1 + dice % 20,
       (ARRAY['web', 'web', 'shop', 'app'])[1 + dice / 20 % 4], (100 + dice / 80 % 9900) / 100.0
FROM generate_series(1, 1000000) AS i, LATERAL (SELECT hashint4(i) & 2147483647 AS dice) AS random;

CREATE INDEX ON sales (sold_at);
VACUUM ANALYZE sales;
