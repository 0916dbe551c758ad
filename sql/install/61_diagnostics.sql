CREATE FUNCTION explain(query text)
RETURNS TABLE (view regclass, block integer, outcome text, code text, reason text, fix text,
               cost double precision, base_cost double precision, rewritten text)
ROWS 10 LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'mvrewrite_explain';
COMMENT ON FUNCTION explain IS 'why each materialized view would or would not answer the query';

CREATE FUNCTION trace(query text,
    OUT step integer, OUT phase text, OUT pass integer, OUT rule text, OUT ms double precision,
    OUT note text, OUT query text)
RETURNS SETOF record ROWS 10 LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'mvrewrite_trace';
COMMENT ON FUNCTION trace IS 'the query after each rule that changed it';

CREATE FUNCTION current_rows(view anyelement) RETURNS SETOF anyelement
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'mvrewrite_current_rows';
COMMENT ON FUNCTION current_rows IS 'the rows of the view NULL::name, with its pending changes applied';

CREATE FUNCTION view_state(view regclass)
RETURNS TABLE (enrolled boolean, readiness text, code text, reason text, fix text,
               stale_since timestamptz, last_refresh timestamptz, settings text, live boolean,
               pending_rows bigint, refresh_every interval, last_duration_ms double precision,
               last_error text, hits bigint, fallbacks bigint)
ROWS 1 LANGUAGE c STRICT STABLE AS 'MODULE_PATHNAME', 'mvrewrite_view_state';

CREATE VIEW views AS
SELECT c.oid::regclass AS view, state.*
FROM pg_catalog.pg_class c, view_state(c.oid) state
WHERE c.relkind = 'm';
COMMENT ON VIEW views IS 'every materialized view, with its readiness and counters';

CREATE FUNCTION list_misses()
RETURNS TABLE (role regrole, query_id bigint, query text, view regclass, code text, reason text,
               fix text, calls bigint, total_ms double precision, last_seen timestamptz)
LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_list_misses';

CREATE VIEW misses AS SELECT * FROM list_misses();
COMMENT ON VIEW misses IS 'aggregate queries that ran on their tables although these have views';

GRANT SELECT ON views, misses TO PUBLIC;

CREATE FUNCTION reset_counters(view regclass DEFAULT NULL) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_reset_counters';
COMMENT ON FUNCTION reset_counters IS 'zero the hits and fallbacks of one view, or of all';

CREATE FUNCTION reset_misses() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_reset_misses';
COMMENT ON FUNCTION reset_misses IS 'empty mvrewrite.misses';

REVOKE ALL ON FUNCTION reset_counters, reset_misses FROM PUBLIC;
