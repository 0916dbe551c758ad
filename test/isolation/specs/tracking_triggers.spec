# Our triggers come and go without holding up writers, and the last view takes them all with it.
setup {
    CREATE TABLE parent (id int, a int) PARTITION BY LIST (id);
    CREATE TABLE other PARTITION OF parent FOR VALUES IN (2);
    CREATE TABLE owner (id int PRIMARY KEY);
    CREATE TABLE t (id int REFERENCES owner ON DELETE CASCADE, a int);
    CREATE TABLE later (id int REFERENCES owner ON DELETE CASCADE);
    CREATE TABLE last (id int REFERENCES owner ON DELETE CASCADE);
    INSERT INTO owner VALUES (1);
    INSERT INTO t VALUES (1, 1);
    INSERT INTO later VALUES (1);
    CREATE MATERIALIZED VIEW sums AS SELECT count(*), count(a) AS known, sum(a) FROM t;
}
setup { SELECT FROM mvrewrite.enable('sums', live => true); }
teardown { DROP TABLE IF EXISTS t, parent, owner, later, last CASCADE; }

session first
setup { SET deadlock_timeout = '20ms'; }
step f_begin { BEGIN; }
step f_write { UPDATE t SET a = a + 1; }
step f_write_parent { INSERT INTO parent VALUES (2, 1); }
step f_drop { DROP MATERIALIZED VIEW sums; }
step f_hold { SELECT FROM later FOR UPDATE; }
step f_commit { COMMIT; }
step f_idle { }

session second
setup { SET deadlock_timeout = '20ms'; }
step s_begin { BEGIN; }
step s_create { CREATE MATERIALIZED VIEW tops AS SELECT max(a) FROM t; }
step s_drop { DROP MATERIALIZED VIEW tops; }
step s_drop_live { DROP MATERIALIZED VIEW sums; }
step s_write { UPDATE t SET a = a * 10; }
step s_commit { COMMIT; }
step attach { ALTER TABLE parent ATTACH PARTITION t FOR VALUES IN (1); }
step detach { ALTER TABLE parent DETACH PARTITION t; }
step damage { ALTER TABLE t DISABLE TRIGGER ALL; }
step refresh { REFRESH MATERIALIZED VIEW sums; }
step check { SELECT test.check('SELECT sum(a) FROM t') AS sum, test.check('SELECT max(a) FROM t') AS max; }
step triggers { SELECT count(*) FROM pg_trigger WHERE tgname ~ 'mvrewrite'; }

session third
step cascade { DELETE FROM owner; }
step build_index { CREATE INDEX CONCURRENTLY ON t (a); }

# The row that an update has waited for is the one that it logs.
permutation f_begin f_write s_write f_commit check
# Neither ATTACH nor REFRESH waits long for a writer in order to add triggers.
permutation f_begin f_write_parent attach f_write f_commit check refresh f_write check
permutation damage f_begin f_write refresh(*) check f_commit refresh f_write check
# Views come and go in transactions that do not see each other.
permutation s_create f_begin f_drop s_drop f_commit triggers
permutation f_begin f_drop s_create f_commit check
permutation s_begin s_create f_drop(*) s_commit check
permutation attach detach f_drop triggers
permutation s_begin attach f_drop(*) f_idle s_commit triggers
# A drop neither waits for an index build, nor makes a cascade's rows go unnoticed.
permutation s_begin s_write build_index f_drop s_commit triggers
permutation s_create f_begin f_hold cascade s_drop_live f_commit check
