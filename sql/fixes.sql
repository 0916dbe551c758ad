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

INSERT INTO deals VALUES (1, 1, 1, 1);
SELECT fix FROM mvrewrite.explain(:'query') \gexec
SELECT test.check(:'query');

DROP TABLE deals, promotions CASCADE;
