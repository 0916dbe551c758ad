-- Predicates, expressions, and joins that keys make lossless.
CREATE TABLE site (site_id int PRIMARY KEY, city text NOT NULL);
CREATE TABLE team (team_id int PRIMARY KEY, title text NOT NULL, site_id int NOT NULL REFERENCES site);
CREATE TABLE grade (track int, step int, label text, PRIMARY KEY (track, step));
CREATE TABLE person (id int PRIMARY KEY, team_id int NOT NULL REFERENCES team, name text NOT NULL, pay numeric(9,2) NOT NULL,
                     bonus int, mentor int REFERENCES person, track int NOT NULL, step int NOT NULL, remote boolean,
                     FOREIGN KEY (track, step) REFERENCES grade);
CREATE TABLE relative (id int NOT NULL, name text NOT NULL);
INSERT INTO site SELECT i, 'city' || i % 3 FROM generate_series(1, 4) i;
INSERT INTO team SELECT 10 * i, 'team' || i % 4, 1 + i % 3 FROM generate_series(1, 6) i;
INSERT INTO grade SELECT i / 3, i % 3, 'g' || i % 4 FROM generate_series(0, 8) i;
INSERT INTO person SELECT i, 10 + 10 * (i % 5), 'n' || i % 9, 500.25 * (1 + i % 7), nullif(i % 6, 0) * 100, nullif(i / 4, 0),
                          i % 2, i % 3, nullif(i % 3, 0) = 1 FROM generate_series(1, 40) i;
INSERT INTO relative SELECT 1 + i * 7 % 15 * 3, 'n' || i % 12 FROM generate_series(1, 20) i;

-- case: ranges
CREATE MATERIALIZED VIEW v AS
SELECT id, team_id, name, pay, bonus FROM person WHERE team_id > 10 AND pay <= 3000;
-- expect: view without person
-- right: SELECT name FROM v
SELECT name FROM person WHERE team_id >= 11 AND 3000 >= pay;
-- expect: view without person
-- right: SELECT id + 1, upper(name) FROM v WHERE team_id IN (20, 40) AND pay BETWEEN 600 AND 2000 AND bonus IS NULL
SELECT id + 1, upper(name) FROM person WHERE team_id IN (20, 40) AND pay BETWEEN 600 AND 2000 AND bonus IS NULL;
-- expect: view without person
-- right: SELECT name FROM v WHERE (team_id = 20 AND pay < 1500) OR (team_id > 30 AND pay < 2500)
SELECT name FROM person WHERE (team_id = 20 AND pay < 1500) OR (team_id > 30 AND pay < 2500);
-- expect: view without person
-- right: SELECT name FROM v WHERE team_id > 20 AND pay <= 2000.5
SELECT name FROM person WHERE NOT (team_id <= 20 OR pay > 2000.5);
-- expect: view without person
-- right: SELECT name FROM v WHERE team_id > 20 AND pay < 2000
SELECT name FROM person WHERE team_id::bigint > 20 AND pay < 2000;
-- expect: view without person
-- right: SELECT name FROM v WHERE pay < 2000
SELECT name FROM person WHERE team_id > 10.5 AND pay < 2000;
-- expect: view without person
-- right: SELECT name, title FROM v JOIN team USING (team_id) WHERE team_id > 20 AND pay < 2000
SELECT p.name, title FROM person p JOIN team t USING (team_id) WHERE t.team_id > 20 AND pay < 2000;
-- expect: view
-- right: SELECT v.name, remote FROM v JOIN person USING (id) WHERE v.pay < 1000
SELECT name, remote FROM person WHERE team_id > 10 AND pay < 1000;
-- expect: view
-- right: SELECT name FROM v UNION ALL SELECT name FROM person WHERE team_id <= 10 AND pay <= 3000
SELECT name FROM person WHERE pay <= 3000;

