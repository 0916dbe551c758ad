"""The steps of a scenario."""

from __future__ import annotations

from dataclasses import dataclass

from .tree import Query, column_list, listed


@dataclass(slots=True)
class Statement:
    sql: str
    connection: str = "tested"  # or reference, or both

    def __str__(self) -> str:
        return self.sql


@dataclass(slots=True)
class CreateTable:
    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    partitioning: str

    def __str__(self) -> str:
        insert = f";\nINSERT INTO {self.name} VALUES {listed(f'({listed(row)})' for row in self.rows)}"
        return f"CREATE TABLE {self.name} ({listed(self.columns)}){self.partitioning}{insert if self.rows else ''}"


@dataclass(slots=True)
class CreateView:
    name: str
    query: Query
    materialized: bool = True

    def __str__(self) -> str:
        return f"CREATE {'MATERIALIZED ' * self.materialized}VIEW {self.name}{column_list(self.query)} AS {self.query}"


@dataclass(slots=True)
class Check:
    """A query to run with and without the rewrite."""

    query: Query
    parameter_types: str = ""  # if given, it is prepared at its first use, and executed with `arguments`
    arguments: str = ""
    after_write: str = ""  # in the same transaction, which is then rolled back


Step = Statement | CreateTable | CreateView | Check
