"""The memory of this machine, and of its processes."""

import os
import re
from pathlib import Path


def memory_share(share: float) -> int:
    return int(share * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))


def process_bytes(pid: int, measure: str) -> int:
    """VmRSS is what a process holds, and VmHWM the most that it has held. One that has ended holds nothing."""
    try:
        found = re.search(rf"{measure}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) * 1024 if found else 0
