"""A path that is local or on S3, with the few operations that lpc needs. Writes are atomic."""

import json
import os
import posixpath
import re
import socket
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

from lpc.errors import LpcError, SourceError, UsageError
from lpc.files.s3 import NO_CREDENTIALS, RenewingReader, copy_object, is_anonymous, s3_filesystem
from lpc.files.walk import local_info, walk
from lpc.limits import TEXT_BYTES
from lpc.records import FileInfo

PathLike = str | os.PathLike[str]
S3 = "s3://"
# So that a browser shows these from S3, and does not just download them.
CONTENT_TYPES = {".html": "text/html; charset=utf-8", ".mp4": "video/mp4", ".webm": "video/webm"}
COPY_BYTES = 8 * 2**20
KINDS: dict[fs.FileType, Any] = {fs.FileType.NotFound: "missing", fs.FileType.Directory: "folder"}


@dataclass(frozen=True, order=True)
class Location:
    uri: str

    @classmethod
    def of(cls, path: PathLike) -> Location:
        """One spelling for each place, however the user typed it."""
        text = os.fspath(path)
        if text.startswith(S3):
            return cls(text.rstrip("/"))
        if "://" in text:
            raise UsageError(f"{text}: only local paths and s3:// are supported")
        local = Path(text).expanduser().absolute()
        # A linked file keeps the link's name and folder, since its subtitles are beside the link.
        real = local.parent.resolve() / local.name if local.is_file() else local.resolve()
        return cls(real.as_posix())

    @classmethod
    def each(cls, paths: PathLike | Sequence[PathLike]) -> list[Location]:
        return list(map(cls.of, [paths] if isinstance(paths, str | os.PathLike) else paths))

    def __fspath__(self) -> str:
        return self.uri

    def __str__(self) -> str:
        return self.uri

    def __truediv__(self, name: str) -> Location:
        return Location(posixpath.join(self.uri, name))

    @property
    def is_local(self) -> bool:
        return not self.uri.startswith(S3)

    @property
    def filesystem(self) -> fs.FileSystem:
        return fs.LocalFileSystem() if self.is_local else s3_filesystem(self.bucket)

    @property
    def bucket(self) -> str:
        return self.path.split("/")[0]

    @property
    def path(self) -> str:
        """The path as `filesystem` spells it."""
        return self.uri.removeprefix(S3)

    @property
    def name(self) -> str:
        return posixpath.basename(self.uri)

    @property
    def unpacked_name(self) -> str:
        return self.name[:-3] if self.name.lower().endswith(".gz") else self.name

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.unpacked_name)[1].lower()

    @property
    def parent(self) -> Location:
        return Location(posixpath.dirname(self.uri))

    def info(self) -> FileInfo:
        if self.is_local:
            return local_info(self.path)
        return _s3_info(self.filesystem.get_file_info(self.path))

    def exists(self) -> bool:
        return self.info().kind != "missing"

    def is_gone(self) -> bool:
        """Whether it is known to be missing. A path that cannot be checked may still exist."""
        with suppress(OSError):
            return not self.exists()
        return False

    def is_folder(self) -> bool:
        return self.info().kind == "folder"

    def files(
        self, recursive: bool = False, skipped: dict[str, str] | None = None
    ) -> dict[Location, FileInfo]:
        """The files in this folder by name. `skipped` gains what cannot be listed, and why."""
        entries = self._entries(recursive, {} if skipped is None else skipped)
        return {Location(info.path): info for info in entries if info.kind == "file"}

    def folders(self) -> list[Location]:
        return [Location(info.path) for info in self._entries(False, {}) if info.kind == "folder"]

    def _entries(self, recursive: bool, skipped: dict[str, str]) -> list[FileInfo]:
        if self.is_local:
            return sorted(walk(self.path, recursive, skipped))
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return sorted(map(_s3_info, self.filesystem.get_file_info(selector)))

    def open(self) -> pa.NativeFile:
        """A seekable reader. On S3 it fetches only the ranges that are read."""
        return self.filesystem.open_input_file(self.path)

    def open_long(self) -> pa.NativeFile:
        """The same, for a read that may outlast temporary credentials."""
        return self.open() if self.is_local else pa.PythonFile(RenewingReader(self.path), "r")

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return bytes(file.read())

    def read_text(self, first_bytes: int | None = None) -> str:
        """UTF-8, -16 or -32. Any other encoding could only be guessed, so it is an error."""
        packing = None if self.unpacked_name == self.name else "gzip"
        data = bytearray()
        with self.filesystem.open_input_stream(self.path, packing) as file:
            while chunk := file.read(first_bytes or COPY_BYTES):
                data += chunk
                if first_bytes:
                    break
                if len(data) > TEXT_BYTES:
                    raise SourceError(f"it is past the limit of {TEXT_BYTES >> 20} MB of text")
        return decoded(data, is_cut=bool(first_bytes))

    def read_json(self) -> Any:
        return json.loads(self.read_bytes())

    @contextmanager
    def writing(self) -> Iterator[str]:
        """Yields a local path to write. The file appears here whole, or not at all."""
        folder = self.parent.path if self.is_local else tempfile.gettempdir()
        os.makedirs(folder, exist_ok=True)
        draft = os.path.join(folder, f".{uuid.uuid4().hex}.tmp")
        try:
            yield draft
            if self.is_local:
                os.replace(draft, self.path)
            else:
                typed = s3_filesystem(self.bucket, CONTENT_TYPES.get(self.suffix))
                # `fs.copy_files` is silent when the store refuses. One write, so that an
                # interrupt cannot close the stream on half of the file.
                with pa.memory_map(draft) as file, typed.open_output_stream(self.path, None) as out:
                    out.write(file.read_buffer())
        finally:
            with suppress(FileNotFoundError):
                os.remove(draft)

    def write_bytes(self, data: bytes) -> None:
        with self.writing() as draft:
            Path(draft).write_bytes(data)

    def write_json(self, value: Any) -> None:
        self.write_bytes(json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n")

    @contextmanager
    def as_local(self) -> Iterator[str]:
        """A local path with its content: the file itself, or a temporary copy."""
        if self.is_local:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            copy = os.path.join(folder, f"copy{self.suffix}")
            self._download(copy)
            yield copy

    def _download(self, path: str) -> None:
        with self.open_long() as stream:
            stream.download(path, buffer_size=COPY_BYTES)

    def copy_to(self, target: Location) -> None:
        if self.is_local or target.is_local:
            with target.writing() as draft:
                self._download(draft)
        else:
            copy_object(self.path, target.path, CONTENT_TYPES.get(target.suffix))

    def move_to(self, target: Location) -> None:
        """Within one disk or store. The target is replaced in one step."""
        if self.is_local:
            os.makedirs(target.parent.path, exist_ok=True)
            os.replace(self.path, target.path)
        else:
            self.copy_to(target)
            self.delete()

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.path)

    def delete_files(self, pattern: str) -> None:
        """Deletes only the files whose whole path below this folder matches the pattern."""
        for file in self.files(recursive=True):
            if re.fullmatch(pattern, file.uri.removeprefix(f"{self}/")):
                file.delete()
        if self.is_local:
            for folder, _, _ in os.walk(self.path, topdown=False):
                with suppress(OSError):  # unless it is empty
                    os.rmdir(folder)

    def require_writable(self) -> None:
        """Finds out now, not after hours of work."""
        probe = self / f".{uuid.uuid4().hex}.tmp"
        try:
            probe.write_bytes(b"")
            probe.delete()
        except OSError as error:
            cause = NO_CREDENTIALS if not self.is_local and is_anonymous() else error
            raise LpcError(f"cannot write and delete in {self}: {cause}") from None

    def require_shared(self) -> None:
        """Fails on a worker that cannot see this file or folder, which the driver wrote."""
        if self.is_local and not self.exists():
            raise LpcError(
                f"{self} is not on the node {socket.gethostname()}; on a cluster, use "
                "s3:// or a folder that every node has mounted"
            )

    def require_unused(self, purpose: str) -> None:
        """lpc takes a folder for itself only if nothing in it could be overwritten."""
        if self.exists() and (
            not self.is_folder()
            or any(not file.name.startswith(".") for file in self.files(recursive=True))
        ):
            raise UsageError(f"{self} is in use and is not {purpose}; choose a new or empty folder")


def decoded(data: bytes | bytearray, is_cut: bool = False) -> str:
    return data.decode(json.detect_encoding(bytes(data[:4])), "ignore" if is_cut else "strict")


def _s3_info(info: fs.FileInfo) -> FileInfo:
    # Some stores list times more finely than they give them for one key.
    seconds = (info.mtime_ns or 0) // 10**9
    return FileInfo(S3 + info.path, KINDS.get(info.type, "file"), info.size or 0, seconds * 10**9)
