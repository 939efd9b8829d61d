"""Pins an encoder to one revision, so that a dataset never holds two embedding spaces."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from lpc.errors import LpcError, UsageError
from lpc.records import digest

Pin = dict[str, str]  # name and revision


def canonical_name(name: str) -> str:
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def pin(name: str) -> Pin:
    """A folder's revision is a hash of its files."""
    folder = Path(name)
    if folder.is_dir():
        return {"name": name, "revision": _folder_revision(folder)}
    if folder.is_absolute() or name.startswith((".", "~")):
        raise UsageError(f"the encoder folder {name} does not exist")
    from huggingface_hub import hf_hub_download

    try:
        snapshot = Path(hf_hub_download(name, "config.json")).parent
    except Exception as error:  # the hub's client has no one base class for its errors
        raise LpcError(
            f"cannot get the model {name!r} ({type(error).__name__}); check its full hub id and "
            "your connection, or download it and give its folder"
        ) from error
    return {"name": name, "revision": snapshot.name}


def loading_options(encoder: Pin) -> dict[str, Any]:
    """Arguments for `from_pretrained` that load exactly the pinned model."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = Path(encoder["name"])
    if not folder.is_absolute():
        return {"revision": encoder["revision"]}
    if _folder_revision(folder) != encoder["revision"]:
        raise LpcError(f"the encoder in {folder} has changed or gone since the dataset was made")
    return {}


def model_json(encoder: Pin, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has no such file."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    file = Path(encoder["name"], name)
    with suppress(EntryNotFoundError, FileNotFoundError):
        if not file.is_absolute():
            file = Path(hf_hub_download(encoder["name"], name, revision=encoder["revision"]))
        return dict(json.loads(file.read_bytes()))
    return {}


def _folder_revision(folder: Path) -> str:
    hashes = []
    for file in sorted(folder.rglob("*")):
        relative = file.relative_to(folder)
        if file.is_file() and not any(part.startswith(".") for part in relative.parts):
            with file.open("rb") as stream:
                hashes.append((relative.as_posix(), hashlib.file_digest(stream, "sha256").digest()))
    return digest(hashes)