-- case: disjunctions
CREATE MATERIALIZED VIEW v AS
SELECT id, team_id, name, bonus FROM person WHERE team_id = 10 OR bonus > 200 OR name LIKE 'n1%';
-- expect: view without person
-- right: SELECT id FROM v WHERE bonus > 300 OR team_id = 10
SELECT id FROM person WHERE bonus > 300 OR team_id = 10;
-- expect: view without person
-- right: SELECT id FROM v WHERE name = 'n1'
SELECT id FROM person WHERE name = 'n1';
-- expect: view without person
-- right: SELECT id FROM v WHERE bonus IN (300, 500) AND id <> 3
SELECT id FROM person WHERE bonus = ANY (ARRAY[300, 500]) AND id <> 3;

-- case: a filter on columns that the view does not keep
CREATE MATERIALIZED VIEW v AS
SELECT id, name FROM person WHERE remote AND bonus IS NOT NULL AND team_id IN (10, 20, 30) AND step <> 2;
-- expect: view without person
-- right: SELECT name FROM v WHERE id > 4
SELECT name FROM person WHERE remote IS TRUE AND NOT bonus IS NULL AND (team_id = 30 OR team_id IN (20, 10))
AND NOT step = 2 AND id > 4;
-- expect: view without person
-- right: SELECT name FROM v
SELECT name FROM person WHERE remote = true AND bonus IS NOT NULL AND team_id = ANY ('{30,20,10}')
AND (step < 2 OR step > 2) AND 1 = 1;

-- case: stored expressions
CREATE MATERIALIZED VIEW v AS
SELECT id * 2 AS twice, pay + bonus AS income, lower(name) || '-' || track AS tag, bonus > 200 AS lucky, team_id
FROM person WHERE id + step > 5;
-- expect: view without person
-- right: SELECT twice + 1, income FROM v WHERE income * 2 > 3000
SELECT 2 * id + 1, bonus + pay FROM person WHERE step + id > 5 AND (pay + bonus) * 2 > 3000;
-- expect: view without person
-- right: SELECT length(tag), team_id FROM v WHERE lucky
SELECT length(lower(name) || '-' || track), CASE WHEN 200 < bonus THEN team_id END FROM person WHERE id + step >= 6
AND bonus > 200;
-- expect: view without person
-- right: SELECT team_id, sum(income), count(*) FILTER (WHERE NOT lucky) FROM v GROUP BY 1
SELECT team_id, sum(pay + bonus), count(*) FILTER (WHERE bonus <= 200) FROM person WHERE id + step > 5 GROUP BY 1;

-- case: a column pinned by the view's filter
CREATE MATERIALIZED VIEW v AS
SELECT name, sum(pay) AS pay FROM person WHERE team_id = 20 AND track = step GROUP BY name, team_id;
-- expect: view without person
-- right: SELECT 20, name, pay FROM v
SELECT team_id, name, sum(pay) FROM person WHERE step = track AND team_id = 20 GROUP BY 1, 2;

-- case: the view has a chain of parents
CREATE MATERIALIZED VIEW v AS
SELECT p.id, p.name, p.pay, p.team_id, t.title, s.city
FROM person p JOIN team t USING (team_id) JOIN site s USING (site_id);
-- expect: view without person
-- right: SELECT name FROM v WHERE pay > 1000
SELECT name FROM person WHERE pay > 1000;
-- expect: view without person
-- right: SELECT title, avg(pay) FROM v GROUP BY 1
SELECT title, avg(pay) FROM person JOIN team USING (team_id) GROUP BY 1;
-- expect: view without person
-- right: SELECT name, city FROM v
SELECT name, city FROM person LEFT JOIN team USING (team_id) LEFT JOIN site USING (site_id);
-- expect: view without person
-- right: SELECT v.name, r.name FROM v JOIN relative r USING (id)
SELECT p.name, r.name FROM person p JOIN relative r USING (id);
-- expect: view without person
-- right: SELECT v.name, r.name FROM relative r LEFT JOIN v USING (id)
SELECT p.name, r.name FROM relative r LEFT JOIN person p USING (id);
-- expect: view without person
-- right: SELECT name, site_id FROM v JOIN team USING (team_id)
SELECT name, site_id FROM person JOIN team USING (team_id);
-- expect: view without person
-- right: SELECT name FROM v WHERE title = 'team1'
SELECT name FROM person p WHERE EXISTS (SELECT FROM team t WHERE t.team_id = p.team_id AND title = 'team1');
-- expect: view without person
-- right: SELECT name FROM v WHERE city = 'city2'
SELECT name FROM person WHERE team_id IN (SELECT team_id FROM team JOIN site USING (site_id) WHERE city = 'city2');
-- expect: view without person
-- right: SELECT name, title FROM v
SELECT name, (SELECT title FROM team t WHERE t.team_id = p.team_id) FROM person p;

