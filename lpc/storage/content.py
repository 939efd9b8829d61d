"""Names a file by what it holds.

A checksum covers every byte. It is a hash of the hashes of blocks, so the tasks that decode a
video can work it out between them as they read. A video is first looked up by a sample of its
bytes, which costs three small reads.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache

import pyarrow as pa

BLOCK_BYTES = 2**20
SAMPLE_BYTES = 2**16

BlockHashes = dict[int, bytes]  # by the block's number


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _joined(hashes: Iterable[bytes]) -> str:
    return _hash(b"".join(hashes)).hex()


def checksum(stream: pa.NativeFile, known: Mapping[int, bytes] | None = None) -> str:
    """Reads only the blocks whose hashes are not `known`."""
    size, known = stream.size(), known or {}
    return _joined(
        known.get(number) or _hash(stream.read_at(min(BLOCK_BYTES, size - start), start))
        for number, start in enumerate(range(0, size, BLOCK_BYTES))
    )


def sample_hash(stream: pa.NativeFile) -> str:
    """Of its size, start, middle and end. For a file of more than one block."""
    size = stream.size()
    starts = 0, size // 2, size - SAMPLE_BYTES
    return _joined([b"%d" % size, *(stream.read_at(SAMPLE_BYTES, start) for start in starts)])


class HashingReader:
    """A file for a decoder to read, which notes the hash of each block that passes."""

    def __init__(self, stream: pa.NativeFile, hashes: BlockHashes) -> None:
        self.size, self.position = stream.size(), 0

        # A demuxer steps to and fro between the picture and the sound.
        @lru_cache(maxsize=4)
        def block(number: int) -> bytes:
            start = number * BLOCK_BYTES
            data: bytes = stream.read_at(min(BLOCK_BYTES, self.size - start), start)
            hashes[number] = _hash(data)
            return data

        self.block = block

    def read(self, count: int) -> bytes:
        if self.position >= self.size:
            return b""
        number, start = divmod(self.position, BLOCK_BYTES)
        data = self.block(number)[start : start + count]
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("a seek to before the start of the file")
        self.position = position
        return position

    def tell(self) -> int:
        return self.position
