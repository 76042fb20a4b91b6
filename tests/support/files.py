"""Looks at files without Moorage's help."""

import json
from pathlib import Path

import zstandard

from rigs.wheels.client import Json

Snapshot = dict[str, bytes | str | None]
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def snapshot(root: Path) -> Snapshot:
    """Everything under `root` by relative path: a file's bytes, a link's target, None for a folder."""

    def content(path: Path) -> bytes | str | None:
        if path.is_symlink():
            return str(path.readlink())
        return path.read_bytes() if path.is_file() else None

    return {str(path.relative_to(root)): content(path) for path in root.rglob("*")}


def differences(before: Snapshot, after: Snapshot) -> list[str]:
    """The paths at which two snapshots differ."""
    return sorted({path for path, _ in before.items() ^ after.items()})


def compress(text: bytes) -> bytes:
    """One frame, with a checksum as DSH's have."""
    return zstandard.ZstdCompressor(write_checksum=True).compress(text)


def frame(*rows: Json) -> bytes:
    return compress("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode())


def split_frame(data: bytes) -> tuple[bytes, bytes]:
    """The decoded first frame, as far as it goes, and the raw bytes after it."""
    decoder = zstandard.ZstdDecompressor().decompressobj()
    return decoder.decompress(data), decoder.unused_data


def decompress(data: bytes) -> bytes:
    decoded = []
    while data:
        text, data = split_frame(data)
        decoded.append(text)
    return b"".join(decoded)


def generations(directory: Path) -> list[Path]:
    """A conversation's logs, oldest format first."""
    return sorted(directory.glob("session*.jsonl.zstd"))


def read_log(directory: Path) -> list[Json]:
    """The header and the rows of a conversation's newest log, without a torn last line."""
    return [json.loads(line) for line in decompress(generations(directory)[-1].read_bytes()).split(b"\n")[:-1]]


def files_holding(text: str, *roots: Path) -> list[Path]:
    """The files that have `text` in their path or their bytes, compressed or not."""
    needle, found = text.encode(), []
    for root in roots:
        for name, content in snapshot(root).items():
            data = content if isinstance(content, bytes) else b""
            if text in name or needle in data or (data.startswith(ZSTD_MAGIC) and needle in decompress(data)):
                found.append(root / name)
    return found
