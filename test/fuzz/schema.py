"""Tiny tables of a fixed shape, with random constraints and awkward rows."""

from __future__ import annotations

from dataclasses import dataclass, field

from .dice import Dice
from .steps import CreateTable, Statement, Step
from .times import TYPE_NAMES, Clock

# By column name: the SQL type, and the fuzzer's.
COLUMNS = {
    **{name: ("int", "int") for name in "id part a b region_id boss_id shop_id item_id item_part sale_id".split()},
    "small": ("smallint", "int"), "big": ("bigint", "int"), "n": ("numeric(7,2)", "num"), "z": ("numeric", "loose"),
    "f": ("float8", "float"), "s": ("text", "text"), "w": ("varchar(12)", "text"), "c": ("char(3)", "char"),
    "flag": ("boolean", "bool"), **{kind: (name, kind) for kind, name in TYPE_NAMES.items() if kind != "date"},
    "d": ("date", "date"), "r": ("real", "float"), "i": ("interval", "span"),
}
# Floats are multiples of 1/4, so that their sums do not depend on the order.
VALUES = {
    "int": ["0", "1", "1", "2", "2", "3", "3", "4", "5", "(-1)"],
    "num": ["0.00", "1.00", "1.25", "2.50", "2.50", "3.00", "(-0.75)"],
    "loose": ["1.5", "1.50", "1.500", "2::numeric", "2.0", "0.333", "0.0"],
    "float": ["0::float8", "'-0'::float8", "0.25::float8", "1.5::float8", "2::float8", "(-3)::float8"],
    "text": ["'a'", "'a'", "'ab'", "'abc'", "'b'", "'B'", "''", "'a '"],
    "char": ["'a'", "'ab'", "'b'"],
    "bool": ["true", "false"],
    "span": ["interval '1 day'", "interval '7 hours'", "interval '1 mon 1 sec'", "interval '-90 min'"],
}
EXTREMES = {"a": ["2147483647"], "small": ["32767"], "big": ["9223372036854775807"], "n": ["'NaN'"],
            "z": ["'NaN'", "'Infinity'"], "f": ["'NaN'", "'Infinity'"], "d": ["'infinity'"],
            "ts": ["'infinity'", "'-infinity'"], "tz": ["'infinity'", "'-infinity'"]}
# Parents come first. The columns before the bar are the key.
TABLES = {"region": "id | s a", "shop": "id | region_id boss_id a b w z flag", "item": "id part | a s c n f",
          "sale": "id | shop_id item_id item_part a b small big n z f r i s w flag d ts tz",
          "note": "id | sale_id a s d"}
LINKS = [("shop", ("region_id",), "region"), ("shop", ("boss_id",), "shop"), ("sale", ("shop_id",), "shop"),
         ("sale", ("item_id", "item_part"), "item"), ("note", ("sale_id",), "sale")]

Row = dict[str, str]


@dataclass
class Table:
    name: str
    key: list[str]
    columns: list[str]
    not_null: set[str] = field(default_factory=set)
    unique: bool = False
    rows: list[Row] = field(default_factory=list)


