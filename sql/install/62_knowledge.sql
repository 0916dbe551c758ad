CREATE FUNCTION knowledge(
    query text, OUT cte text, OUT ordinal integer, OUT name text, OUT type regtype,
    OUT knowledge text, OUT value text, OUT rounds integer, OUT converged boolean)
RETURNS SETOF record ROWS 10 LANGUAGE c STRICT PARALLEL RESTRICTED
AS 'MODULE_PATHNAME', 'mvrewrite_knowledge';
COMMENT ON FUNCTION knowledge IS 'which columns of a query are constant or never null';
