-- A view of which only some partitions have changed keeps serving for the rest.
SET TimeZone = 'Europe/Berlin';
CREATE TABLE hit (at timestamptz, site int NOT NULL, who int NOT NULL) PARTITION BY RANGE (at);
CREATE TABLE hit_jan PARTITION OF hit FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE hit_feb PARTITION OF hit FOR VALUES FROM ('2024-02-01') TO ('2024-03-01') PARTITION BY LIST (site);
CREATE TABLE hit_feb_1 PARTITION OF hit_feb FOR VALUES IN (0, 1);
CREATE TABLE hit_feb_rest PARTITION OF hit_feb DEFAULT;
CREATE TABLE hit_mar PARTITION OF hit FOR VALUES FROM ('2024-03-01') TO ('2024-04-01');
INSERT INTO hit SELECT timestamptz '2024-01-01' + i * interval '3 hours', i % 4, i % 11 FROM generate_series(0, 700) i;

-- case: days
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS day, site, count(*) AS n FROM hit GROUP BY 1, 2;
INSERT INTO hit VALUES ('2024-03-01 00:00', 1, 1);
-- expect: view without hit
SELECT site, count(*) FROM hit WHERE at < '2024-03-01' GROUP BY 1;
-- expect: view without hit_jan
SELECT date_trunc('month', at), count(*) FROM hit GROUP BY 1;
UPDATE hit SET at = at + interval '1 day' WHERE at >= '2024-02-29' AND at < '2024-03-01' AND site = 2;
-- expect: view without hit_feb_1
SELECT site, count(*) FROM hit GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view without hit
SELECT date_trunc('day', at), site, count(*) FROM hit GROUP BY 1, 2;

-- case: weeks that straddle partitions
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('week', at) AS week, count(DISTINCT who) AS people, count(*) AS n FROM hit GROUP BY 1;
DELETE FROM hit WHERE at >= '2024-02-01' AND at < '2024-03-01' AND who < 9;
-- expect: view
SELECT date_trunc('week', at), count(DISTINCT who), count(*) FROM hit GROUP BY 1;
-- expect: view without hit
SELECT count(*) FROM hit WHERE at < '2024-01-29';
SELECT mvrewrite.refresh('v');
-- expect: view without hit
SELECT date_trunc('week', at), count(DISTINCT who), count(*) FROM hit GROUP BY 1;

-- case: new, dropped, truncated and attached partitions
CREATE MATERIALIZED VIEW v AS SELECT at::date AS day, count(*) AS n FROM hit GROUP BY 1;
CREATE TABLE hit_apr PARTITION OF hit FOR VALUES FROM ('2024-04-01') TO ('2024-05-01');
INSERT INTO hit VALUES ('2024-04-02', 1, 1);
DROP TABLE hit_jan;
-- expect: view without hit_mar
SELECT at::date, count(*) FROM hit GROUP BY 1;
TRUNCATE hit_feb_1;
-- expect: view without hit_mar
SELECT at::date, count(*) FROM hit GROUP BY 1;
SELECT mvrewrite.refresh('v');
ALTER TABLE hit DETACH PARTITION hit_mar;
UPDATE hit_mar SET at = at + interval '1 year';
ALTER TABLE hit ATTACH PARTITION hit_mar FOR VALUES FROM ('2025-01-01') TO (MAXVALUE);
-- expect: view without hit_feb
SELECT at::date, count(*) FROM hit GROUP BY 1;
SELECT mvrewrite.refresh('v');
-- expect: view without hit
SELECT at::date, count(*) FROM hit GROUP BY 1;

-- case: a default partition, with NULL and infinity
CREATE TABLE hit_rest PARTITION OF hit DEFAULT;
INSERT INTO hit VALUES (NULL, 1, 1), ('2020-01-01', 1, 1);
CREATE MATERIALIZED VIEW v AS SELECT date_trunc('day', at) AS day, count(*) AS n FROM hit GROUP BY 1;
INSERT INTO hit VALUES (NULL, 1, 1), ('infinity', 1, 1);
DELETE FROM hit_rest WHERE at < '2024-01-01';
-- expect: view without hit_feb
SELECT date_trunc('day', at), count(*) FROM hit GROUP BY 1;

