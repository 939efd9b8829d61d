"""Pins a pretrained model to one revision, so that a dataset never holds two embedding spaces."""

import hashlib
import json
import math
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from logging import ERROR, getLogger
from pathlib import Path
from textwrap import shorten
from typing import Any

from lpc.encoders import custom
from lpc.errors import LpcError, SetupError, UsageError
from lpc.files.location import S3, Location
from lpc.records import digest

WEIGHTS = "model.safetensors"

Pin = dict[str, str]  # name and revision


def canonical_name(name: str) -> str:
    if custom.revision_of(name):
        return name
    is_folder = name.startswith(S3) or Path(name).expanduser().is_dir()
    return Location.of(name).uri if is_folder else name


def cache_folder() -> Location:
    return Location.of(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "lpc"


def pin(name: str) -> Pin:
    """A folder's revision is a hash of its files."""
    if revision := custom.revision_of(name):
        return {"name": name, "revision": revision}
    folder = Path(_local_name(name))
    if folder.is_dir():
        return {"name": name, "revision": _folder_revision(folder)}
    if folder.is_absolute() or name.startswith((".", "~")):
        raise UsageError(f"the model folder {name} does not exist")
    from huggingface_hub import hf_hub_download

    with _fetching(name):
        return {"name": name, "revision": Path(hf_hub_download(name, "config.json")).parent.name}


def load[T](loader: Callable[..., T], model: Pin, **options: Any) -> T:
    """Calls a loader such as `from_pretrained` for exactly the pinned model."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = _pinned_folder(model)
    with _fetching(model["name"], model["revision"]):
        if folder:
            return loader(str(folder), **options)
        return loader(model["name"], revision=model["revision"], **options)


def model_json(model: Pin, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has no such file."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    if folder := _pinned_folder(model):
        return dict(json.loads((folder / name).read_bytes())) if (folder / name).exists() else {}
    where: Any = {"repo_id": model["name"], "filename": name, "revision": model["revision"]}
    with _fetching(model["name"], model["revision"]), suppress(RemoteEntryNotFoundError):
        # The cache also remembers that a file does not exist, which matters offline.
        file = try_to_load_from_cache(**where) or hf_hub_download(**where)
        return dict(json.loads(Path(file).read_bytes())) if isinstance(file, str) else {}
    return {}


@contextmanager
def _fetching(name: str, revision: str | None = None) -> Iterator[None]:
    hub_log = getLogger("huggingface_hub.utils._http")
    hub_log.setLevel(ERROR)  # it warns of each retry
    try:
        yield
    except Exception as error:  # the hub's client and the loaders share no class of error
        cause = shorten(str(error), 120, placeholder=" ...")
        download = f"hf download {name}" + (f" --revision {revision}" if revision else "")
        remedy = (
            "check that the folder holds all of such a model"
            if name.startswith(S3) or Path(name).is_absolute()
            else f"check its hub id and the connection, or run `{download}` on another machine "
            "and copy its ~/.cache/huggingface here"
        )
        raise SetupError(
            f"cannot get the model {name} on {socket.gethostname()} ({cause}); {remedy}"
        ) from error


def _pinned_folder(model: Pin) -> Path | None:
    """None for a model on the hub."""
    folder = Path(_local_name(model["name"]))
    if folder.is_absolute() and _folder_revision(folder) != model["revision"]:
        raise SetupError(
            f"the model in {model['name']} has changed since it was first used, or is not on "
            "this node; on a cluster, give a hub id or a folder on s3://"
        )
    return folder if folder.is_absolute() else None


def reads_text(encoder: Pin) -> bool:
    """Whether an image encoder is one side of an image-text model, such as SigLIP or CLIP."""
    if custom.is_custom(encoder):
        return False
    if not (config := model_json(encoder, "config.json")):
        raise LpcError(f"cannot get the config.json of {encoder['name']}, or it is empty")
    return {"text_config", "vision_config"} <= config.keys()


def _local_name(name: str) -> str:
    """A folder on S3 is copied to this node's cache, once for each state of its files."""
    if not name.startswith(S3):
        return name
    files = Location(name).files(recursive=True)
    state = digest([(file.uri, info.stamp) for file, info in files.items()])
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
            status = file.stat()
            hashes.append((relative.as_posix(), _hash(file, status.st_size, status.st_ctime_ns)))
    return digest(hashes)


@cache
def _hash(file: Path, *state: int) -> bytes:
    """Once for each state of a file, since weights run to gigabytes."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def preprocessing(encoder: Pin) -> dict[str, Any]:
    """An image model's settings, read without importing transformers."""
    found = model_json(encoder, "preprocessor_config.json")
    # An image-text model may keep them inside its whole processor's settings.
    found = found or model_json(encoder, "processor_config.json").get("image_processor", {})
    if not found:
        raise LpcError(f"{encoder['name']} has no preprocessor_config.json; is it an image model?")
    return found


def input_side(processor: dict[str, Any]) -> int:
    cropped = processor.get("do_center_crop", True) and processor.get("crop_size")
    size = cropped or processor.get("size", 224)
    return int(size if isinstance(size, int) else size.get("height") or size["shortest_edge"])


def is_at_hand(model: Pin) -> bool:
    """Whether its weights are on this machine."""
    from huggingface_hub import try_to_load_from_cache

    if custom.is_custom(model) or _pinned_folder(model):
        return True
    config = try_to_load_from_cache(model["name"], "config.json", revision=model["revision"])
    files = Path(config).parent.iterdir() if isinstance(config, str) else ()
    return any(file.suffix in (".safetensors", ".bin") for file in files)


def weight_bytes(model: Pin) -> float:
    """The size of a model's weights, without downloading them. Infinite if it cannot be told."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if custom.is_custom(model):
        return custom.stated_gpu_bytes(model)
    if folder := _pinned_folder(model):
        sizes = (sum(f.stat().st_size for f in folder.glob(p)) for p in ("*.safetensors", "*.bin"))
        return next(filter(None, sizes), math.inf)
    where: Any = {"repo_id": model["name"], "revision": model["revision"]}
    if isinstance(file := try_to_load_from_cache(filename=WEIGHTS, **where), str):
        return Path(file).stat().st_size
    with suppress(Exception):  # the hub's client has no one base class for its errors
        if index := model_json(model, f"{WEIGHTS}.index.json"):
            return int(index["metadata"]["total_size"])
        return get_hf_file_metadata(hf_hub_url(filename=WEIGHTS, **where)).size or math.inf
    return math.inf
