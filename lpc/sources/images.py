"""Folders of still images: numbered frames, or pictures captioned in `metadata.jsonl`."""

import io
import re
import warnings
from typing import TYPE_CHECKING

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import json_lines, parse_file, printable
from lpc.limits import IMAGE_BYTES, PIXELS
from lpc.sources.file_names import IMAGE_SUFFIXES, is_hidden

if TYPE_CHECKING:
    from PIL import Image

JPEG_QUALITY = 85


def to_jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


def read_image(file: Location, shorter_side: int) -> Image.Image:
    """A store that is down is an `OSError`, to be tried again. A bad file is a `SourceError`."""
    # Imported here, because discovery reads captions and must start quickly.
    from PIL import Image

    try:
        with file.open() as stream:
            if stream.size() > IMAGE_BYTES:
                raise SourceError(f"it is past the limit of {IMAGE_BYTES >> 20} MB")
            data = stream.read()
    except FileNotFoundError:
        raise SourceError("it is missing") from None
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            return as_frame(image, shorter_side)
    except Image.DecompressionBombError:
        raise SourceError(f"its pixels are past the limit of {PIXELS:,}") from None
    except OSError:
        raise SourceError("it is damaged, or is not an image") from None


def as_frame(image: Image.Image, shorter_side: int) -> Image.Image:
    """Upright, in RGB, and no larger than a stored frame."""
    from PIL import Image, ImageOps

    from lpc.sources.video.container import fit, require_small

    require_small(*image.size)
    upright = ImageOps.exif_transpose(image).convert("RGB")
    return upright.resize(fit(*upright.size, shorter_side), Image.Resampling.BOX)


def frame_number(file: Location) -> int | None:
    digits = re.findall(r"\d+", file.name.rpartition(".")[0])
    return int(digits[-1]) if digits else None


def natural_order(path: str) -> str:
    """A key under which 2.png comes before 10.png."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def image_files(folder: Location, recursive: bool = False) -> list[Location]:
    found = folder.files(recursive)
    files = [f for f in found if f.suffix in IMAGE_SUFFIXES and not is_hidden(f, folder)]
    return sorted(files, key=lambda file: natural_order(file.uri))


def numbered_frames(folder: Location) -> list[tuple[float, Location]]:
    """Frames as `ffmpeg -vf fps=1` writes them. Numbers give times, so gaps shift nothing."""
    numbered: dict[int, Location] = {}
    for file in image_files(folder, recursive=True):
        number = frame_number(file)
        if number is None:
            raise SourceError(f"{file.name} has no frame number in its name")
        if numbered.setdefault(number, file) != file:
            raise SourceError(f"{file.name} and {numbered[number].name} have the same number")
    first = 0 if 0 in numbered else 1
    return [(float(number - first), file) for number, file in sorted(numbered.items())]


def captioned_images(captions: Location) -> list[tuple[Location, str]]:
    """The images that a `metadata.jsonl` lists, in its order, each with its caption."""

    def parse(text: str) -> list[tuple[Location, str]]:
        listed = []
        for number, row in json_lines(text):
            name, caption = row.get("file_name"), row.get("text", row.get("caption"))
            if not isinstance(name, str) or not row.keys() & {"text", "caption"}:
                raise SourceError(f'line {number} needs a "file_name" and a "text"')
            if not isinstance(caption, str | None):
                raise SourceError(f'line {number}: "text" must be one string')
            file = captions.parent / name.strip().replace("\\", "/")
            listed.append((file, " ".join(printable(caption or "").split())))
        return listed

    return parse_file(captions, parse)
