"""What the model knows of a table: its snapshots with their rows, how they are linked, and its refs."""

from dataclasses import dataclass, field, replace
from typing import Self

from model.rows import Columns, Row


@dataclass(frozen=True)
class Version:
    parent: int | None
    columns: Columns
    rows: list[Row]
    operation: str
    merged: int | None = None
    reverted: int | None = None
    picked: int | None = None


@dataclass
class History:
    columns: Columns
    # Oldest first, and expired ones too.
    versions: dict[int, Version] = field(default_factory=dict)
    retained: list[int] = field(default_factory=list)
    branches: dict[str, int] = field(default_factory=dict)
    tags: dict[str, int] = field(default_factory=dict)
    # The snapshots that main has shown.
    log: list[int] = field(default_factory=list)
    partition_sources: frozenset[int] = frozenset()
    # Dropped columns whose values a rewrite may have left out of some files, which the model cannot tell.
    vague: frozenset[int] = frozenset()
    # Whether a branch was moved to a snapshot whose past had expired. Expiry notes only the links of heads.
    has_lost_links: bool = False

    def copy(self) -> Self:
        return replace(
            self,
            versions=self.versions.copy(),
            retained=self.retained.copy(),
            branches=self.branches.copy(),
            tags=self.tags.copy(),
            log=self.log.copy(),
        )

    def move(self, branch: str, id: int) -> None:
        if branch == "main" and self.branches.get(branch) != id:
            self.log.append(id)
        self.branches[branch] = id

    def jump(self, branch: str, id: int) -> None:
        self.has_lost_links |= id not in self.branches.values() and not self.ancestors(id) <= set(self.retained)
        self.move(branch, id)

    def add(self, branch: str, id: int, version: Version) -> None:
        assert id not in self.versions
        self.versions[id] = version
        self.retained.append(id)
        self.move(branch, id)

    def rows(self, branch: str) -> list[Row]:
        return self.versions[self.branches[branch]].rows

    def may_rewrite(self, rows: list[Row]) -> None:
        self.vague |= {id for row in rows for id in row} - {column.id for column in self.columns}

    def knows(self, columns: Columns) -> bool:
        return self.vague.isdisjoint(column.id for column in columns)

    def is_wider(self, id: int, columns: Columns) -> bool:
        """Whether a snapshot, or one before it, may hold values too wide for these columns."""
        wide = {c.id for each in self.ancestors(id) for c in self.versions[each].columns if c.type == "bigint"}
        return any(column.id in wide and column.type == "integer" for column in columns)

    def line(self, id: int | None) -> list[int]:
        """A snapshot, its parent and so on, as far as they are retained."""
        line = []
        while id is not None and id in self.retained:
            line.append(id)
            id = self.versions[id].parent
        return line

    def ancestors(self, id: int, past_expired: bool = True) -> set[int]:
        """A snapshot and all that it descends from, by parents and by merges."""
        found, waiting = set(), [id]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                if not past_expired and each not in self.retained:
                    continue
                version = self.versions[each]
                waiting += [link for link in (version.parent, version.merged) if link is not None]
        return found

    def bases(self, one: int, other: int) -> list[int]:
        """The common ancestors from which no other one descends."""
        common = self.ancestors(one) & self.ancestors(other)
        return list(common - {link for id in common for link in (self.versions[id].parent, self.versions[id].merged)})

    def is_whole_since(self, base: int, heads: list[int]) -> bool:
        """Whether the base is retained, and all that the heads have besides."""
        past_expired = not self.has_lost_links
        since = {id for head in heads for id in self.ancestors(head, past_expired)} - self.ancestors(base, past_expired)
        return (since | {base}) <= set(self.retained)
