"""Pins a pretrained model to one revision, so that a dataset never holds two embedding spaces."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lpc.errors import LpcError, UsageError
from lpc.records import digest
from lpc.storage.location import S3, Location, stamp_of

T = TypeVar("T")
Pin = dict[str, str]  # name and revision


def canonical_name(name: str) -> str:
    is_folder = name.startswith(S3) or Path(name).expanduser().is_dir()
    return Location.of(name).uri if is_folder else name


def cache_folder() -> Location:
    return Location.of(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "lpc"


def pin(name: str) -> Pin:
    """A folder's revision is a hash of its files."""
    folder = Path(_local_name(name))
    if folder.is_dir():
        return {"name": name, "revision": _folder_revision(folder)}
    if folder.is_absolute() or name.startswith((".", "~")):
        raise UsageError(f"the model folder {name} does not exist")
    from huggingface_hub import hf_hub_download

    try:
        snapshot = Path(hf_hub_download(name, "config.json")).parent
    except Exception as error:  # the hub's client has no one base class for its errors
        raise LpcError(
            f"cannot get the model {name!r} ({type(error).__name__}); check its full hub id and "
            "your connection, or download it and give its folder"
        ) from error
    return {"name": name, "revision": snapshot.name}


def load(loader: Callable[..., T], model: Pin, **options: Any) -> T:
    """Calls a loader such as `from_pretrained` for exactly the pinned model."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    name = _local_name(model["name"])
    if not Path(name).is_absolute():
        return loader(name, revision=model["revision"], **options)
    if _folder_revision(Path(name)) != model["revision"]:
        raise LpcError(
            f"the model in {model['name']} has changed since it was first used, or is not on "
            "this node; on a cluster, give a hub id or a folder on s3://"
        )
    return loader(name, **options)


def model_json(model: Pin, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has no such file."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    file = Path(_local_name(model["name"]), name)
    with suppress(EntryNotFoundError, FileNotFoundError):
        if not file.is_absolute():
            file = Path(hf_hub_download(model["name"], name, revision=model["revision"]))
        return dict(json.loads(file.read_bytes()))
    return {}


def reads_text(encoder: Pin) -> bool:
    """Whether an image encoder is one side of an image-text model, such as SigLIP or CLIP."""
    if not (config := model_json(encoder, "config.json")):
        raise LpcError(f"cannot get the config.json of {encoder['name']}, or it is empty")
    return {"text_config", "vision_config"} <= config.keys()


def _local_name(name: str) -> str:
    """A folder on S3 is copied to this node's cache, once for each state of its files."""
    if not name.startswith(S3):
        return name
    files = Location(name).files(recursive=True)
    state = digest([(file.uri, stamp_of(file, info)) for file, info in files.items()])
    folder = cache_folder() / "models" / state
    for file in files:
        below = file.uri.removeprefix(f"{name}/")
        if ".." not in below.split("/") and not (folder / below.lstrip("/")).exists():
            file.copy_to(folder / below.lstrip("/"))
    return folder.path


def _folder_revision(folder: Path) -> str:
    hashes = []
    for file in sorted(folder.rglob("*")):
        relative = file.relative_to(folder)
        if file.is_file() and not any(part.startswith(".") for part in relative.parts):
            with file.open("rb") as stream:
                hashes.append((relative.as_posix(), hashlib.file_digest(stream, "sha256").digest()))
    return digest(hashes)
