-- Small tables, so that the time goes into races and not into scans. Writer n owns the rows with
-- writer = n, so writers have no reason of their own to wait for each other.
CREATE TABLE shop (id int PRIMARY KEY, writer int NOT NULL, region int NOT NULL);
CREATE TABLE sale (id serial, writer int NOT NULL, k int NOT NULL, amount int, memo text);
CREATE TABLE feed (LIKE sale INCLUDING DEFAULTS);
CREATE TABLE log (LIKE sale INCLUDING DEFAULTS) PARTITION BY RANGE (k);
CREATE TABLE log_0 PARTITION OF log FOR VALUES FROM (0) TO (3);
CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (3) TO (6);
CREATE TABLE log_2 PARTITION OF log FOR VALUES FROM (6) TO (9);
CREATE TABLE log_spare (LIKE sale INCLUDING DEFAULTS);
CREATE UNIQUE INDEX ON sale (id, k) WHERE id < 0;
CREATE UNIQUE INDEX ON feed (id, k) WHERE id < 0;
CREATE UNIQUE INDEX ON log (id, k) WHERE id < 0;

INSERT INTO shop SELECT i, i % 3, i % 2 FROM generate_series(0, 8) i;
INSERT INTO sale (writer, k, amount) SELECT i % 3, i % 9, i FROM generate_series(1, 40) i;
INSERT INTO feed TABLE sale;
INSERT INTO log TABLE sale;
INSERT INTO log_spare (writer, k, amount) VALUES (-1, 9, 1000), (-1, 10, 2000);

CREATE FUNCTION fee(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 + 1; END';

-- Each comparison calls compare_NAME(), a STABLE function, so its statements share one snapshot.
-- The base answer comes from the same query with a condition on a system column, which no view can
-- serve; switching mvrewrite.enabled instead would discard the cached plans that we want to test.
-- Unless `prepared`, the query is planned from its text each time, which recalls the last search.
CREATE PROCEDURE define_comparison(name text, query text) LANGUAGE plpgsql AS $outer$
BEGIN
    EXECUTE format($create$
        CREATE FUNCTION %1$I(bound int, prepared boolean, views oid[])
        RETURNS boolean STABLE LANGUAGE plpgsql AS $$
        DECLARE
            wanted text := (SELECT array_agg(q ORDER BY q) FROM (%2$s) q);
            scans bigint := scans_of(views);
            got text;
            served boolean;
        BEGIN
            IF prepared THEN
                got := (SELECT array_agg(q ORDER BY q) FROM (%3$s) q);
            ELSE
                EXECUTE replace('SELECT array_agg(q ORDER BY q) FROM (%3$s) q', 'bound', bound::text) INTO got;
            END IF;
            served := scans_of(views) > scans;
            -- On any server, ATTACH PARTITION and CREATE OR REPLACE FUNCTION take effect within a
            -- snapshot, and cached plans may disagree about a partition that is half detached.
            IF got IS DISTINCT FROM wanted
                AND got IS DISTINCT FROM (SELECT array_agg(q ORDER BY q) FROM (%2$s) q)::text
                AND (served OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhdetachpending)) THEN
                RAISE 'wrong answer to %%(%%)', %1$L, bound
                USING DETAIL = format(E'Prepared: %%s, from a view: %%s\ngot    %%s\nwanted %%s',
                                      prepared, served, got, wanted);
            END IF;
            RETURN served;
        END $$;

        CREATE FUNCTION %4$I(times int, prepared boolean, first int, names text[])
        RETURNS int LANGUAGE plpgsql AS $$
        DECLARE
            views oid[] := ARRAY(SELECT oid FROM pg_class WHERE relname = ANY (names));
            served int := 0;
        BEGIN
            FOR i IN 1..times LOOP
                served := served + %1$I((first + i * prepared::int) %% 11, prepared, views)::int;
            END LOOP;
            RETURN served;
        END $$
    $create$, 'compare_' || name, replace(query, 'true', 't.tableoid <> 0'), query, 'repeat_' || name);
END $outer$;

CREATE FUNCTION scans_of(views oid[]) RETURNS bigint STABLE LANGUAGE plpgsql AS $$
DECLARE
    view oid;
    scans bigint := 0;
BEGIN
    FOREACH view IN ARRAY views LOOP
        scans := scans + pg_stat_get_xact_numscans(view);
    END LOOP;
    RETURN scans;
END $$;
