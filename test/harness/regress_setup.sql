-- Loaded into the databases of the regression tests and isolation specs.
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS mvrewrite;

ALTER DATABASE :"DBNAME" SET lc_messages = 'C';
ALTER DATABASE :"DBNAME" SET lc_monetary = 'C';
ALTER DATABASE :"DBNAME" SET lc_numeric = 'C';
ALTER DATABASE :"DBNAME" SET lc_time = 'C';
ALTER DATABASE :"DBNAME" SET mvrewrite.cost_function = prefer_views;

CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;

-- The relations that running the statement scans.
CREATE FUNCTION test.scanned(statement text) RETURNS SETOF regclass LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, TIMING off, FORMAT json) ' || statement INTO plan;
    RETURN QUERY
    SELECT DISTINCT c.oid::regclass
    FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Relation Name") && @."Actual Loops" > 0
                                                && @."Node Type" != "ModifyTable")') node
    JOIN pg_catalog.pg_class c
        ON c.relname = node ->> 'Relation Name'
        AND c.relnamespace = CASE node ->> 'Schema' WHEN 'pg_temp' THEN pg_my_temp_schema()
                             ELSE quote_ident(node ->> 'Schema')::regnamespace::oid END;
END $$;

-- The materialized views that running the statement scans, or 'base'.
CREATE FUNCTION test.views(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    scanned oid[] := ARRAY(SELECT test.scanned(statement));
BEGIN
    RETURN (SELECT coalesce(string_agg(relname, ', ' ORDER BY relname), 'base')
            FROM pg_catalog.pg_class WHERE oid = ANY (scanned) AND relkind = 'm');
END $$;

-- The query's rows as text, sorted unless their order counts. The query stays a statement of its own.
CREATE FUNCTION test.rows(query text, ordered boolean DEFAULT false) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    one record;
    found_rows text[] := '{}';
BEGIN
    FOR one IN EXECUTE query LOOP
        found_rows := found_rows || one::text;
    END LOOP;
    RETURN CASE WHEN ordered THEN found_rows ELSE ARRAY(SELECT unnest(found_rows) ORDER BY 1) END;
END $$;

CREATE FUNCTION test.base_rows(query text, ordered boolean DEFAULT false) RETURNS text[]
LANGUAGE plpgsql SET mvrewrite.enabled = off AS $$
BEGIN
    RETURN test.rows(query, ordered);
END $$;

-- 'by_day: same rows', 'base: same rows', or 'by_day: WRONG ROWS ...' with both answers.
CREATE FUNCTION test.check(query text, ordered boolean DEFAULT false) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    got text[] := test.rows(query, ordered);
    wanted text[] := test.base_rows(query, ordered);
BEGIN
    RETURN test.views(query) || CASE WHEN got = wanted THEN ': same rows'
                                ELSE format(': WRONG ROWS %s instead of %s', got, wanted) END;
END $$;
