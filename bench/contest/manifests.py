"""Commits that no engine here would make, or not in good time: a million files, and equality deletes."""

import io
import itertools
import struct
import uuid
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.avro.encoder import BinaryEncoder
from pyiceberg.avro.resolver import construct_writer
from pyiceberg.manifest import (
    MANIFEST_ENTRY_SCHEMAS,
    UNASSIGNED_SEQ,
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    ManifestWriterV2,
    write_manifest_list,
)
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
from pyiceberg.typedef import Record

from bench.varve import local_path

# About the 8 MiB before compression, and the blocks of 64 KiB, in which Iceberg's Java library writes manifests.
MANIFEST_ENTRIES = 10_000
BLOCK_ENTRIES = 150


class Commit:
    """One snapshot that adds files to an unpartitioned table. PyIceberg's own takes minutes for a million."""

    def __init__(self, table: Table, content: ManifestContent) -> None:
        self._table = table
        self._content = content
        self._id = table.metadata.new_snapshot_id()

    def encode(self, **file: Any) -> bytes:
        data_file = DataFile.from_args(file_format=FileFormat.PARQUET, partition=Record(), **file)
        entry = ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, snapshot_id=self._id, data_file=data_file)
        output = io.BytesIO()
        construct_writer(MANIFEST_ENTRY_SCHEMAS[2]).write(BinaryEncoder(output), entry)
        return output.getvalue()

    def add(self, entries: Iterable[bytes], rows_each: int) -> None:
        table = self._table
        parent = table.current_snapshot()
        assert parent
        assert parent.summary
        remaining = iter(entries)
        batches = iter(lambda: list(itertools.islice(remaining, MANIFEST_ENTRIES)), [])
        added = [self._write_manifest(batch, rows_each) for batch in batches]
        number = table.metadata.next_sequence_number()
        output = table.io.new_output(f"{table.location()}/metadata/snap-{self._id}.avro")
        with write_manifest_list(2, output, self._id, parent.snapshot_id, number, "deflate") as writer:
            writer.add_manifests([*added, *parent.manifests(table.io)])

        is_data = self._content == ManifestContent.DATA
        files = sum(manifest.added_files_count or 0 for manifest in added)
        totals = {
            name: value for name, value in parent.summary.additional_properties.items() if name.startswith("total-")
        }
        names = ("total-data-files", "total-records") if is_data else ("total-delete-files", "total-equality-deletes")
        for name, more in zip(names, (files, files * rows_each), strict=True):
            totals[name] = str(int(totals[name]) + more)
        snapshot = Snapshot.model_validate(
            {
                "snapshot-id": self._id,
                "parent-snapshot-id": parent.snapshot_id,
                "sequence-number": number,
                "manifest-list": output.location,
                "summary": Summary(Operation.APPEND if is_data else Operation.DELETE, **totals),
                "schema-id": table.schema().schema_id,
            }
        )
        head = {"ref-name": "main", "type": SnapshotRefType.BRANCH, "snapshot-id": self._id}
        table.catalog.commit_table(
            table, (), (AddSnapshotUpdate(snapshot=snapshot), SetSnapshotRefUpdate.model_validate(head))
        )

    def _write_manifest(self, entries: Sequence[bytes], rows_each: int) -> ManifestFile:
        table = self._table
        output = table.io.new_output(f"{table.location()}/metadata/{uuid.uuid4()}-m0.avro")
        avro = ManifestWriterV2(table.spec(), table.schema(), output, self._id, "deflate").new_writer()
        avro.metadata["content"] = self._content.name.lower()
        # PyIceberg declares equality_ids as longs. Java insists on ints, which are encoded alike.
        declared = avro.file_schema.model_dump_json().replace('136,"element":"long"', '136,"element":"int"')
        avro.file_schema = Schema.model_validate_json(declared)
        with avro:
            for start in range(0, len(entries), BLOCK_ENTRIES):
                block = entries[start : start + BLOCK_ENTRIES]
                avro.encoder.write_int(len(block))
                avro.encoder.write_bytes(zlib.compress(b"".join(block), wbits=-15))
                avro.encoder.write(avro.sync_bytes)
        return ManifestFile.from_args(
            manifest_path=output.location,
            manifest_length=len(output),
            partition_spec_id=table.spec().spec_id,
            content=self._content,
            sequence_number=UNASSIGNED_SEQ,
            min_sequence_number=UNASSIGNED_SEQ,
            added_snapshot_id=self._id,
            added_files_count=len(entries),
            existing_files_count=0,
            deleted_files_count=0,
            added_rows_count=len(entries) * rows_each,
            existing_rows_count=0,
            deleted_rows_count=0,
            partitions=[],
        )


def add_absent_files(table: Table, count: int) -> None:
    """Lists files that do not exist. Each is like the table's only one, with the next range of its first column."""
    (real,) = (task.file for task in table.scan().plan_files())
    rows = real.record_count
    commit = Commit(table, ManifestContent.DATA)
    name, low, high = str(uuid.uuid4()), b"<lowest>", b"<utmost>"
    template = commit.encode(
        content=DataFileContent.DATA,
        file_path=f"{table.location()}/data/{name}.parquet",
        record_count=rows,
        file_size_in_bytes=real.file_size_in_bytes,
        column_sizes=dict(real.column_sizes),
        value_counts=dict(real.value_counts),
        null_value_counts=dict(real.null_value_counts),
        lower_bounds={**real.lower_bounds, 1: low},
        upper_bounds={**real.upper_bounds, 1: high},
        split_offsets=[4],
    )

    def entry(first: int) -> bytes:
        bounded = template.replace(low, struct.pack("<q", first)).replace(high, struct.pack("<q", first + rows - 1))
        return bounded.replace(name.encode(), str(uuid.uuid4()).encode())

    commit.add((entry(number * rows) for number in range(1, count + 1)), rows)


def add_equality_deletes(table: Table, column: str, files: Sequence[Sequence[int]]) -> None:
    """Each file deletes as many values of the column as the others."""
    commit = Commit(table, ManifestContent.DELETES)

    def entry(keys: Sequence[int]) -> bytes:
        location = f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet"
        pq.write_table(pa.table([keys], schema=table.schema().select(column).as_arrow()), local_path(location))
        return commit.encode(
            content=DataFileContent.EQUALITY_DELETES,
            file_path=location,
            record_count=len(keys),
            file_size_in_bytes=local_path(location).stat().st_size,
            equality_ids=[table.schema().find_field(column).field_id],
        )

    commit.add(map(entry, files), len(files[0]))
