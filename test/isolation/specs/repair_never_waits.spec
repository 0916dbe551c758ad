# A query does not wait for the index of a table that only the repair of its view reads.
setup {
    CREATE TABLE dimension (g int PRIMARY KEY, name text);
    CREATE TABLE fact (g int NOT NULL REFERENCES dimension);
    INSERT INTO dimension SELECT i, 'a' FROM generate_series(1, 20000) i;
    ANALYZE dimension;
    CREATE MATERIALIZED VIEW named AS
        SELECT fact.g, name, count(*) FROM fact JOIN dimension USING (g) GROUP BY 1, 2;
    SELECT mvrewrite.enable('named', live => true);
}
setup { INSERT INTO fact VALUES (1); }
teardown { DROP TABLE fact, dimension CASCADE; }

session indexer
step reindex { BEGIN; REINDEX INDEX dimension_pkey; }
step commit { COMMIT; }

session reader
setup { SET enable_hashjoin = off; PREPARE counts AS SELECT g, count(*) FROM fact GROUP BY 1; }
step fresh { SELECT test.views('SELECT g, count(*) FROM fact GROUP BY 1'); }
step cached { SELECT test.views('EXECUTE counts'); }
teardown { DEALLOCATE counts; }

permutation cached reindex fresh cached commit fresh
