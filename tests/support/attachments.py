"""The images that a log refers to."""

import hashlib
from pathlib import Path

from rigs.wheels.client import Json

from .messages import objects


def references(value: Json) -> list[Json]:
    """Every reference to an image, in queued prompts too."""
    return [each for each in objects(value) if "attachmentId" in each]


def object_path(home: Path, attachment: str) -> Path:
    digest = attachment.removeprefix("sha256:")
    return home / "attachments" / "v1" / "objects" / digest[:2] / digest


def give_own_objects(home: Path, rows: Json, owner: str) -> None:
    """Points the rows at copies of their images that no other log uses. A mark after its end makes a PNG unique."""
    for reference in references(rows):
        data = object_path(home, reference["attachmentId"]).read_bytes() + hashlib.sha256(owner.encode()).digest()
        reference.update(attachmentId=f"sha256:{hashlib.sha256(data).hexdigest()}", bytes=len(data))
        path = object_path(home, reference["attachmentId"])
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
