"""Lists a local folder, whatever is in it: links in loops, closed folders, undecodable names."""

import os
import stat
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from lpc.records import FileInfo


def local_info(path: str) -> FileInfo:
    try:
        status = os.stat(path)
    except FileNotFoundError, NotADirectoryError:
        return FileInfo(path, "missing")
    return _info(path, status)


def _info(path: str, status: os.stat_result) -> FileInfo:
    if stat.S_ISDIR(status.st_mode):
        return FileInfo(path, "folder", 0, status.st_mtime_ns)
    times = status.st_mtime_ns, status.st_ctime_ns
    return FileInfo(path, "file", status.st_size, *times, status.st_ino)


def walk(root: str, recursive: bool, skipped: dict[str, str]) -> Iterator[FileInfo]:
    """Visits each folder once. What cannot be listed goes into `skipped`, with the reason."""
    if not os.path.isdir(root):
        return
    real_root = Path(root).resolve()
    folders, visited = deque([root]), set[Path]()
    while folders:
        folder = folders.popleft()
        if (real := Path(folder).resolve()) in visited:
            continue
        visited.add(real)
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            if folder == root:
                raise
            skipped[folder] = f"a folder that cannot be read: {error.strerror}"
            continue
        for entry in entries:
            path = f"{folder.rstrip('/')}/{entry.name}"
            if isinstance(info := _examined(path, entry), str):
                skipped[os.fsencode(path).decode(errors="backslashreplace")] = info
            elif info.kind == "file" or not recursive:
                yield info
            elif not entry.is_symlink():
                folders.appendleft(path)
            elif real.is_relative_to(target := Path(path).resolve()) or real_root.is_relative_to(
                target
            ):
                skipped[path] = "a link to a folder that holds it"
            else:  # last, so that a folder is listed under its real name if it has one here
                folders.append(path)


def _examined(path: str, entry: os.DirEntry[str]) -> FileInfo | str:
    """Its info, or why it is of no use."""
    try:
        entry.name.encode()
        status = entry.stat()
    except UnicodeEncodeError:
        return "a name that is not UTF-8; rename it"
    except OSError as error:
        what = "a link that leads nowhere" if entry.is_symlink() else "a file that cannot be read"
        return f"{what}: {error.strerror}"
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return _info(path, status)
    return "a pipe, socket or device"
