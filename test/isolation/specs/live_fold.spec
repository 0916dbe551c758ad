# A fold against writers, readers and other refreshes. No writer or reader waits.
setup {
    CREATE TABLE sale (shop int NOT NULL, qty int NOT NULL);
    INSERT INTO sale VALUES (1, 1), (2, 2);
    CREATE MATERIALIZED VIEW by_shop AS SELECT shop, count(*) AS n, sum(qty) AS qty FROM sale GROUP BY 1;
}
setup { SELECT FROM mvrewrite.enable('by_shop', live => true); }
setup { INSERT INTO sale VALUES (1, 10); }
teardown { DROP TABLE sale CASCADE; }

session writer
step w_begin { BEGIN; }
step w_write { UPDATE sale SET qty = qty + 100 WHERE shop = 2; }
step w_truncate { TRUNCATE sale; INSERT INTO sale VALUES (3, 3); }
step w_commit { COMMIT; }
step w_prepare { PREPARE TRANSACTION 'live_fold'; }
step w_commit_prepared { COMMIT PREPARED 'live_fold'; }

session folder
step f_begin { BEGIN; }
step f_fold { SELECT mvrewrite.refresh('by_shop'); }
step f_commit { COMMIT; }
step f_rollback { ROLLBACK; }

session other
step o_write { INSERT INTO sale VALUES (2, 1000); }
step o_fold { SELECT mvrewrite.refresh('by_shop'); }
step o_refresh { REFRESH MATERIALIZED VIEW by_shop; }

session reader
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM pg_class LIMIT 0; }
step r_read { SELECT sum(qty), test.views('SELECT sum(qty) FROM sale') FROM sale; }
step r_commit { COMMIT; }

# A write in flight stays pending, whenever it commits.
permutation w_begin w_write o_write r_read f_fold r_read w_commit r_read f_fold r_read
permutation w_begin w_write w_prepare o_write f_fold r_read w_commit_prepared r_read

# An open fold stops neither writers nor readers, and its rollback loses nothing.
permutation f_begin f_fold w_write r_read f_commit r_read
permutation f_begin f_fold w_write r_read f_rollback r_read

# An old snapshot keeps the rows and batches that the fold replaced.
permutation r_snapshot r_read w_write f_fold r_read r_commit r_read

# Nothing is applied twice.
permutation f_begin f_fold w_write o_fold f_commit r_read
permutation f_begin f_fold w_write o_refresh f_commit r_read

# As any query does, a fold waits for TRUNCATE; then nothing is left to fold into.
permutation w_begin w_truncate f_fold w_commit r_read
