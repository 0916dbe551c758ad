CREATE FUNCTION capture() RETURNS trigger LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_capture';
REVOKE ALL ON FUNCTION capture() FROM PUBLIC;
COMMENT ON FUNCTION capture() IS 'internal: logs changed rows for live views';

CREATE FUNCTION pending_rows_support(internal) RETURNS internal LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'mvrewrite_pending_rows_support';

-- Only a call that the library builds gets past the first argument.
CREATE FUNCTION pending_rows(
    internal, view regclass, source regclass, columns int2vector, inherits boolean, deletes boolean,
    padding boolean, expected integer)
RETURNS SETOF record LANGUAGE c STABLE PARALLEL RESTRICTED SUPPORT pending_rows_support
AS 'MODULE_PATHNAME', 'mvrewrite_pending_rows';
COMMENT ON FUNCTION pending_rows IS 'internal: the logged rows that a live view has not absorbed';

CREATE FUNCTION short_series(bigint, bigint) RETURNS SETOF bigint ROWS 1
LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE AS 'generate_series_int8';
COMMENT ON FUNCTION short_series IS 'internal: generate_series, planned as one row';

GRANT EXECUTE ON FUNCTION pending_rows, short_series TO PUBLIC;