-- case: the view aggregates a star
CREATE MATERIALIZED VIEW v AS
SELECT t.team_id, g.label, p.remote, count(*) AS n, sum(pay) AS pay
FROM person p JOIN team t USING (team_id) JOIN grade g USING (track, step) GROUP BY 1, 2, 3;
-- expect: view without person
-- right: SELECT team_id, sum(pay) FROM v GROUP BY 1
SELECT team_id, sum(pay) FROM person GROUP BY 1;
-- expect: view without person
-- right: SELECT label, sum(n) FROM v WHERE remote GROUP BY 1
SELECT label, count(id) FROM person p, grade g WHERE (p.track, p.step) = (g.track, g.step) AND remote GROUP BY 1;
-- expect: view without person
-- right: SELECT title, sum(pay) FROM v JOIN team USING (team_id) GROUP BY 1
SELECT title, sum(pay) FROM person JOIN team USING (team_id) GROUP BY 1;
-- expect: view without person
-- right: SELECT city, sum(n) FROM v JOIN team USING (team_id) JOIN site USING (site_id) GROUP BY 1
SELECT city, count(*) FROM person JOIN team USING (team_id) JOIN site USING (site_id) GROUP BY 1;
-- expect: view without person
-- right: SELECT team_id, title, count(DISTINCT remote) FROM v JOIN team USING (team_id) GROUP BY 1, 2
SELECT t.team_id, t.title, count(DISTINCT remote) FROM person p JOIN team t USING (team_id) GROUP BY t.team_id;

-- case: the view has left joins to unique keys
CREATE MATERIALIZED VIEW v AS
SELECT p.id, p.name, p.bonus, m.name AS mentor_name, m.id AS mentor_id, t.title FROM person p
LEFT JOIN person m ON m.id = p.mentor LEFT JOIN team t ON t.team_id = p.bonus / 10;
-- expect: view without person
-- right: SELECT name, bonus FROM v
SELECT name, bonus FROM person;
-- expect: view without person
-- right: SELECT name, mentor_name FROM v WHERE mentor_id IS NOT NULL
SELECT a.name, b.name FROM person b JOIN person a ON a.mentor = b.id;
-- expect: view without person
-- right: SELECT name, title FROM v
SELECT name, title FROM person p LEFT JOIN team t ON t.team_id = p.bonus / 10;

-- case: a nullable foreign key with a filter that rejects its nulls
CREATE MATERIALIZED VIEW v AS
SELECT p.name, p.mentor, m.pay FROM person p JOIN person m ON m.id = p.mentor;
-- expect: view without person
-- right: SELECT name FROM v WHERE mentor > 2
SELECT name FROM person WHERE mentor > 2;

-- case: lossless joins amid outer joins
CREATE MATERIALIZED VIEW v AS
SELECT r.name AS relative, p.name, p.id, t.title FROM relative r
LEFT JOIN (person p JOIN team t USING (team_id)) ON p.id = r.id;
-- expect: view without person
-- right: SELECT relative, name FROM v
SELECT r.name, p.name FROM relative r LEFT JOIN person p ON p.id = r.id;
-- expect: view without person
-- right: SELECT relative, title FROM v
SELECT r.name, title FROM relative r LEFT JOIN person p ON p.id = r.id LEFT JOIN team USING (team_id);
-- expect: view without person
-- right: SELECT relative FROM v
SELECT name FROM relative;

-- case: a parent beside a left join to children
CREATE MATERIALIZED VIEW v AS
SELECT p.id, p.name, r.name AS relative, t.title FROM person p JOIN team t USING (team_id)
LEFT JOIN relative r USING (id);
-- expect: view without person
-- right: SELECT name, relative FROM v
SELECT p.name, r.name FROM person p LEFT JOIN relative r USING (id);
-- expect: view without person
-- right: SELECT name, count(*) FROM v WHERE relative IS NOT NULL GROUP BY 1
SELECT p.name, count(*) FROM person p JOIN relative r USING (id) GROUP BY 1;

