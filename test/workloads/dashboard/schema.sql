CREATE TABLE stores (store_id integer PRIMARY KEY, region text NOT NULL);

CREATE TABLE sales (
    sale_id  bigint        NOT NULL,
    sold_at  timestamptz   NOT NULL,
    store_id integer       NOT NULL,
    channel  text          NOT NULL,
    quantity integer       NOT NULL,
    amount   numeric(12,2) NOT NULL
);
