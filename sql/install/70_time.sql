-- What a rewritten statement calls to cut a time range at a view's bucket boundaries. They read no
-- table, and everyone may execute them.

-- The boundary nearest to `bound` such that all times on its inner side pass the comparison.
CREATE FUNCTION date_boundary(bound anyelement, comparison text, buckets bigint[], zone text)
RETURNS date AS 'MODULE_PATHNAME', 'mvrewrite_boundary' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION timestamp_boundary(bound anyelement, comparison text, buckets bigint[], zone text)
RETURNS timestamp AS 'MODULE_PATHNAME', 'mvrewrite_boundary' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION timestamptz_boundary(bound anyelement, comparison text, buckets bigint[], zone text)
RETURNS timestamptz AS 'MODULE_PATHNAME', 'mvrewrite_boundary' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION bigint_boundary(bound anyelement, comparison text, buckets bigint[], zone text)
RETURNS bigint AS 'MODULE_PATHNAME', 'mvrewrite_boundary' LANGUAGE c STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION estimated_as_support(internal)
RETURNS internal AS 'MODULE_PATHNAME', 'mvrewrite_estimated_as_support' LANGUAGE c STRICT;

-- Returns `value`. Where the planner does not know it, it estimates with `estimate`. The last
-- argument must be now().
CREATE FUNCTION estimated_as(value anyelement, estimate anyelement, now timestamptz)
RETURNS anyelement AS 'MODULE_PATHNAME', 'mvrewrite_estimated_as' LANGUAGE c STRICT STABLE PARALLEL SAFE
SUPPORT estimated_as_support;

GRANT EXECUTE ON FUNCTION
    date_boundary, timestamp_boundary, timestamptz_boundary,
    bigint_boundary, estimated_as
TO PUBLIC;
