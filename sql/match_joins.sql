-- Views with other joins than the query's.
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA match_joins;
SET search_path = match_joins;
CREATE TABLE c (id int PRIMARY KEY, name text);
CREATE TABLE b (id int PRIMARY KEY, c_id int NOT NULL REFERENCES c, kind int, note text);
CREATE TABLE a (id int PRIMARY KEY, b_id int REFERENCES b, tag int, x int);
CREATE TABLE loose (tag int, y int);
INSERT INTO c SELECT i, 'c' || i % 2 FROM generate_series(1, 4) i;
INSERT INTO b SELECT i, 1 + i % 3, nullif(i % 3, 0), 'n' || i FROM generate_series(1, 8) i;
INSERT INTO a SELECT i, nullif(i % 7, 0), nullif(i % 5, 0), i FROM generate_series(1, 40) i;
INSERT INTO loose VALUES (1, 10), (1, 11), (2, NULL), (9, 90), (NULL, 5);

CREATE FUNCTION try(definition text, VARIADIC queries text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'CREATE MATERIALIZED VIEW v AS ' || definition;
    RETURN QUERY SELECT test.check(q) || ' (' || (SELECT string_agg(s::text, ' ' ORDER BY s::text) FROM test.scanned(q) s) || ')'
                 FROM unnest(queries) q;
    DROP MATERIALIZED VIEW v;
END $$;

-- Every narrower join from a full one. The last two want other partners than the view has.
SELECT try('SELECT a.id, a.x, l.tag, l.y FROM a FULL JOIN loose l ON l.tag = a.tag',
    'SELECT a.x, l.y FROM loose l FULL JOIN a ON a.tag = l.tag',
    'SELECT a.x, l.y FROM a LEFT JOIN loose l ON l.tag = a.tag',
    'SELECT a.x, l.y FROM loose l RIGHT JOIN (SELECT * FROM a WHERE x > 9) a ON l.tag = a.tag',
    'SELECT sum(a.x), count(l.y) FROM a JOIN loose l USING (tag)',
    'SELECT a.x FROM a LEFT JOIN loose l ON l.tag = a.tag WHERE l.tag IS NULL',
    'SELECT a.x, l.y FROM a RIGHT JOIN loose l ON l.tag = a.tag WHERE l.y > 5',
    'SELECT a.x, l.y FROM a RIGHT JOIN loose l ON l.tag = a.tag',
    'SELECT a.x, l.y FROM a LEFT JOIN loose l ON l.tag = a.tag AND l.y > 10');

-- Chains, bracketed either way.
SELECT try('SELECT a.id, l.y, m.y AS z FROM a LEFT JOIN loose l ON l.tag = a.tag LEFT JOIN loose m ON m.y = l.y + 1',
    'SELECT a.id, m.y FROM a LEFT JOIN (loose m RIGHT JOIN loose l ON m.y = l.y + 1) ON l.tag = a.tag',
    'SELECT a.id, m.y FROM a, loose l, loose m WHERE l.tag = a.tag AND m.y = l.y + 1',
    'SELECT a.id, m.y FROM a LEFT JOIN (loose l JOIN loose m ON m.y = l.y + 1) ON l.tag = a.tag');

SELECT try('SELECT a.id, l.y, m.y AS z FROM a FULL JOIN loose l ON l.tag = a.tag FULL JOIN loose m ON m.y = l.y + 1',
    'SELECT a.id, m.y FROM loose m FULL JOIN loose l ON m.y = l.y + 1 FULL JOIN a ON l.tag = a.tag',
    'SELECT a.id, m.y FROM a FULL JOIN loose l ON l.tag = a.tag FULL JOIN loose m ON m.y = coalesce(l.y, 4) + 1');
SELECT try('SELECT a.id, b.id AS b, l.y FROM a FULL JOIN b ON b.kind = a.tag FULL JOIN loose l ON l.tag = a.x',
    'SELECT a.id, b.id, l.y FROM a FULL JOIN b ON b.kind = a.tag LEFT JOIN loose l ON l.tag = a.x');

SELECT try('SELECT a.x, l.y FROM a LEFT JOIN loose l ON l.tag = a.tag',
    'SELECT b.id, l.y FROM b FULL JOIN a ON a.x = b.id LEFT JOIN loose l ON l.tag = a.tag');
SELECT try('SELECT a.tag, l.y, grouping(a.tag, l.y), count(*) FROM a LEFT JOIN loose l ON l.tag = a.tag GROUP BY CUBE (1, 2)',
    'SELECT count(*) FROM a JOIN loose l ON l.tag = a.tag WHERE l.y > 0',
    'SELECT count(*) FROM a JOIN loose l ON l.tag = a.tag');

-- Lossless joins of the view, and of the query.
SELECT try('SELECT a.tag, c.name, sum(x) AS s FROM a LEFT JOIN b ON b.id = a.b_id LEFT JOIN c ON c.id = b.c_id GROUP BY 1, 2',
    'SELECT tag, sum(x) FROM a GROUP BY 1',
    'SELECT c.name, sum(x) FROM a LEFT JOIN (b JOIN c ON c.id = b.c_id) ON b.id = a.b_id GROUP BY 1');
SELECT try('SELECT a.tag, sum(x) AS s FROM a JOIN b ON b.id = a.b_id JOIN c ON c.id = b.c_id GROUP BY 1',
    'SELECT tag, sum(x) FROM a WHERE b_id IS NOT NULL GROUP BY 1',
    'SELECT tag, sum(x) FROM a WHERE b_id IN (SELECT id FROM b) GROUP BY 1',
    'SELECT tag, sum(x) FROM a GROUP BY 1');
SELECT try('SELECT a.tag, sum(x) AS s FROM a LEFT JOIN loose l ON l.tag = a.tag GROUP BY 1', 'SELECT tag, sum(x) FROM a GROUP BY 1',
    'SELECT count(DISTINCT tag) FROM a');

-- Tables that only the query has are joined to the view, on either side of an outer join.
SELECT try('SELECT b_id, tag, count(*) AS n, sum(x) AS s FROM a GROUP BY 1, 2',
    'SELECT b.kind, count(*), sum(x), sum(b.c_id) FROM a JOIN b ON b.id = a.b_id GROUP BY 1',
    'SELECT b.kind, count(*), count(a.id), sum(x), max(coalesce(a.tag, 9)) FROM b LEFT JOIN a ON b.id = a.b_id AND a.tag > 1 GROUP BY 1',
    'SELECT l.y, count(*), sum(x) FROM a FULL JOIN loose l USING (tag) GROUP BY 1',
    'SELECT sum(x) FROM a WHERE NOT EXISTS (SELECT FROM loose l WHERE l.tag = a.tag)',
    'SELECT sum(x) FROM a LEFT JOIN b ON b.id = a.b_id',
    'SELECT b.id, (SELECT count(*) FROM a WHERE a.b_id = b.id) FROM b',
    'SELECT g, sum(x) FROM a, generate_series(1, a.tag) g GROUP BY 1',
    'SELECT b.kind, sum(coalesce(x, 1)) FROM b LEFT JOIN a ON b.id = a.b_id GROUP BY 1');

-- A missing column is fetched by its table's key.
SELECT try('SELECT a.b_id, b.kind, sum(x) AS s FROM a JOIN b ON b.id = a.b_id WHERE b.kind > 0 GROUP BY 1, 2',
    'SELECT b.note, sum(x) FROM a JOIN b ON b.id = a.b_id WHERE b.kind > 0 GROUP BY 1');
SELECT try('SELECT a.b_id, b.kind, sum(x) AS s FROM a LEFT JOIN b ON b.id = a.b_id GROUP BY 1, 2',
    'SELECT b.note, sum(x) FROM a LEFT JOIN b ON b.id = a.b_id GROUP BY 1',
    'SELECT b.kind, sum(x) FROM a LEFT JOIN b ON b.id = a.b_id AND b.kind = 1 GROUP BY 1');

-- Semi joins.
SELECT try('SELECT id, tag, x FROM a WHERE tag IN (SELECT tag FROM loose)',
    'SELECT x FROM a WHERE EXISTS (SELECT 1 FROM loose l WHERE a.tag = l.tag) AND x > 5',
    'SELECT x FROM a WHERE EXISTS (SELECT 1 FROM loose l WHERE a.tag = l.tag AND l.y > 10)',
    'SELECT x FROM a WHERE EXISTS (SELECT 1 FROM loose l WHERE a.tag = l.tag AND l.tag > 1 AND a.x > 5)',
    'SELECT x FROM a WHERE NOT EXISTS (SELECT 1 FROM loose l WHERE a.tag = l.tag)');

SELECT try('SELECT a.x, b.id FROM a LEFT JOIN b ON b.kind = a.tag',
    'SELECT x FROM a WHERE NOT EXISTS (SELECT FROM b WHERE b.kind = a.tag)',
    'SELECT x FROM a WHERE tag NOT IN (SELECT kind FROM b)');

-- Self-joins in another order.
SELECT try('SELECT p.id, s.x FROM a p JOIN a q ON q.tag = p.id JOIN a r ON r.tag = q.id JOIN a s ON s.b_id = r.id',
    'SELECT p.id, s.x FROM a s, a r, a q, a p WHERE q.tag = p.id AND r.tag = q.id AND s.b_id = r.id');

SET client_min_messages = warning;
DROP SCHEMA match_joins CASCADE;
