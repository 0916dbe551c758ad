# Nothing that reports on a view waits for its refresh.
setup {
    CREATE TABLE watched AS SELECT i % 4 AS a, i AS b FROM generate_series(1, 100) i;
    CREATE MATERIALIZED VIEW watched_sums AS SELECT a, sum(b) FROM watched GROUP BY a;
}
teardown { DROP TABLE watched CASCADE; }

session refresher
step refresh { BEGIN; REFRESH MATERIALIZED VIEW watched_sums; }
step commit { COMMIT; }

session reader
setup { SET mvrewrite.on_miss = notice; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; }
step end { COMMIT; }
step views { SELECT readiness, code FROM mvrewrite.views WHERE view = 'watched_sums'::regclass; }
step explain { SELECT outcome, code FROM mvrewrite.explain('SELECT sum(b) FROM watched'); }
step trace { SELECT count(*) FROM mvrewrite.trace('SELECT sum(b) FROM watched') WHERE note LIKE 'alternative%'; }
step miss { SELECT max(b) FROM watched; }

permutation refresh views explain trace miss commit views explain trace
permutation snapshot refresh commit explain end
