-- Which constraints may vouch for a view's extra table.
CREATE SCHEMA promises;
SET search_path = promises;
CREATE TABLE shelf (id int NOT NULL, open bool);
CREATE TABLE book (id int, shelf int NOT NULL);
INSERT INTO shelf VALUES (1, true), (2, false);
INSERT INTO book VALUES (1, 1), (2, 2);
CREATE FUNCTION outcome(change text, view regclass, query text DEFAULT 'SELECT id FROM book') RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE change;
    EXECUTE format('REFRESH MATERIALIZED VIEW %s', view);
    RETURN test.check(query);
END $$;
\a\t

-- A LEFT JOIN on a key repeats no row.
CREATE MATERIALIZED VIEW padded AS SELECT b.id FROM book b LEFT JOIN shelf s ON s.id = b.shelf;
SELECT outcome('CREATE INDEX ON shelf (id)', 'padded');
SELECT outcome('CREATE UNIQUE INDEX ON shelf (id) WHERE open', 'padded');
SELECT outcome('CREATE UNIQUE INDEX ON shelf (id, (open::int))', 'padded');
SELECT outcome('ALTER TABLE shelf ADD UNIQUE (id) DEFERRABLE', 'padded');
SELECT outcome('CREATE UNIQUE INDEX shelf_key ON shelf (id) INCLUDE (open) NULLS NOT DISTINCT', 'padded');
SELECT outcome('CREATE TABLE spare () INHERITS (shelf)', 'padded');
SELECT outcome('DROP TABLE spare', 'padded');
DROP MATERIALIZED VIEW padded;

-- An inner join along a foreign key loses none either.
CREATE MATERIALIZED VIEW joined AS SELECT b.id FROM book b JOIN shelf s ON s.id = b.shelf;
SELECT outcome('ALTER TABLE book ADD CONSTRAINT stands FOREIGN KEY (shelf) REFERENCES shelf (id) NOT VALID', 'joined');
SELECT outcome('ALTER TABLE book VALIDATE CONSTRAINT stands', 'joined');
SELECT outcome('ALTER TABLE book ALTER CONSTRAINT stands DEFERRABLE', 'joined');
SELECT outcome('ALTER TABLE book ALTER CONSTRAINT stands NOT DEFERRABLE', 'joined');
SELECT outcome('ALTER TABLE shelf ENABLE ROW LEVEL SECURITY', 'joined');
SELECT outcome('ALTER TABLE shelf DISABLE ROW LEVEL SECURITY', 'joined');
-- Enabling the triggers again checks no row.
ALTER TABLE book DISABLE TRIGGER ALL;
INSERT INTO book VALUES (3, 9);
SELECT outcome('ALTER TABLE book ENABLE TRIGGER ALL', 'joined');
DROP MATERIALIZED VIEW joined;
DROP TABLE book, shelf;

-- A key to a partitioned table has a copy for each partition, which promises nothing by itself.
CREATE TABLE shelf (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE shelf_1 PARTITION OF shelf FOR VALUES IN (1);
CREATE TABLE shelf_2 PARTITION OF shelf FOR VALUES IN (2);
CREATE TABLE book (id int, shelf int NOT NULL REFERENCES shelf) PARTITION BY LIST (id);
CREATE TABLE any_book PARTITION OF book DEFAULT;
INSERT INTO shelf VALUES (1), (2);
INSERT INTO book VALUES (1, 1), (2, 2);
CREATE MATERIALIZED VIEW part_of_shelves AS SELECT b.id FROM book b JOIN shelf_1 s ON s.id = b.shelf;
SELECT outcome('', 'part_of_shelves');
CREATE MATERIALIZED VIEW all_shelves AS SELECT b.id FROM book b JOIN shelf s ON s.id = b.shelf;
SELECT outcome('', 'all_shelves');
CREATE MATERIALIZED VIEW part_of_books AS SELECT b.id FROM any_book b JOIN shelf s ON s.id = b.shelf;
SELECT outcome('', 'part_of_books', 'SELECT id FROM any_book');
ALTER TABLE shelf_2 DISABLE TRIGGER ALL;
DELETE FROM shelf WHERE id = 2;
SELECT outcome('', 'all_shelves');
SELECT outcome('', 'part_of_books', 'SELECT id FROM any_book');

SET client_min_messages = warning;
DROP SCHEMA promises CASCADE;
