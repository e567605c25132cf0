"""Finding the files that a sensor's configuration names, in a copy of its folder."""

from __future__ import annotations

import glob
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# A configuration that lies below one of these is the sensor's own, and no copy.
INSTALLED = ("/etc/", "/usr/", "/opt/")
LEVELS_UP = 4


@dataclass(frozen=True)
class CopiedFolder:
    folder: Path

    def find(self, path: str) -> Path | None:
        return next(iter(self.find_all(glob.escape(path))), None)

    def find_all(self, pattern: str) -> list[Path]:
        """The best match is the one that has the most of the path in common with it."""
        parts = [part for part in PurePosixPath(pattern).parts if part != "/"]
        folder = self.folder.resolve()
        itself = [(folder, pattern)]
        # The copy may hold the sensor's whole tree, or its folders side by side, or all files in one folder.
        above = [(root, "/".join(parts)) for root in folder.parents[:LEVELS_UP] if root != root.parent]
        below = [(folder, "/".join(parts[start:])) for start in range(len(parts))]
        beside = [(folder.parent, "/".join(parts[start:])) for start in range(1, len(parts) - 1)]
        near = sorted([*below, *beside], key=lambda place: -place[1].count("/"))
        # A wildcard would gather the files of folders that the sensor does not read.
        deeper = [(folder, depth + name) for name in parts[-1:] if "*" not in name for depth in ("*/", "*/*/")]
        is_in_place = not pattern.startswith("/") or any(map(folder.is_relative_to, INSTALLED))
        # Seen from a copy, a system folder holds the controller's files, which are another sensor's.
        elsewhere = itself * (not pattern.startswith((*INSTALLED, "/var/lib/suricata")))
        for root, wanted in [*itself * is_in_place, *above * (len(parts) > 1), *near, *deeper, *elsewhere]:
            names = sorted(glob.glob(wanted, root_dir=root))  # noqa: PTH207 (Path.glob takes no absolute pattern)
            found = [root / name for name in names if (root / name).is_file()]
            # If several files have the name, none of them is surely the right one.
            if found and (len(found) == 1 or (root, wanted) not in deeper):
                return found
        return []
