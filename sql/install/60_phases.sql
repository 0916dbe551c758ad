CREATE FUNCTION list_phases(
    OUT ordinal integer, OUT phase text, OUT stage text, OUT async boolean, OUT strategy text,
    OUT max_passes integer, OUT every_query boolean, OUT rule text, OUT enabled boolean)
RETURNS SETOF record ROWS 10 LANGUAGE c STABLE PARALLEL RESTRICTED
AS 'MODULE_PATHNAME', 'mvrewrite_list_phases';

CREATE VIEW phases AS SELECT * FROM list_phases();
COMMENT ON VIEW phases IS 'the rules of the planning pipeline, in order';
GRANT SELECT ON phases TO PUBLIC;
