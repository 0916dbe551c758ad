# Refreshes racing with writers and with each other. No step may show WRONG ROWS, and only a
# refresh may wait, for another of the same view.
setup {
    CREATE TABLE t (id int, k int, a int, memo text);
    INSERT INTO t SELECT i, i % 2, i FROM generate_series(1, 10) i;
    CREATE MATERIALIZED VIEW sums AS SELECT k, sum(a) AS a FROM t GROUP BY k;
    CREATE UNIQUE INDEX ON sums (k);
    CREATE MATERIALIZED VIEW tops AS SELECT k, max(a) AS a FROM t GROUP BY k;
}
teardown { DROP TABLE t CASCADE; }

session writer
step w_begin { BEGIN; }
step w_write { UPDATE t SET a = a + 100 WHERE id = 1; }
step w_commit { COMMIT; }
step w_prepare { PREPARE TRANSACTION 'writer'; }
step w_commit_prepared { COMMIT PREPARED 'writer'; }

session other
step o_write { UPDATE t SET a = a + 1000 WHERE id = 2; }
step o_sums { REFRESH MATERIALIZED VIEW CONCURRENTLY sums; }
step o_tops { REFRESH MATERIALIZED VIEW tops; }

session refresher
step r_begin { BEGIN; }
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step r_plain { REFRESH MATERIALIZED VIEW sums; }
step r_concurrently { REFRESH MATERIALIZED VIEW CONCURRENTLY sums; }
step r_tops { REFRESH MATERIALIZED VIEW tops; }
step r_live { SELECT mvrewrite.enable('tops', live => true); }
step r_write { DELETE FROM t WHERE id = 3; }
step r_check { SELECT test.check('SELECT sum(a) FROM t'); }
step r_commit { COMMIT; }
step r_rollback { ROLLBACK; }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step check { SELECT test.check('SELECT sum(a) FROM t') AS sums, test.check('SELECT max(a) FROM t') AS tops; }
step commit { COMMIT; }

# Both views are stale, so the writer would leave out its mark, but for the refresh under way.
permutation o_write w_write r_begin r_plain w_write check r_commit check
# A writer that last found them stale must notice the refresh.
permutation o_write w_write r_plain check w_write check
# A writer that is open through the whole refresh, or prepared.
permutation o_write w_begin w_write r_plain check w_commit check
permutation o_write w_begin w_write w_prepare r_plain check w_commit_prepared check
# A refresh that is rolled back leaves the view stale.
permutation o_write r_begin r_plain w_write r_rollback check
# An old snapshot misses a write that left no mark; without one, the refresh counts.
permutation o_write r_snapshot w_write r_plain r_check r_commit check
permutation o_write r_snapshot r_plain r_commit check
# ... or one whose mark was pruned.
permutation r_snapshot w_write o_sums o_tops r_tops r_commit check
# CONCURRENTLY from an old snapshot merges into rows that it cannot see.
permutation r_snapshot w_write o_sums r_plain r_commit check
permutation w_write r_snapshot o_write o_tops r_concurrently r_commit check
# Another view's refresh must not prune the mark that this one will need.
permutation o_write r_begin r_plain w_write o_tops r_commit check
# Nor the rows that it has logged itself, for which an older entry seems to stand.
permutation r_live w_write r_begin r_write r_tops o_sums r_commit check
# The second refresh takes its snapshot after it has waited.
permutation r_begin r_concurrently o_sums w_write r_commit check
# Readers go on with the old rows during CONCURRENTLY, and old snapshots afterwards.
permutation snapshot w_write r_begin r_concurrently check r_commit check commit check
# A plain refresh replaces the rows even for old snapshots.
permutation snapshot w_write r_plain check commit check
# An old snapshot still sees the marks that were pruned since.
permutation w_write snapshot o_sums o_tops check commit check
