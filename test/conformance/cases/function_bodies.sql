-- DDL changes what a function's body means, and leaves its text alone.
CREATE TABLE t (x int, y int);
INSERT INTO t VALUES (1, 1), (2, 2), (5, 1);
ANALYZE t;

-- case: two schemas change names
CREATE SCHEMA prod;
CREATE SCHEMA next;
CREATE FUNCTION prod.rate() RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT 2 $$;
CREATE FUNCTION next.rate() RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT 3 $$;
CREATE FUNCTION f(x int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT x * prod.rate() $$;
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
ALTER SCHEMA prod RENAME TO old;
ALTER SCHEMA next RENAME TO prod;
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: two callees change names
CREATE FUNCTION lo() RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT 1 $$;
CREATE FUNCTION hi() RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT 9 $$;
CREATE FUNCTION f(x int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT x * public.hi() - public.lo() $$;
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
ALTER FUNCTION lo RENAME TO spare;
ALTER FUNCTION hi RENAME TO lo;
ALTER FUNCTION spare RENAME TO hi;
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: a domain is made anew
CREATE DOMAIN amount AS numeric(10,0);
CREATE FUNCTION f(x int) RETURNS numeric IMMUTABLE LANGUAGE sql AS $$ SELECT (x / 3.0)::public.amount $$;
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
DROP DOMAIN amount;
CREATE DOMAIN amount AS numeric(10,2);
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: a callee is written as a column
CREATE FUNCTION total(t) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT $1.x + $1.y $$;
CREATE FUNCTION f(r t) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT r.total $$ SET search_path = public;
CREATE MATERIALIZED VIEW v AS SELECT f(t) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(t) AS f, count(*) FROM t GROUP BY 1;
CREATE OR REPLACE FUNCTION total(t) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT $1.x * $1.y $$;
-- expect: base
-- wrong: TABLE v
SELECT f(t) AS f, count(*) FROM t GROUP BY 1;

-- case: a sign follows an operator
CREATE FUNCTION join_up(int, int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT $1 + $2 $$;
CREATE OPERATOR <+> (LEFTARG = int, RIGHTARG = int, FUNCTION = join_up);
CREATE FUNCTION f(x int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT x<+>-1 $$ SET search_path = public;
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
CREATE OR REPLACE FUNCTION join_up(int, int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT $1 * $2 $$;
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: a cast's function is replaced
CREATE TYPE grade AS ENUM ('a', 'b');
CREATE FUNCTION to_grade(int) RETURNS grade IMMUTABLE LANGUAGE sql AS $$ SELECT 'a'::public.grade $$;
CREATE CAST (int AS grade) WITH FUNCTION to_grade(int);
CREATE FUNCTION f(x int) RETURNS grade IMMUTABLE LANGUAGE sql AS $$ SELECT x::public.grade $$;
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
CREATE OR REPLACE FUNCTION to_grade(int) RETURNS grade IMMUTABLE LANGUAGE sql AS $$ SELECT 'b'::public.grade $$;
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: a plain view of constants is replaced
CREATE VIEW rates AS SELECT 2 AS rate;
CREATE FUNCTION f(x int) RETURNS int IMMUTABLE RETURN (SELECT x * rate FROM rates);
CREATE MATERIALIZED VIEW v AS SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
-- expect: view
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;
CREATE OR REPLACE VIEW rates AS SELECT 3 AS rate;
-- expect: base
-- wrong: TABLE v
SELECT f(x) AS f, count(*) FROM t GROUP BY 1;

-- case: the function that sorts is replaced
CREATE FUNCTION compare(int, int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT btint4cmp($1, $2) $$;
CREATE OPERATOR <<< (LEFTARG = int, RIGHTARG = int, FUNCTION = int4lt);
CREATE OPERATOR === (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq);
CREATE OPERATOR CLASS own_order FOR TYPE int USING btree AS OPERATOR 1 <<<, OPERATOR 3 ===, FUNCTION 1 compare(int, int);
CREATE MATERIALIZED VIEW v AS SELECT x FROM t ORDER BY x USING <<< LIMIT 1;
-- expect: view
SELECT x FROM t ORDER BY x USING <<< LIMIT 1;
CREATE OR REPLACE FUNCTION compare(int, int) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT btint4cmp($2, $1) $$;
-- expect: base
-- wrong: TABLE v
SELECT x FROM t ORDER BY x USING <<< LIMIT 1;
