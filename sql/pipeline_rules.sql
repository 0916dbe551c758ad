-- Running a plugin's rules. Those of pipeline_probe work on a statement's LIMIT.
CREATE TABLE ruled (a int, b int);
INSERT INTO ruled SELECT i % 3, i FROM generate_series(1, 300) i;
CREATE MATERIALIZED VIEW ruled_by_a AS SELECT a, sum(b) FROM ruled GROUP BY a;
CREATE TABLE viewless AS SELECT * FROM ruled;
\set ECHO none
\i test/plugins/pipeline_probe/functions.sql
\set ECHO all
\pset tuples_only on
\pset format unaligned
CREATE FUNCTION pg_temp.steps(query text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(' ', phase, pass, rule, note, substring(t.query FROM 'LIMIT \D*(\d+)'))
    FROM mvrewrite.trace($1) t WHERE phase NOT IN ('analysis', 'optimization')
$$;

-- A phase sees a query on tables without views only if it asks to. That reaches cached plans.
PREPARE two AS SELECT 'row' FROM viewless LIMIT 2;
SELECT pg_temp.add_phase('once'), pg_temp.add_rule('once', 'less', 'count_down');
EXECUTE two;
SELECT pg_temp.add_phase('always', every_query => true), pg_temp.add_rule('always', 'more', 'count_up');
EXECUTE two;
SET mvrewrite.enabled = off;
EXECUTE two;
RESET mvrewrite.enabled;
SELECT pg_temp.steps('SELECT a, sum(b) FROM ruled GROUP BY a LIMIT 5');

-- A fixed point, the limit of passes, and a cycle, also where the query has a join.
SET mvrewrite.disabled_rules = once, always;
SELECT pg_temp.add_phase('loop', max_passes => 8, every_query => true),
       pg_temp.add_rule('loop', 'down', 'count_down');
SELECT pg_temp.steps('SELECT FROM viewless LIMIT 3');
SELECT pg_temp.steps('SELECT FROM viewless LIMIT 20');
SELECT pg_temp.add_rule('loop', 'up', 'count_up');
SELECT pg_temp.steps('SELECT FROM viewless x LEFT JOIN viewless y USING (b) LIMIT 2');
SELECT 'row' FROM viewless x LEFT JOIN viewless y USING (b) LIMIT 2;

-- A change counts only if the rule owns up to it, and must keep the result type.
SET mvrewrite.disabled_rules = once, always, loop;
SELECT pg_temp.add_phase('odd', every_query => true), pg_temp.add_rule('odd', 'secret', 'change_in_secret');
SELECT 'row' FROM viewless LIMIT 1;
SELECT pg_temp.add_rule('odd', 'vandal', 'drop_columns');
SELECT 'row' FROM viewless LIMIT 1;

-- A change that comes after the matching holds for the views and the base alike.
SET mvrewrite.disabled_rules = once, always, loop, odd;
\set query 'SELECT sum(b) FROM ruled WHERE a = 1 LIMIT 1'
SELECT test.views(:'query'), test.rows(:'query');
SELECT pg_temp.add_phase('late', 'optimization'), pg_temp.add_rule('late', 'unfilter', 'drop_where', 'optimization');
SELECT test.views(:'query'), test.rows(:'query');
SET mvrewrite.disabled_rules = once, always, loop, odd, late;
SELECT pg_temp.add_rule('optimization', 'unfilter_too', 'drop_where', 'optimization');
SELECT test.views(:'query'), test.rows(:'query');
PREPARE total AS :query;
EXECUTE total;
INSERT INTO ruled VALUES (0, 1);
SELECT test.views('EXECUTE total');
EXECUTE total;

-- Async rules wait together, since the first one here waits for the second, and apply in order.
SELECT pg_temp.add_phase('waiting', async => true, every_query => true),
       pg_temp.add_rule('waiting', 'one', 'follower'), pg_temp.add_rule('waiting', 'two', 'timer');
SELECT cardinality(test.rows('SELECT FROM viewless LIMIT 1'));
SELECT pg_temp.add_phase('then', every_query => true), pg_temp.add_rule('then', 'one_less', 'count_down');
SELECT pg_temp.steps('SELECT FROM viewless LIMIT 1');

SET pipeline_probe.delay = '1min';
SET mvrewrite.async_timeout = 20;
SELECT FROM viewless LIMIT 1;
SET mvrewrite.async_timeout = 0;
SELECT FROM viewless LIMIT 1;
SET mvrewrite.disabled_rules = once, always, loop, odd, waiting, "then";
SELECT 'row' FROM viewless LIMIT 1;
RESET mvrewrite.async_timeout;
RESET pipeline_probe.delay;

-- An async phase can seek a fixed point, too.
SELECT pg_temp.add_phase('again', async => true, every_query => true, max_passes => 9),
       pg_temp.add_rule('again', 'digit', 'timer');
SELECT pg_temp.steps('SELECT FROM viewless LIMIT 1');
SELECT pg_temp.add_rule('again', 'lost', 'no_descriptor');
SELECT FROM viewless LIMIT 1;
SET mvrewrite.disabled_rules = once, always, loop, odd, waiting, "then", lost;
SELECT pg_temp.add_rule('again', 'failing', 'failure');
SELECT FROM viewless LIMIT 1;

DROP TABLE ruled, viewless CASCADE;
