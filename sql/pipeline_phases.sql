-- Adding phases and rules, and switching them off.
SELECT phase, stage, strategy, rule, enabled FROM mvrewrite.phases;

\set ECHO none
\i test/plugins/pipeline_probe/functions.sql
\set ECHO all
\pset tuples_only on
\pset format unaligned

SELECT pg_temp.add_phase('last', 'optimization');
SELECT pg_temp.add_phase('tidy', max_passes => 5);
SELECT pg_temp.add_phase('first', before => 'analysis', async => true, every_query => true);
SELECT pg_temp.add_phase('dormant', after => 'first', enabled => false);
SELECT pg_temp.add_rule('analysis', 'extra', 'count_down');
SELECT pg_temp.add_rule('dormant', 'unused', 'count_up');

-- Each mistake is an error of its own, and adds nothing.
SELECT pg_temp.add_phase('p', after => 'nowhere');
SELECT pg_temp.add_phase('p', before => 'tidy', after => 'analysis');
SELECT pg_temp.add_phase('p', after => 'optimization');
SELECT pg_temp.add_phase('p', max_passes => 0);
SELECT pg_temp.add_phase('');
SELECT pg_temp.add_phase('tidy');
SELECT pg_temp.add_phase('analysis');
SELECT pg_temp.add_rule('nowhere', 'r', 'count_up');
SELECT pg_temp.add_rule('tidy', 'extra', 'count_up');
SELECT pg_temp.add_rule('tidy', 'match_views', 'count_up');
SELECT pg_temp.add_rule('tidy', 'r', 'count_up', 'optimization');
SELECT pg_temp.add_rule('tidy', 'r', 'timer');
SELECT pg_temp.add_rule('first', 'r', 'count_up');
SELECT pg_temp.add_rule('tidy', 'r', 'nothing');
\set VERBOSITY terse
SELECT pg_temp.add_rule('tidy', 'r', 'future_abi');
\set VERBOSITY default

SET mvrewrite.disabled_rules = 'tidy, no_such_rule';
SET mvrewrite.disabled_rules = 'tidy,,';
SET mvrewrite.disabled_rules = tidy, extra;
SELECT phase, stage, async, strategy, max_passes, every_query, rule, enabled FROM mvrewrite.phases;

-- Without any one of our own rules a query keeps its answer, and a cached plan notices.
RESET mvrewrite.disabled_rules;
CREATE TABLE phased (a int, b int);
INSERT INTO phased SELECT i % 3, i FROM generate_series(1, 30) i;
CREATE MATERIALIZED VIEW phased_by_a AS SELECT a, sum(b) FROM phased GROUP BY a;
PREPARE total AS SELECT sum(b) FROM phased;
SELECT test.views('EXECUTE total');
SET mvrewrite.disabled_rules = optimization;
SELECT test.views('EXECUTE total');
SELECT name, set_config('mvrewrite.disabled_rules', name, true) = name,
       test.check('WITH t AS (SELECT * FROM phased WHERE a > 0) SELECT sum(b) FROM t')
FROM unnest('{analysis, inline_ctes, pull_up_subqueries, simplify_sublinks, canonicalise,
              apply_column_knowledge, find_candidates, match_views, build_alternatives}'::text[]) name;

DROP TABLE phased CASCADE;
