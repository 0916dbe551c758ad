-- Five queries that miss for different reasons. Doing what the fix says makes each one rewrite.
SET mvrewrite.cost_function = planner;
CREATE TABLE deals (region int NOT NULL, product int NOT NULL, amount int, discount int);
CREATE TABLE promotions (product int);
INSERT INTO deals SELECT i % 5, i % 7, i, nullif(i % 3, 0) FROM generate_series(1, 20000) i;
INSERT INTO promotions VALUES (1), (2);
ANALYZE deals, promotions;
\pset tuples_only on
\pset format unaligned
CREATE FUNCTION pg_temp.try(query text, definition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('summary') IS NOT NULL THEN
        DROP MATERIALIZED VIEW summary;
    END IF;
    EXECUTE 'CREATE MATERIALIZED VIEW summary AS ' || definition;
    ANALYZE summary;
    RETURN coalesce((SELECT fix FROM mvrewrite.explain(query)), test.check(query));
END $$;

\set query 'SELECT avg(discount) FROM deals'
SELECT pg_temp.try(:'query', 'SELECT region, sum(discount) FROM deals GROUP BY region');
SELECT pg_temp.try(:'query', 'SELECT region, sum(discount), count(discount) FROM deals GROUP BY region');

\set query 'SELECT sum(amount) FROM deals WHERE product = 3'
SELECT pg_temp.try(:'query', 'SELECT region, sum(amount) FROM deals GROUP BY region');
SELECT pg_temp.try(:'query', 'SELECT region, product, sum(amount) FROM deals GROUP BY region, product');

\set query 'SELECT region, sum(amount) FROM deals GROUP BY region'
SELECT pg_temp.try(:'query', 'SELECT region, sum(amount) FROM deals WHERE product = 1 GROUP BY region');
SELECT pg_temp.try(:'query', 'SELECT region, sum(amount) FROM deals GROUP BY region');

\set query 'SELECT count(*) FROM deals'
SELECT pg_temp.try(:'query', 'SELECT region, count(*) FROM deals JOIN promotions USING (product) GROUP BY region');
SELECT pg_temp.try(:'query', 'SELECT region, count(*) FROM deals GROUP BY region');

-- The fix names what helps, which need not be what the query says.
ALTER TABLE deals ADD at timestamp;
UPDATE deals SET at = timestamp '2024-01-01' + amount * interval '1 minute';
\set sums 'SELECT region, sum(amount) FROM deals GROUP BY region'
SELECT pg_temp.try('SELECT sum(p.product) FROM deals JOIN promotions p ON p.product = region', :'sums');
SELECT pg_temp.try('SELECT sum(p.product) FROM deals JOIN promotions p ON p.product = region',
                   'SELECT region, sum(amount), count(*) FROM deals GROUP BY region');
SELECT pg_temp.try($$SELECT sum(amount) FROM deals WHERE at >= '2024-01-05'$$, :'sums');
SELECT pg_temp.try($$SELECT sum(amount) FROM deals WHERE at >= '2024-01-05'$$,
                   $$SELECT region, date_trunc('day', at), sum(amount) FROM deals GROUP BY 1, 2$$);
SELECT pg_temp.try('SELECT sum(amount) FROM deals WHERE discount > 1', 'SELECT sum(amount) FROM deals WHERE discount < 2');
SELECT pg_temp.try('SELECT sum(amount) FROM deals WHERE discount > 1', 'SELECT discount, sum(amount) FROM deals GROUP BY 1');
SELECT pg_temp.try('SELECT count(DISTINCT amount) FROM deals JOIN promotions p ON p.product = region',
                   'SELECT count(DISTINCT amount) FROM deals JOIN promotions USING (product)');
SELECT pg_temp.try(:'sums', :'sums');
SELECT reason FROM mvrewrite.explain('SELECT max(amount), stddev(amount) FROM deals');
SELECT reason FROM mvrewrite.explain('SELECT sum(amount) FROM deals TABLESAMPLE system (10)');
SELECT pg_temp.try(:'query', 'SELECT region, count(*) FROM deals GROUP BY region');

INSERT INTO deals VALUES (1, 1, 1, 1);
SELECT fix FROM mvrewrite.explain(:'query') \gexec
SELECT test.check(:'query');

DROP TABLE deals, promotions CASCADE;