class Schema:
    def __init__(self, dice: Dice, clock: Clock, profile: str) -> None:
        self.dice, self.clock = dice, clock
        self.strictness = dice.pick((0.0, 0.5, 0.8, 0.8, 1.0))  # the chance of each constraint
        self.extreme = dice.chance(0.2)
        self.tables: dict[str, Table] = {}
        self.enforced: list[tuple[str, tuple[str, ...], str]] = []
        self.partitions: dict[str, str] = {}  # of `sale`, with their bounds
        self.partition_key = ""
        if dice.chance(0.6 if profile == "live" else 0.1):
            self.partition_key = dice.pick(("d", "ts", "tz", "d", "a", "shop_id"))
        self.steps: list[Step] = []
        for name, shape in TABLES.items():
            key, rest = (part.split() for part in shape.split("|"))
            size = {"sale": 45 if profile == "time" else 18, "note": 8}.get(name, 5)
            self.create(Table(name, key, key + rest), 0 if dice.chance(0.03) else size)
        if dice.chance(0.5):
            self.steps.append(Statement(f"ANALYZE {', '.join(TABLES)}"))

    def create(self, table: Table, size: int) -> None:
        dice = self.dice
        self.tables[table.name] = table
        partitioned = table.name == "sale" and self.partition_key
        table.not_null = {name for name in table.columns
                          if dice.chance(self.strictness * (0.85 if "id" in name or "part" in name else 0.4))}
        constraints = self.key_constraints(table) if not partitioned else []
        constraints += self.foreign_keys(table, validated_only=bool(partitioned))
        for number in range(1, size + 1):
            table.rows.append(self.row(table, number))
        if dice.chance(0.3) and not any(row["a"] == "(-1)" for row in table.rows):
            constraints.append(f"ALTER TABLE {table.name} ADD CHECK (a >= 0)")
        columns = tuple(f"{name} {COLUMNS[name][0]}{' NOT NULL' * (name in table.not_null)}" for name in table.columns)
        self.steps.append(CreateTable(table.name, columns, tuple(tuple(row.values()) for row in table.rows),
                                      self.partitioning() if partitioned else ""))
        if table.name == "shop" and dice.chance(0.05):
            constraints.append("CREATE TABLE outlet () INHERITS (shop); INSERT INTO outlet SELECT * FROM shop LIMIT 2")
        self.steps += map(Statement, constraints)

    def key_constraints(self, table: Table) -> list[str]:
        key = ", ".join(table.key)
        if not self.dice.chance(self.strictness * 1.1):
            partial = f"CREATE UNIQUE INDEX ON {table.name} ({key}) WHERE id > 3"
            return [partial] if self.dice.chance(0.2) else []
        table.unique = True
        if self.dice.chance(0.2):
            return [f"ALTER TABLE {table.name} ADD UNIQUE ({key})"]
        table.not_null.update(table.key)
        return [f"ALTER TABLE {table.name} ADD PRIMARY KEY ({key})"]

    def foreign_keys(self, table: Table, validated_only: bool) -> list[str]:
        constraints = []
        for link in LINKS:
            child, columns, parent = link
            if child != table.name or not self.tables[parent].unique or not self.dice.chance(self.strictness):
                continue
            option = self.dice.pick(("", "", "", " ON DELETE CASCADE ON UPDATE CASCADE", " ON DELETE CASCADE",
                                     " DEFERRABLE", "" if validated_only else " NOT VALID"))
            if option != " NOT VALID":
                self.enforced.append(link)
                if parent == child or not self.keys_of(parent):
                    table.not_null.difference_update(columns)
            constraints.append(f"ALTER TABLE {child} ADD FOREIGN KEY ({', '.join(columns)}) "
                               f"REFERENCES {parent} ({', '.join(self.tables[parent].key)}){option}")
        return constraints

    def partitioning(self) -> str:
        key = self.partition_key
        if key == "shop_id":
            method, bounds = "HASH", [f"FOR VALUES WITH (MODULUS 3, REMAINDER {n})" for n in range(3)]
        elif key == "a":
            method, bounds = "LIST", ["FOR VALUES IN (0, 1)", "FOR VALUES IN (2, NULL)", "DEFAULT"]
        else:
            first, second = self.dice.pick((("", ""), ("", ""), ("", " 06:30"), (" 00:00+00", " 00:00+00")))
            day = self.clock.change.date()
            low, high = f"'{day}{first}'", f"'{day.fromordinal(day.toordinal() + 2)}{second}'"
            method, bounds = "RANGE", [f"FOR VALUES FROM (MINVALUE) TO ({low})",
                                       f"FOR VALUES FROM ({low}) TO ({high})", "DEFAULT"]
        self.partitions = {f"sale_{number}": bound for number, bound in enumerate(bounds)}
        return f" PARTITION BY {method} ({key})" + "".join(
            f";\nCREATE TABLE {name} PARTITION OF sale {bound}" for name, bound in self.partitions.items())

    def keys_of(self, name: str) -> list[list[str]]:
        table = self.tables[name]
        return [key for row in table.rows if "NULL" not in (key := [row[column] for column in table.key])]

    def value(self, table: Table, column: str) -> str:
        if column not in table.not_null and self.dice.chance(0.18):
            return "NULL"
        if self.extreme and column in EXTREMES and self.dice.chance(0.1):
            return self.dice.pick(EXTREMES[column])
        kind = COLUMNS[column][1]
        return self.clock.literal(kind) if kind in TYPE_NAMES else self.dice.pick(VALUES[kind])

    def row(self, table: Table, number: int) -> Row:
        dice = self.dice
        row = {column: self.value(table, column) for column in table.columns}
        if not table.unique and number <= 5 and dice.chance(0.3):
            number = dice.pick((1, 2, 3))
        key = (number,) if len(table.key) == 1 else divmod(number + 1, 2)
        for column, part in zip(table.key, key):
            if row[column] != "NULL":
                row[column] = str(part)
        for link in LINKS:
            child, columns, parent = link
            if child == table.name and (link in self.enforced or dice.chance(0.7)):
                targets = self.keys_of(parent)
                for column, value in zip(columns, dice.pick(targets) if targets else ["NULL", "NULL"]):
                    if row[column] != "NULL" and (targets or link in self.enforced):
                        row[column] = value
        return row

    def write(self, name: str) -> str:
        """A statement that changes a few rows, unless a constraint refuses it."""
        dice, table = self.dice, self.tables[name]
        rows = ", ".join(f"({', '.join(self.row(table, dice.pick(range(6, 400))).values())})"
                         for _ in range(dice.pick((1, 1, 2, 4))))
        column = dice.pick(table.columns + ([self.partition_key] * 3 if name == "sale" and self.partitions else []))
        assignment = f"{column} = {self.value(table, column)}"
        which = dice.pick((f"id = {dice.pick(range(1, 9))}", f"id % 7 = {dice.pick(range(7))}", "id > 20",
                           f"a = {dice.pick(VALUES['int'])}"))
        insert, update = f"INSERT INTO {name} VALUES {rows}", f"UPDATE {name} SET {assignment} WHERE {which}"
        delete = f"DELETE FROM {name} WHERE {which}"
        if dice.chance(0.75):
            return dice.pick((insert, insert, update, update, delete))
        leaf = dice.pick(list(self.partitions)) if name == "sale" and self.partitions else name
        return dice.pick([
            f"{insert} ON CONFLICT DO NOTHING", f"{insert}; DELETE FROM {name} WHERE id > 20",
            f"WITH gone AS ({delete} RETURNING *) INSERT INTO {name} SELECT * FROM gone",
            f"UPDATE {leaf} SET {assignment} WHERE {which}", f"DELETE FROM {leaf} WHERE {which}",
            f"MERGE INTO {name} USING (VALUES (1), (2), (4)) m(k) ON id = k "
            f"WHEN MATCHED AND k = 4 THEN DELETE WHEN MATCHED THEN UPDATE SET {assignment}",
            f"BEGIN; {update}; SAVEPOINT s; {delete}; ROLLBACK TO s; {insert}; COMMIT",
            f"BEGIN; {delete}; ROLLBACK"])

    def partition_change(self) -> str:
        name, bound = self.dice.pick(list(self.partitions.items()))
        detach = f"ALTER TABLE sale DETACH PARTITION {name}"
        attach = f"ALTER TABLE sale ATTACH PARTITION {name} {bound}"
        return self.dice.pick((f"TRUNCATE {name}", f"{detach}; DELETE FROM {name} WHERE id % 2 = 0; {attach}",
                               f"DROP TABLE {name}; CREATE TABLE {name} PARTITION OF sale {bound}", detach, attach))
