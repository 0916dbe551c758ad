CREATE FUNCTION capture() RETURNS trigger LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_capture';
REVOKE ALL ON FUNCTION capture() FROM PUBLIC;
COMMENT ON FUNCTION capture() IS 'internal: logs changed rows for live views';

CREATE FUNCTION pending_rows_support(internal) RETURNS internal LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'mvrewrite_pending_rows_support';

-- It stands for a custom scan in the queries that the library builds, and fails if it is called.
CREATE FUNCTION pending_rows(
    internal, view regclass, source regclass, columns int2vector, inherits boolean, padding boolean,
    expected integer)
RETURNS SETOF record LANGUAGE c STABLE PARALLEL RESTRICTED SUPPORT pending_rows_support
AS 'MODULE_PATHNAME', 'mvrewrite_pending_rows';
COMMENT ON FUNCTION pending_rows IS 'internal: the logged rows that a live view has not absorbed';

CREATE FUNCTION short_series(bigint, bigint) RETURNS SETOF bigint ROWS 1
LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'generate_series_int8';
COMMENT ON FUNCTION short_series IS 'internal: generate_series, planned as one row';

CREATE AGGREGATE short_sum(bigint) (SFUNC = pg_catalog.int8pl, STYPE = bigint, PARALLEL = SAFE);
CREATE AGGREGATE short_sum(numeric) (SFUNC = pg_catalog.numeric_add, STYPE = numeric, PARALLEL = SAFE);
COMMENT ON AGGREGATE short_sum(bigint) IS 'internal: sum, quick for very few values';
COMMENT ON AGGREGATE short_sum(numeric) IS 'internal: sum, quick for very few values';

GRANT EXECUTE ON FUNCTION pending_rows, short_series, short_sum(bigint), short_sum(numeric) TO PUBLIC;
