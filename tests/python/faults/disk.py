"""A model of a disk, which replays what a program did and tells what a power cut could leave of it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

SECTOR = 512

# What is in a folder at any depth, by relative path. A folder has None.
Tree = dict[str, bytes | None]


def read_tree(root: Path) -> Tree:
    tree: Tree = {}
    for folder, folders, files in os.walk(root):
        prefix = folder[len(str(root)) + 1 :] + "/" if folder != str(root) else ""
        tree |= {prefix + name: None for name in folders}
        tree |= {prefix + name: Path(folder, name).read_bytes() for name in files}
    return tree


def write_tree(root: Path, tree: Tree) -> None:
    """What is there already stays, so that a warehouse's folder remains the same one."""
    present = read_tree(root)
    for path in sorted(present.keys() - tree.keys(), reverse=True):
        (Path.rmdir if present[path] is None else Path.unlink)(root / path)
    for path, content in sorted(tree.items() - present.items(), key=lambda entry: entry[0]):
        if content is None:
            (root / path).mkdir()
        else:
            (root / path).write_bytes(content)


@dataclass(frozen=True)
class Event:
    """A line of the trace of tests/support/faulty_disk.cpp."""

    name: str
    path: str
    number: int = 0
    data: bytes = b""


@dataclass
class File:
    synced: bytes = b""
    unsynced: list[Event] = field(default_factory=list)


@dataclass
class Folder:
    synced: dict[str, "File | Folder"] = field(default_factory=dict)
    # Each of these sets some names, or removes those with None, in one step.
    unsynced: list[dict[str, "File | Folder | None"]] = field(default_factory=list)


# Asked about each change that was not synced: whether it reached the disk all the same.
Luck = Callable[[], bool]


def everything() -> bool:
    return True


def nothing() -> bool:
    return False


def by_chance(random: Random) -> Luck:
    odds = random.choice([0.5, 0.9, 0.99])
    return lambda: random.random() < odds


def content_of(file: File, survives: Luck) -> bytes:
    """A write may be lost whole, or leave only its length and some of its sectors."""
    content = bytearray(file.synced)
    for change in file.unsynced:
        if not survives():
            continue
        start, end = change.number, change.number + len(change.data)
        content += bytes(max(end - len(content), 0))
        if change.name == "truncate":
            del content[end:]
        for sector in range(start - start % SECTOR, end, SECTOR):
            if survives():
                first, last = max(sector, start), min(sector + SECTOR, end)
                content[first:last] = change.data[first - start : last - start]
    return bytes(content)


def entries_of(folder: Folder, survives: Luck) -> dict[str, File | Folder]:
    entries: dict[str, File | Folder | None] = dict(folder.synced)
    for change in folder.unsynced:
        if survives():
            entries |= change
    return {name: entry for name, entry in entries.items() if entry is not None}


class Disk:
    """As POSIX allows, a file's sync covers its bytes, and only its folder's sync covers its name."""

    def __init__(self, tree: Tree) -> None:
        self._root = Folder()
        for path, content in sorted(tree.items()):
            folder, name = self._place(path)
            folder.synced[name] = Folder() if content is None else File(content)

    def apply(self, event: Event) -> None:
        if event.name in ("create", "mkdir", "remove"):
            folder, name = self._place(event.path)
            folder.unsynced.append({name: {"create": File(), "mkdir": Folder(), "remove": None}[event.name]})
        elif event.name == "rename":
            (source, old), (target, new) = self._place(event.path), self._place(event.data.decode())
            moved = self._find(event.path)
            source.unsynced.append({old: None})
            if target is not source:
                target.unsynced.append({})
            target.unsynced[-1][new] = moved
        elif event.name in ("write", "truncate", "sync"):
            entry = self._find(event.path)
            if isinstance(entry, Folder):
                entry.synced, entry.unsynced = entries_of(entry, everything), []
            elif event.name == "sync":
                entry.synced, entry.unsynced = content_of(entry, everything), []
            else:
                entry.unsynced.append(event)

    def cut_power(self, survives: Luck) -> Tree:
        def walk(folder: Folder, prefix: str) -> Iterator[tuple[str, bytes | None]]:
            for name, entry in entries_of(folder, survives).items():
                yield prefix + name, content_of(entry, survives) if isinstance(entry, File) else None
                if isinstance(entry, Folder):
                    yield from walk(entry, f"{prefix}{name}/")

        return dict(walk(self._root, ""))

    def _find(self, path: str) -> File | Folder:
        if not path:
            return self._root
        folder, name = self._place(path)
        return entries_of(folder, everything)[name]

    def _place(self, path: str) -> tuple[Folder, str]:
        parent, _, name = path.rpartition("/")
        folder = self._find(parent)
        assert isinstance(folder, Folder)
        return folder, name
