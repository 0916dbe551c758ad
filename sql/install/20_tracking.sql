CREATE FUNCTION enable(view regclass, live boolean DEFAULT false, refresh_every interval DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_enable';
COMMENT ON FUNCTION enable IS 'let a materialized view answer queries, or change its options';

CREATE FUNCTION disable(view regclass)
RETURNS void LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'mvrewrite_disable';
COMMENT ON FUNCTION disable IS 'stop using and tracking a materialized view';

CREATE FUNCTION refresh(view regclass)
RETURNS text LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'mvrewrite_refresh';
COMMENT ON FUNCTION refresh IS 'bring a materialized view up to date in the cheapest way';

CREATE FUNCTION track_write() RETURNS trigger LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_track_write';
CREATE FUNCTION track_ddl() RETURNS event_trigger LANGUAGE c AS 'MODULE_PATHNAME', 'mvrewrite_track_ddl';
REVOKE ALL ON FUNCTION track_write, track_ddl FROM PUBLIC;

CREATE EVENT TRIGGER mvrewrite_before_ddl ON ddl_command_start EXECUTE FUNCTION track_ddl();
CREATE EVENT TRIGGER mvrewrite_after_ddl ON ddl_command_end EXECUTE FUNCTION track_ddl();
ALTER EVENT TRIGGER mvrewrite_before_ddl ENABLE ALWAYS;
ALTER EVENT TRIGGER mvrewrite_after_ddl ENABLE ALWAYS;
