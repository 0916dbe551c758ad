GRANT USAGE ON SCHEMA mvrewrite TO PUBLIC;

-- Tracking data. Only the library writes these; see src/catalog/storage.h. Vacuum must not truncate
-- them, since that locks readers out.
CREATE MATERIALIZED VIEW sources USING heap WITH (vacuum_truncate = off) AS
SELECT NULL::oid AS source, NULL::oid AS view, NULL::boolean AS live, NULL::bytea AS columns,
       NULL::bytea AS signature
WHERE false;
CREATE INDEX sources_by_table ON sources (source);
CREATE INDEX sources_by_view ON sources (view);
COMMENT ON MATERIALIZED VIEW sources IS 'internal: the tables that each enrolled view names';

CREATE MATERIALIZED VIEW states USING heap WITH (vacuum_truncate = off) AS
SELECT NULL::oid AS view, NULL::bytea AS facts, NULL::bytea AS running, NULL::bytea AS leaves,
       NULL::bytea AS time_ranges, NULL::text AS settings
WHERE false;
CREATE INDEX states_by_view ON states (view);
COMMENT ON MATERIALIZED VIEW states IS 'internal: the last refresh of each enrolled view';

CREATE MATERIALIZED VIEW changes USING heap WITH (vacuum_truncate = off, toast_tuple_target = 8160) AS
SELECT NULL::oid AS tree, NULL::oid AS leaf, NULL::bigint AS xid, NULL::bigint AS columns,
       NULL::timestamptz AS time, NULL::integer AS cid,
       NULL::oid AS source, NULL::integer AS inserted, NULL::integer AS deleted, NULL::bytea AS rows
WHERE false;
CREATE INDEX changes_by_tree ON changes (tree, xid);
COMMENT ON MATERIALIZED VIEW changes IS 'internal: writes that some view has not absorbed';

-- ALTER DEFAULT PRIVILEGES may have granted something.
DO $$
DECLARE
    grantee text;
BEGIN
    FOR grantee IN
        SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
        FROM pg_class c, aclexplode(c.relacl) a
        WHERE c.oid = 'changes'::regclass AND a.grantee <> c.relowner
    LOOP
        EXECUTE 'REVOKE ALL ON sources, states, changes FROM ' || grantee;
    END LOOP;
END $$;
