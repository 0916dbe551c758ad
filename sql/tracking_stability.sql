-- The settings that an expression depends on, or why a view cannot hold it.
CREATE SCHEMA stability;
SET search_path = stability;
CREATE TYPE heat AS ENUM ('cold', 'hot');
CREATE TABLE t (i int, f float8, n numeric, s text, b bytea, d date, ts timestamp, tz timestamptz,
                span interval, m money, j jsonb, h heat, r regclass, days daterange);
CREATE FUNCTION day_of(timestamptz) RETURNS date IMMUTABLE LANGUAGE sql AS 'SELECT $1::date';
CREATE FUNCTION next(int) RETURNS int IMMUTABLE LANGUAGE sql RETURN $1 + 1;
CREATE FUNCTION shaky(int, int) RETURNS int STABLE LANGUAGE sql RETURN $1 + $2;
CREATE AGGREGATE shaky_sum(int) (sfunc = shaky, stype = int);

CREATE FUNCTION depends_on(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    answer text;
BEGIN
    EXECUTE format('CREATE MATERIALIZED VIEW v AS SELECT %s AS x FROM t', expression);
    SELECT coalesce(regexp_replace(settings, '=[^;]*', '', 'g'),
                    regexp_replace(reason, ', so its.*', ''), '-')
    INTO answer FROM mvrewrite.views WHERE view = to_regclass('v');
    DROP MATERIALIZED VIEW v;
    RETURN answer;
END $$;

\pset format unaligned
\pset fieldsep '  =>  '
\pset tuples_only on
SELECT expression, depends_on(expression) FROM unnest(ARRAY[
    'tz', 'min(tz)', 'tz > ''2024-01-01''', 'tz - tz', 'date_trunc(''day'', ts)', 'i::text', 's::int',
    'h::text', 's::heat', 'extract(epoch FROM tz)', 'tz + interval ''3 hours''', 'to_jsonb(d)',
    'concat(i, s)', 'to_char(ts, ''YYYY'')', 'to_date(s, ''YYYYMMDD'')', 'next(i)',

    'tz::date', 'ts::timestamptz', 'tz < d', 'ts = ANY (ARRAY[tz])', '(d, i) < (tz, i)',
    'date_trunc(''day'', tz)', 'extract(hour FROM tz)', 'tz + interval ''1 day''', 'tz - span',
    'age(tz, tz)', '(tz AT TIME ZONE ''EST'')::timestamptz', 'date_trunc(''day'', tz, ''UTC'')',
    'count(*) OVER (ORDER BY tz RANGE ''1 day'' PRECEDING)', 'day_of(tz)',

    'd::text', 'tz::text', 'span::text', 'f::text', 'b::text', 'm::text', 'ARRAY[f]::text',
    '(i, d)::text', 's || d', 'format(''%s'', f)', 'format(''%I'', s)', 'to_jsonb(tz)',
    'to_jsonb(days)', 'jsonb_object_agg(s, f)', 'json_build_object(''k'', span)',
    'to_char(tz, ''TMMonth'')', 'to_char(n, ''9G999'')', 'm::numeric', 'to_tsvector(s)',
    's::int[]', 'i::text::date',

    'now()', 'current_date', 'random()', 'age(ts)', 's::date', 'ts::time::timetz', 'r::text',
    'to_jsonb(t)', 'current_setting(s)', 'ctid', 'shaky(i, i)', 'shaky_sum(i)',
    '(SELECT count(*) FROM t TABLESAMPLE SYSTEM (1))', '(SELECT i FROM t FOR SHARE)']) expression;

-- Settings are compared by what they do.
INSERT INTO t (f, tz) VALUES (0.1, '2024-01-01 20:00+00');
SET TimeZone = 'UTC';
CREATE MATERIALIZED VIEW v AS SELECT f::text AS f, tz::date AS day FROM t;
SET TimeZone = 'Etc/UTC';
SET extra_float_digits = 3;
SELECT test.check('SELECT f::text, tz::date FROM t');
SET extra_float_digits = 0;
SELECT test.check('SELECT f::text FROM t'), test.check('SELECT tz::date FROM t');
RESET extra_float_digits;
SET TimeZone = 'Asia/Tokyo';
SELECT test.check('SELECT f::text FROM t'), test.check('SELECT tz::date FROM t');

-- A constant in a view is what it was at the refresh, whenever this connection first computed it.
CREATE TABLE note AS SELECT unnest('{3.141592653589793,3.1416,3.1416,cat,cats,cats}'::text[]) AS word;
CREATE MATERIALIZED VIEW of_pi AS SELECT count(*) FROM note WHERE word = pi()::text;
ANALYZE of_pi;
SET extra_float_digits = -10;
SELECT outcome, reason FROM mvrewrite.explain('SELECT count(*) FROM note WHERE word = pi()::text');
SELECT test.check($$SELECT count(*) FROM note WHERE word = '3.1416'$$);
RESET extra_float_digits;
SELECT test.check($$SELECT count(*) FROM note WHERE word = '3.1416'$$),
       test.check('SELECT count(*) FROM note WHERE word = pi()::text');

DROP MATERIALIZED VIEW of_pi;

-- From 18 on, what an abbreviation means also depends on TimeZone. A zone's name never does.
CREATE TABLE stamp AS SELECT timestamp '2024-01-01' AS at;
SET TimeZone = 'UTC';
CREATE MATERIALIZED VIEW abbreviated AS SELECT at AT TIME ZONE 'IST' AS at, count(*) FROM stamp GROUP BY 1;
CREATE MATERIALIZED VIEW named AS SELECT at AT TIME ZONE 'Asia/Tokyo' AS at, count(*) FROM stamp GROUP BY 1;
SET TimeZone = 'Asia/Kolkata';
SELECT test.check($$SELECT at AT TIME ZONE 'IST', count(*) FROM stamp GROUP BY 1$$) LIKE '%: same rows',
       test.check($$SELECT at AT TIME ZONE 'Asia/Tokyo', count(*) FROM stamp GROUP BY 1$$);
DROP MATERIALIZED VIEW abbreviated, named;
DROP TABLE stamp;
RESET TimeZone;
CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
CREATE MATERIALIZED VIEW of_cats AS SELECT count(*) FROM note WHERE word::tsvector @@ to_tsquery('words', 'cats');
ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword WITH simple;
ANALYZE of_cats;
SELECT outcome FROM mvrewrite.explain($$SELECT count(*) FROM note WHERE word::tsvector @@ 'cats'::tsquery$$);
ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword WITH english_stem;
SELECT test.check($$SELECT count(*) FROM note WHERE word::tsvector @@ 'cats'::tsquery$$),
       test.check($$SELECT count(*) FROM note WHERE word::tsvector @@ 'cat'::tsquery$$);

SET client_min_messages = warning;
DROP SCHEMA stability CASCADE;
