# Tracking makes no SERIALIZABLE transaction fail. Here the reader must come before the writer. If
# the writer's look at the log counted as a read, the reader's mark would also put it after.

setup
{
    CREATE TABLE t (a int);
    CREATE TABLE other (a int);
    CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t;
    CREATE TABLE u (a int);
    CREATE MATERIALIZED VIEW w AS SELECT count(*) FROM u;
}

teardown
{
    DROP TABLE t, u, other CASCADE;
}

session reader
setup           { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read       { SELECT count(*) FROM other; }
step write_t    { INSERT INTO t VALUES (1); }
step refresh    { REFRESH MATERIALIZED VIEW v; }
step locks      { SELECT DISTINCT relation::regclass FROM pg_locks WHERE mode = 'SIReadLock' AND relation::regclass::text LIKE 'mvrewrite.%'; }
step commit     { COMMIT; }

session writer
step write_both { BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO other VALUES (1); INSERT INTO u VALUES (2); COMMIT; }
step check      { SELECT test.check('SELECT count(*) FROM t'); }

permutation read write_both write_t locks commit check
permutation write_t refresh locks commit check
