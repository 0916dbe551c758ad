-- Only a connection that has loaded the library rewrites its queries.
DO $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM (
            SELECT current_setting(name)
            FROM unnest(ARRAY['shared_preload_libraries', 'session_preload_libraries']) name
            UNION ALL
            SELECT setting
            FROM pg_db_role_setting, unnest(setconfig) setting
            WHERE setrole = 0 AND starts_with(setting, 'session_preload_libraries=')
              AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        ) lists (libraries)
        WHERE libraries ~ '\mmvrewrite\M')
    THEN
        RAISE WARNING 'new connections will not load mvrewrite, so their queries will not be rewritten'
        USING HINT = format('Add mvrewrite to shared_preload_libraries and restart the server, or run '
                            'ALTER DATABASE %I SET session_preload_libraries = mvrewrite.', current_database());
    END IF;
END $$;
