"""Damages each file of a table in turn, and reads each of its versions."""

import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pytest
from trino.exceptions import TrinoExternalError

from bench.server import Server
from bench.varve import PROGRAM
from faults.sweeps import noting, some

# The first files have several blocks.
HISTORY = [
    "CREATE TABLE t WITH (partitioning = ARRAY['p']) AS "
    "SELECT id % 2 AS p, id, format('%x', id * id) AS name FROM UNNEST(sequence(1, 6000)) AS s (id)",
    "DELETE FROM t WHERE id = 2",
    "ALTER TABLE t SET PROPERTIES format_version = 3",
    "UPDATE t SET name = NULL WHERE id = 3",
    "INSERT INTO t VALUES (2, 0, 'last')",
    "ANALYZE t",
]
VERIFY = "CALL system.verify_table('default', 't')"


def kind_of(file: Path) -> str:
    if file.suffix == ".avro":
        return "manifest list" if file.name.startswith("snap-") else "manifest"
    return {".json": "metadata", ".parquet": "Parquet", ".puffin": "deletion vector"}.get(file.suffix, "statistics")


def damages(content: bytes, random: Random, flips: int) -> Iterator[tuple[str, bytes | None]]:
    yield "missing", None
    yield "emptied", b""
    lengths = [random.randrange(1, len(content)) for _ in range(flips // 4)]
    if content.startswith(b"Obj"):
        # Without its last block, it is still sound Avro.
        lengths.append(content.rindex(content[-16:], 0, -16) + 16)
    for length in lengths:
        yield f"cut to {length} bytes", content[:length]
    for n in range(flips):
        # What locates the rest is near the end.
        at = random.randrange(max(len(content) - 600, 0) if n % 3 == 0 else 0, len(content))
        yield f"a bit flipped at {at}", content[:at] + bytes([content[at] ^ 1 << n % 8]) + content[at + 1 :]
    at = random.randrange(len(content)) // 512 * 512
    yield f"zeros at {at}", content[:at] + bytes(len(content[at : at + 512])) + content[at + 512 :]


def read_versions(warehouse: Path, snapshots: list[int]) -> tuple[list[str], str]:
    """In a new process, which stops at the first that fails. Gives a digest of each before that, and the error."""
    queries = (f"SELECT count(*), checksum((p, id, name)) FROM t FOR VERSION AS OF {id}" for id in snapshots)
    command = [str(PROGRAM), "--warehouse", str(warehouse), "--output-format", "TSV", "--execute", ";".join(queries)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == bool(result.stderr), result.stderr
    return result.stdout.splitlines(), result.stderr


def damage_files(warehouse: Path, random: Random, flips: int, limit: int | None = None) -> Counter[str]:
    """Gives the number of cases by the kind of file. With `limit`, there are only so many for each file."""
    counts: Counter[str] = Counter()
    # The server has all of the table in its caches, which verify_table must not trust.
    with Server(warehouse) as server:
        query = server.client().rows
        for statement in HISTORY:
            query(statement)
        needs = {}
        for id, manifest_list in query('SELECT snapshot_id, manifest_list FROM "t$snapshots"'):
            query(f"SELECT * FROM t FOR VERSION AS OF {id} WHERE id < 9")
            paths = query(
                f'SELECT path FROM "t$manifests" FOR VERSION AS OF {id} '
                f'UNION SELECT file_path FROM "t$files" FOR VERSION AS OF {id}'
            )
            needs[id] = {Path(path).name for (path,) in [(manifest_list,), *paths]}
        expected = dict(zip(needs, read_versions(warehouse, list(needs))[0], strict=True))
        files = sorted(path for path in (warehouse / "iceberg").rglob("*") if path.is_file())
        newest = max(path for path in files if path.suffix == ".json")

        for file in (path for path in files if path.suffix != ".json" or path == newest):
            sound = file.read_bytes()
            spared = [id for id in needs if file.name not in needs[id] and file != newest]
            order = [*spared, *some([id for id in needs if id not in spared], random, 1)]
            for how, content in some([*damages(sound, random, flips)], random, limit):
                if content is None:
                    file.unlink()
                else:
                    file.write_bytes(content)
                with noting(f"{file} with {how}"):
                    digests, error = read_versions(warehouse, order)
                    assert digests == [expected[id] for id in order[: len(digests)]], "other rows"
                    assert len(digests) >= len(spared), error
                    assert not error or (file.name in error and "INTERNAL" not in error), error
                    if error or content is None or (file != newest and len(content) < len(sound)):
                        with pytest.raises(TrinoExternalError, match=file.name):
                            query(VERIFY)
                file.write_bytes(sound)
                counts[kind_of(file)] += 1
                counts["failed a read"] += bool(error)
        query(VERIFY)
    return counts
