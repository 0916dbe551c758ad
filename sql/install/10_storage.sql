GRANT USAGE ON SCHEMA mvrewrite TO PUBLIC;

-- Tracking data; see src/catalog/storage.h. They stay unpopulated so that no SQL can scan them, not
-- even with pg_read_all_data. Vacuum must not truncate them, since that locks readers out.
CREATE MATERIALIZED VIEW sources USING heap WITH (vacuum_truncate = off) AS
SELECT NULL::oid AS source, NULL::oid AS view, NULL::boolean AS live, NULL::bytea AS columns,
       NULL::bytea AS signature
WITH NO DATA;
CREATE INDEX sources_by_table ON sources (source);
CREATE INDEX sources_by_view ON sources (view);
COMMENT ON MATERIALIZED VIEW sources IS 'internal: the tables that each enrolled view names';

CREATE MATERIALIZED VIEW states USING heap WITH (vacuum_truncate = off) AS
SELECT NULL::oid AS view, NULL::bytea AS facts, NULL::bytea AS running, NULL::bytea AS leaves,
       NULL::bytea AS time_ranges, NULL::text AS settings
WITH NO DATA;
CREATE INDEX states_by_view ON states (view);
COMMENT ON MATERIALIZED VIEW states IS 'internal: the last refresh of each enrolled view';

CREATE MATERIALIZED VIEW changes USING heap WITH (vacuum_truncate = off, toast_tuple_target = 8160) AS
SELECT NULL::bigint AS key, NULL::bytea AS facts, NULL::bytea AS rows
WITH NO DATA;
ALTER MATERIALIZED VIEW changes ALTER facts SET STATISTICS 0, ALTER rows SET STATISTICS 0;
CREATE INDEX changes_by_tree ON changes (key) WITH (deduplicate_items = off);
COMMENT ON MATERIALIZED VIEW changes IS 'internal: writes that some view has not absorbed';