-- case: only the second level follows a key
CREATE MATERIALIZED VIEW v AS SELECT site, count(DISTINCT who) AS people FROM hit GROUP BY 1;
INSERT INTO hit VALUES ('2024-02-02', 1, 50);
-- expect: view without hit
SELECT site, count(DISTINCT who) FROM hit WHERE site = 3 GROUP BY 1;
-- expect: view
SELECT site, count(DISTINCT who) FROM hit GROUP BY 1;
INSERT INTO hit VALUES ('2024-01-02', 3, 50);
-- expect: base
SELECT site, count(DISTINCT who) FROM hit GROUP BY 1;

-- case: hash partitions
CREATE TABLE visit (site int, who int) PARTITION BY HASH (site);
CREATE TABLE visit_0 PARTITION OF visit FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE visit_1 PARTITION OF visit FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO visit SELECT nullif(site, 0), who FROM hit;
CREATE MATERIALIZED VIEW v AS SELECT site, count(*) AS n FROM visit GROUP BY 1;
INSERT INTO visit_0 VALUES (1, 1), (NULL, 1);
-- expect: view without visit_1
SELECT site, count(*) FROM visit GROUP BY 1;
-- expect: view without visit
SELECT count(*) FROM visit WHERE site = 3;

-- case: joins, a change to the other table, and a second reading of the table
CREATE TABLE site (id int PRIMARY KEY, name text);
INSERT INTO site VALUES (1, 'one'), (9, 'nine');
CREATE MATERIALIZED VIEW v AS SELECT h.at, s.name FROM hit h LEFT JOIN site s ON s.id = h.site;
CREATE MATERIALIZED VIEW padded AS SELECT s.id, h.at, count(*) AS n FROM site s LEFT JOIN hit h ON s.id = h.site GROUP BY 1, 2;
CREATE MATERIALIZED VIEW twice AS SELECT at, count(*) AS n FROM hit WHERE who = (SELECT max(who) FROM hit) GROUP BY 1;
INSERT INTO hit VALUES ('2024-03-02', 9, 99);
-- expect: view without hit_jan
SELECT h.at, s.name FROM hit h LEFT JOIN site s ON s.id = h.site;
-- expect: same
SELECT s.id, h.at, count(*) FROM site s LEFT JOIN hit h ON s.id = h.site GROUP BY 1, 2;
-- expect: same
SELECT at, count(*) FROM hit WHERE who = (SELECT max(who) FROM hit) GROUP BY 1;
UPDATE site SET name = 'uno' WHERE id = 1;
-- expect: base
SELECT h.at, s.name FROM hit h LEFT JOIN site s ON s.id = h.site;

-- case: a live view while partitions come and go
CREATE MATERIALIZED VIEW v AS SELECT at::date AS day, count(*) AS n FROM hit GROUP BY 1;
CREATE MATERIALIZED VIEW march AS SELECT who, count(*) AS n FROM hit_mar GROUP BY 1;
SELECT mvrewrite.enable('march', live => true);
UPDATE hit SET at = at + interval '20 days' WHERE who = 1 AND at < '2024-03-01';
-- expect: view without hit
SELECT who, count(*) FROM hit_mar GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
UPDATE hit SET at = at - interval '20 days' WHERE who = 2 AND at >= '2024-03-01';
-- expect: view without hit
SELECT at::date, count(*) FROM hit GROUP BY 1;
CREATE TABLE hit_apr PARTITION OF hit FOR VALUES FROM ('2024-04-01') TO ('2024-05-01');
INSERT INTO hit VALUES ('2024-04-02', 1, 1);
-- expect: view without hit_jan
SELECT at::date, count(*) FROM hit GROUP BY 1;
SELECT mvrewrite.refresh('v');
INSERT INTO hit VALUES ('2024-04-03', 1, 1);
-- expect: view without hit
SELECT at::date, count(*) FROM hit GROUP BY 1;

-- case: a live view whose rows do not follow the partitions gets a new one
CREATE MATERIALIZED VIEW v AS SELECT who, count(*) AS n FROM hit GROUP BY 1;
SELECT mvrewrite.enable('v', live => true);
CREATE TABLE hit_apr PARTITION OF hit FOR VALUES FROM ('2024-04-01') TO ('2024-05-01');
INSERT INTO hit VALUES ('2024-04-02', 1, 1);
-- expect: same
SELECT who, count(*) FROM hit GROUP BY 1;
