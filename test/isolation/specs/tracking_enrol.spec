# Enrolment and DDL racing with writers.
setup {
    CREATE TABLE t (id int, a int, b int) PARTITION BY RANGE (id);
    CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10);
    CREATE TABLE t2 (LIKE t);
    INSERT INTO t VALUES (1, 1, 1), (2, 2, 2);
    INSERT INTO t2 VALUES (11, 11, 11);
    -- Lets the holder of an advisory lock stop a fill half-way.
    CREATE FUNCTION slow(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1); RETURN $1; END';
}
teardown { DROP TABLE t CASCADE; DROP TABLE IF EXISTS t2; DROP FUNCTION slow; }

session writer
setup { SET deadlock_timeout = '10min'; }
step hold_fill { DO 'BEGIN PERFORM pg_advisory_lock(1); END'; }
step free_fill { DO 'BEGIN PERFORM pg_advisory_unlock(1); END'; }
step w_begin { BEGIN; }
step w_write { UPDATE t SET a = a + 100 WHERE id = 1; }
step w_read { SELECT count(*) FROM of_a; }
step w_commit { COMMIT; }
step attach { ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (10) TO (20); }
step replace { CREATE OR REPLACE FUNCTION slow(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT -$1'; }

session owner
setup { SET deadlock_timeout = '10min'; }
step impatient { SET deadlock_timeout = '20ms'; }
step unhurried { SET deadlock_timeout = '4s'; }
step damage { ALTER TABLE t1 DISABLE TRIGGER ALL; }
step of_b { CREATE MATERIALIZED VIEW of_b AS SELECT sum(b) FROM t; }
step create { CREATE MATERIALIZED VIEW of_a AS SELECT sum(slow(a)) FROM t; }
step refresh { REFRESH MATERIALIZED VIEW of_a; }
step drop { DROP MATERIALIZED VIEW of_a; }
step check { SELECT test.check('SELECT sum(slow(a)) FROM t'); }

# The fill blocks no writer, and a write that came before the triggers is found in the heap.
permutation hold_fill create w_write free_fill check refresh check
permutation hold_fill create free_fill check
# The triggers wait for an open writer, but not for long.
permutation w_begin w_write create w_commit check
permutation impatient w_begin w_write create(*) check w_commit check refresh check
# A writer that waits for the view while its refresh wants to repair the triggers is no deadlock.
permutation unhurried create damage hold_fill refresh w_begin w_write free_fill w_read(refresh) w_commit check
# Where they exist nobody waits, though the open write changed no column that a view read then.
permutation of_b w_begin w_write create check w_commit check
# The table or the function changes during the fill.
permutation hold_fill create attach free_fill check refresh check
permutation create hold_fill refresh replace free_fill check refresh check
# Dropping the last view does not wait for a writer either.
permutation create w_begin w_write drop w_commit check
