-- Cost functions and readiness providers, built in and from plugins.
CREATE SCHEMA costs;
CREATE SCHEMA costs_a;
SET search_path = costs;
\pset format unaligned
\pset tuples_only on
CREATE TABLE sale (id int PRIMARY KEY, store int NOT NULL, qty int);
INSERT INTO sale SELECT i, i % 5, i % 7 FROM generate_series(1, 5000) i;
CREATE MATERIALIZED VIEW twin_b AS SELECT store, count(*) FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW costs_a.other_twin AS SELECT store, count(*) FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW twin_a AS SELECT store, count(*) FROM sale GROUP BY 1;
CREATE MATERIALIZED VIEW by_id AS SELECT id, sum(qty) FROM sale GROUP BY 1;
CREATE UNLOGGED TABLE feed (source int NOT NULL, size int);
INSERT INTO feed SELECT i % 3, i FROM generate_series(1, 3000) i;
CREATE MATERIALIZED VIEW by_source AS SELECT source, count(*) FROM feed GROUP BY 1;
ANALYZE sale, twin_a, twin_b, costs_a.other_twin, by_id, feed, by_source;

-- prefer_views takes a view at any cost; planner only a cheaper one.
SELECT test.views('SELECT sum(qty) FROM sale WHERE id BETWEEN 7 AND 9');
SET mvrewrite.cost_function = planner;
SELECT test.views('SELECT sum(qty) FROM sale WHERE id BETWEEN 7 AND 9');
-- Of equal views the first by qualified name wins.
SELECT test.views('SELECT store, count(*) FROM sale GROUP BY 1');
SET mvrewrite.cost_function = prefer_views;

-- An empty result is the answer from a Ready view. From an Unknown one it is never trusted.
SELECT test.check('SELECT count(*) FROM sale WHERE store = 99');
SELECT test.check('SELECT count(*) FROM feed');
SET mvrewrite.trust_unknown = on;
SELECT test.check('SELECT count(*) FROM feed');
CREATE TABLE none_yet (kind int);
CREATE UNLOGGED TABLE none_known (kind int);
CREATE MATERIALIZED VIEW ready_empty AS SELECT kind, count(*) FROM none_yet GROUP BY 1;
CREATE MATERIALIZED VIEW unknown_empty AS SELECT kind, count(*) FROM none_known GROUP BY 1;
SELECT test.check('SELECT count(*) FROM none_yet');
SELECT test.check('SELECT count(*) FROM none_known');
SELECT view, outcome FROM mvrewrite.explain('SELECT count(*) FROM feed WHERE source = 1 AND source = 2');
SELECT outcome FROM mvrewrite.explain('SELECT count(*) FROM sale WHERE store = 1 AND store = 2')
WHERE view = 'twin_a'::regclass;
RESET mvrewrite.trust_unknown;

SET mvrewrite.cost_function = all_equal;
LOAD 'cost_probe';
-- A tie goes to the lowest index.
SET mvrewrite.cost_function = all_equal;
SELECT test.views('SELECT store, count(*) FROM sale GROUP BY 1');
SET mvrewrite.cost_function = views_equal;
SELECT test.views('SELECT store, count(*) FROM sale GROUP BY 1');

-- A plugin sees the candidates in order at both gates, Unknown ones too, and never a NotReady one.
SET mvrewrite.cost_function = report;
PREPARE stores AS SELECT store, count(*) FROM sale GROUP BY 1 ORDER BY 1 LIMIT 2;
EXECUTE stores;
REFRESH MATERIALIZED VIEW twin_a WITH NO DATA;
EXECUTE stores;
SELECT count(*) FROM feed;
INSERT INTO sale VALUES (0, 0, 0);
EXECUTE stores;

SET mvrewrite.cost_function = not_a_number;
SELECT count(*) FROM feed;
SET mvrewrite.cost_function = too_few;
SELECT count(*) FROM feed;
LOAD 'cost_wrong_abi';
SET mvrewrite.cost_function = from_the_future;

-- A provider's word at executor start is final, whatever it said at planning time.
SET mvrewrite.cost_function = prefer_views;
CREATE FUNCTION served() RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mvrewrite.reset_counters('by_source');
    PERFORM count(*) FROM feed;
    RETURN (SELECT hits > 0 FROM mvrewrite.view_state('by_source'));
END $$;
SELECT served();
SET cost_probe.final_answer = Ready;
SELECT served();
SET cost_probe.early_answer = NotReady;
DISCARD PLANS;
SELECT served();
SET cost_probe.early_answer = Ready;
SET cost_probe.final_answer = NotReady;
SET mvrewrite.trust_unknown = on;
SELECT served();
RESET mvrewrite.trust_unknown;
RESET cost_probe.early_answer;
RESET cost_probe.final_answer;

-- The example plugin. A veto outweighs, and no provider is asked about a stale view.
LOAD 'example_costs';
SET mvrewrite.cost_function = clear_gain;
SELECT served();
COMMENT ON MATERIALIZED VIEW by_source IS 'loaded';
SELECT served();
SET cost_probe.final_answer = Ready;
COMMENT ON MATERIALIZED VIEW by_source IS 'loading';
SELECT served();
COMMENT ON MATERIALIZED VIEW twin_b IS 'loaded';
SELECT test.check('SELECT store, count(*) FROM sale GROUP BY 1');

SET client_min_messages = warning;
DROP SCHEMA costs, costs_a CASCADE;