-- case: the same parent twice
CREATE MATERIALIZED VIEW v AS
SELECT p.id, a.title AS a_title, b.site_id
FROM person p JOIN team a ON a.team_id = p.team_id JOIN team b ON b.team_id = p.team_id;
-- expect: view without person
-- right: SELECT id, a_title FROM v
SELECT id, title FROM person JOIN team USING (team_id);

-- case: a filtered parent
CREATE MATERIALIZED VIEW v AS
SELECT p.id, p.name, t.team_id FROM person p JOIN (SELECT * FROM team WHERE team_id > 10) t USING (team_id);
-- expect: view without person
-- right: SELECT name FROM v WHERE team_id > 20
SELECT name FROM person WHERE team_id > 20;

-- case: the query has lossless joins
CREATE MATERIALIZED VIEW v AS
SELECT name, remote, sum(pay) AS pay, count(*) AS n FROM person GROUP BY 1, 2;
-- expect: view without person
-- right: SELECT name, sum(pay) FROM v GROUP BY 1
SELECT name, sum(pay) FROM person JOIN team USING (team_id) JOIN site USING (site_id) GROUP BY 1;
-- expect: view without person
-- right: SELECT remote, sum(n) FROM v GROUP BY 1
SELECT p.remote, count(*) FROM person p LEFT JOIN team t ON t.team_id = p.bonus JOIN grade USING (track, step)
GROUP BY 1;
-- expect: view without person
-- right: SELECT sum(n), sum(n) FROM v WHERE remote
SELECT count(DISTINCT id), count(team_id) FROM person WHERE remote;
-- expect: view without person
-- right: SELECT r.id, sum(pay) FROM v JOIN relative r USING (name) GROUP BY 1
SELECT r.id, sum(pay) FROM person p JOIN relative r USING (name) GROUP BY 1;

-- case: groups that a key determines
CREATE MATERIALIZED VIEW v AS
SELECT t.team_id, t.title, count(DISTINCT name) AS names, avg(pay) AS pay FROM person JOIN team t USING (team_id)
GROUP BY 1, 2;
-- expect: view without person
-- right: SELECT team_id, names FROM v
SELECT team_id, count(DISTINCT name) FROM person GROUP BY 1;
-- expect: view without person
-- right: SELECT team_id, site_id, pay FROM v JOIN team USING (team_id)
SELECT t.team_id, site_id, avg(pay) FROM person JOIN team t USING (team_id) GROUP BY 1, 2;

-- case: a view grouped by the table's key
CREATE MATERIALIZED VIEW v AS
SELECT id, team_id, count(*) AS n, sum(pay) AS pay FROM person GROUP BY id, team_id;
-- expect: view without person
-- right: SELECT team_id, sum(pay), max(id) FROM v WHERE id > 10 GROUP BY 1
SELECT team_id, sum(pay), max(id) FROM person WHERE id > 10 GROUP BY 1;

-- case: equivalence classes across four tables
CREATE MATERIALIZED VIEW v AS
SELECT t.team_id, r.id, count(*) AS n
FROM team t JOIN person p ON p.team_id = t.team_id JOIN relative r ON r.name = p.name JOIN relative q ON q.name = r.name
WHERE t.team_id > 10 GROUP BY 1, 2;
-- expect: view without person
-- right: SELECT id, sum(n) FROM v WHERE team_id > 20 GROUP BY 1
SELECT a.id, count(*) FROM relative b, relative a, person p, team t WHERE b.name = p.name AND a.name = p.name
AND p.team_id = t.team_id AND p.team_id > 20 GROUP BY 1;

-- case: the view covers some of the groups
CREATE MATERIALIZED VIEW v AS
SELECT t.title, p.team_id, count(*) AS n, sum(pay) AS pay FROM person p JOIN team t USING (team_id)
WHERE p.team_id > 20 AND p.team_id < 50 GROUP BY 1, 2;
-- expect: view
SELECT title, sum(pay) FROM person p JOIN team t USING (team_id) WHERE p.team_id > 10 GROUP BY 1;
-- expect: view
SELECT count(*) FROM person;
