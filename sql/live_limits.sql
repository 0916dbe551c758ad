-- What a live view needs of its width and of its owner.
CREATE SCHEMA live_limits;
SET search_path = live_limits;

SELECT format('CREATE TABLE wide (%s)', string_agg(format('c%s numeric', i), ', ')) AS create_wide,
       string_agg('c' || i, ', ') FILTER (WHERE i <= 250) AS most
FROM generate_series(1, 251) i \gset
:create_wide;
INSERT INTO wide (c1) VALUES (1), (2);
CREATE MATERIALIZED VIEW too_wide AS SELECT * FROM wide;
SELECT mvrewrite.enable('too_wide', live => true);
CREATE MATERIALIZED VIEW reads_too_much AS SELECT c251, concat(VARIADIC ARRAY[:most]) FROM wide;
SELECT mvrewrite.enable('reads_too_much', live => true);
CREATE MATERIALIZED VIEW widest AS SELECT :most FROM wide;
SELECT mvrewrite.enable('widest', live => true);
DELETE FROM wide WHERE c1 = 1;
SELECT mvrewrite.refresh('widest');

CREATE ROLE regress_column_owner;
GRANT ALL ON SCHEMA live_limits TO regress_column_owner;
CREATE TABLE shop (id int PRIMARY KEY, town text, secret text);
CREATE TABLE sale (shop int, amount int NOT NULL, secret text);
INSERT INTO shop VALUES (1, 'Bath');
INSERT INTO sale VALUES (1, 1);
CREATE VIEW amounts AS SELECT amount, secret FROM sale;
GRANT TRIGGER, SELECT (id, town) ON shop TO regress_column_owner;
GRANT TRIGGER, SELECT (shop, amount) ON sale TO regress_column_owner;
GRANT TRIGGER, SELECT ON amounts TO regress_column_owner;
SET ROLE regress_column_owner;
CREATE MATERIALIZED VIEW by_town AS
    SELECT town, count(*), sum(amount) FROM sale JOIN shop ON shop.id = sale.shop GROUP BY 1;
SELECT mvrewrite.enable('by_town', live => true);
CREATE MATERIALIZED VIEW by_secret AS SELECT secret, count(*) FROM amounts GROUP BY 1;
SELECT mvrewrite.enable('by_secret', live => true);
RESET ROLE;

\set query 'SELECT town, sum(amount) FROM sale JOIN shop ON shop.id = sale.shop GROUP BY 1'
INSERT INTO sale VALUES (1, 2);
SELECT test.check(:'query');
SELECT mvrewrite.refresh('by_town');
INSERT INTO sale VALUES (1, 3);
REVOKE SELECT (amount) ON sale FROM regress_column_owner;
SELECT test.check(:'query');

SET client_min_messages = warning;
DROP SCHEMA live_limits CASCADE;
DROP ROLE regress_column_owner;
