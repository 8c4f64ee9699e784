"""Lends a prepared table to an engine that will change it, and puts it back as it was.

The table is changed where it lies, since DuckDB writes its deletes beside the data files. A tree of hard links keeps
what it held, since an engine may also delete files.
"""

import json
import os
import shutil
import uuid
from pathlib import Path

# Engines differ in their defaults for these, so a table that is changed states them.
WRITE_PROPERTIES = {
    "write.parquet.compression-codec": "zstd",
    "write.delete.mode": "merge-on-read",
    "write.update.mode": "merge-on-read",
    "write.merge.mode": "merge-on-read",
}


def folder_of(metadata_file: Path) -> Path:
    return metadata_file.parent.parent


def original_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.original")


def contents(folder: Path) -> set[str]:
    """The relative paths of all files and folders in it."""
    start = len(str(folder)) + 1
    return {f"{parent}/{name}"[start:] for parent, folders, files in os.walk(folder) for name in folders + files}


def added_files(folder: Path) -> list[Path]:
    return [folder / name for name in contents(folder) - contents(original_of(folder)) if (folder / name).is_file()]


def lend(metadata_file: Path) -> Path:
    """Gives the metadata file to start from."""
    folder = folder_of(metadata_file)
    (folder / "data").mkdir(exist_ok=True)
    if not original_of(folder).exists():
        draft = folder.with_name(str(uuid.uuid4()))
        shutil.copytree(folder, draft, copy_function=os.link)
        draft.rename(original_of(folder))
    metadata = json.loads(metadata_file.read_bytes())
    # So that no cache takes it for the table of an earlier run.
    metadata["table-uuid"] = str(uuid.uuid4())
    metadata["properties"] |= WRITE_PROPERTIES
    version = int(metadata_file.name.partition("-")[0]) + 1
    file = metadata_file.with_name(f"{version:05}-{uuid.uuid4()}.metadata.json")
    file.write_text(json.dumps(metadata, separators=(",", ":")))
    return file


def put_back(folder: Path) -> None:
    """Does nothing to a table that is as it was."""
    original = original_of(folder)
    if not original.exists():
        return
    now, before = contents(folder), contents(original)
    for path in (folder / name for name in sorted(now - before)):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    for name in sorted(before - now):
        if (original / name).is_dir():
            (folder / name).mkdir()
        else:
            (folder / name).hardlink_to(original / name)
