"""How much memory is left."""

from pathlib import Path
from typing import NamedTuple

import psutil

GIB = 2**30


class Footprint(NamedTuple):
    """Bytes, as each kind of limit counts them: physical memory, `ulimit -d` and `ulimit -v`."""

    resident: int = 0
    data: int = 0
    virtual: int = 0


_NO_FOOTPRINT = Footprint()


def _cgroup_limits() -> list[int]:
    """The memory limits that a container or Slurm has put on this process, under cgroups 1 or 2."""
    membership, root = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
    files = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            own = Path(group.lstrip("/"))
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            files += [root / controllers / folder / name for folder in (own, *own.parents)]
    return [int(text) for file in files if file.is_file() and (text := file.read_text().strip()).isdigit()]


def available_memory(reserved: Footprint = _NO_FOOTPRINT) -> int:
    """Return the bytes that this process may still allocate, beyond those `reserved`."""
    process = psutil.Process()
    used = process.memory_info()
    physical = min([psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())])
    remaining = [physical - reserved.resident]
    if hasattr(process, "rlimit"):
        usage = {psutil.RLIMIT_AS: used.vms + reserved.virtual, psutil.RLIMIT_DATA: used.data + reserved.data}
        for resource, size in usage.items():
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                remaining.append(limit - size)
    return max(0, min(remaining))
