"""`lpc doctor`: what lpc will use here, and what is wrong. It contacts only what it is given."""

import os
import shutil
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from lpc.errors import LpcError
from lpc.execution import runtime
from lpc.execution.capacity import CORES, Capacity
from lpc.extras import REMEDIES, lack_of
from lpc.files.location import Location, PathLike
from lpc.outputs.summary import Result
from lpc.settings import IngestSettings

ANSWER_SECONDS = 6
NVIDIA_DRIVER = "/proc/driver/nvidia/version"


class Finding(NamedTuple):
    subject: str
    state: str
    remedy: str | None = None
    is_problem: bool = False  # otherwise a remedy is only for those who want more


@dataclass(frozen=True)
class Diagnosis(Result):
    findings: list[Finding]

    @property
    def exit_status(self) -> int:
        return int(any(finding.is_problem for finding in self.findings))

    def rows(self) -> Iterator[str]:
        for subject, state, remedy, is_problem in self.findings:
            verdict = "PROBLEM" if is_problem else "note" if remedy else "ok"
            yield f"{verdict:8}{subject}: {state}"
            if remedy:
                yield f"{'':10}{remedy}"


def doctor(*paths: PathLike) -> Diagnosis:
    """Checks the device, cached models, extras, any Ray cluster, and access to `paths`."""
    places = [_in_background(place.uri, _access, place) for place in Location.each(paths)]
    local = [*_device(), *_models(), *_extras(), _ray()]
    return Diagnosis([*local, *(finding() for finding in places)])


def _device() -> Iterator[Finding]:
    import torch

    from lpc.encoders.precision import offered_precision
    from lpc.hardware import best_device, device_bytes, half_precision, why_unusable

    try:
        device = best_device()
    except LpcError as error:
        yield Finding("device", str(error), "Unset LPC_DEVICE, or name another device.", True)
        return
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    size = f"{device_bytes(device) / 1e9:.0f} GB" if device.type != "cpu" else f"{CORES} cores"
    yield Finding("device", f"{name}, {size}, torch {torch.__version__}")
    training = str(half_precision(device) or torch.float32).removeprefix("torch.")
    yield Finding(
        "precision",
        f"{training} for training; {offered_precision(device)} for the image encoders that bear it",
    )
    if os.path.exists(NVIDIA_DRIVER) and (cause := why_unusable("cuda")):
        remedy = (
            "Install a build of torch that suits the card and its driver, or update the driver."
        )
        yield Finding("NVIDIA GPU", f"it cannot be used: {cause}", remedy, True)


def _models() -> Iterator[Finding]:
    from huggingface_hub import constants, try_to_load_from_cache

    from lpc.encoders.hub import WEIGHTS

    defaults = IngestSettings()
    for name in (defaults.image_encoder, defaults.text_encoder):
        if isinstance(try_to_load_from_cache(name, WEIGHTS), str):
            yield Finding(name, "cached")
        else:
            remedy = f"It is downloaded when first needed. To get it now, run `hf download {name}`."
            if constants.HF_HUB_OFFLINE:
                remedy = f"HF_HUB_OFFLINE is set, so copy it into {constants.HF_HUB_CACHE}."
            yield Finding(name, "not cached", remedy, constants.HF_HUB_OFFLINE)


def _extras() -> Iterator[Finding]:
    for extra, package in (("voice", "piper_tts"), ("datasets", "datasets"), ("decord", "decord")):
        if lack_of(package):
            yield Finding(f"extra {extra}", "not installed", f"To use it, {REMEDIES[package]}.")
        else:
            yield Finding(f"extra {extra}", "installed")


def _ray() -> Finding:
    if not runtime.is_available():
        return Finding(
            "Ray", "RAY_ADDRESS is not set, so a private cluster starts when it is needed"
        )
    address = os.environ.get("RAY_ADDRESS", "")
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.port:  # Ray itself would try for minutes
            socket.create_connection((parts.hostname, parts.port), ANSWER_SECONDS / 2).close()
        now, largest = runtime.describe(address)
    except Exception as error:  # Ray's clients share no class of error
        remedy = "Check RAY_ADDRESS, any tunnel to it, and the token. Unset it to work locally."
        return Finding("Ray", f"{address} does not answer: {error}", remedy, True)
    state = f"{_resources(now)} now, and up to {_resources(largest)}"
    if not largest.cpus:
        remedy = (
            "If it scales from zero, describe its nodes in a file that LPC_CLUSTER_CONFIG names."
        )
        return Finding("Ray", state, remedy, not address.startswith("http"))
    return Finding("Ray", state)


def _resources(capacity: Capacity) -> str:
    return f"{capacity.cpus:g} CPUs and {capacity.gpus} GPUs"


def _access(place: Location) -> Finding:
    """A place that does not exist yet is taken for an output."""
    exists = place.exists()
    try:
        files = place.files() if place.is_folder() else [place] * exists
        for file in list(files)[:1]:
            with file.open() as stream:
                stream.read(1)
    except OSError as error:
        remedy = "Give this user the right to read it. On S3 that is s3:GetObject and kms:Decrypt."
        return Finding(place.uri, f"cannot be read: {error}", remedy, True)
    folder = place.parent if exists and not place.is_folder() else place
    while folder.is_local and not folder.exists():  # a check must leave no folder behind
        folder = folder.parent
    state = "can be read" if exists else "does not exist yet"
    try:
        folder.require_writable()
    except LpcError as error:
        remedy = "For an output, get the right to write and delete there, or choose another place."
        return Finding(place.uri, f"{state}, but {error}", remedy, not exists)
    free = f", with {shutil.disk_usage(folder).free / 1e9:,.0f} GB free" if folder.is_local else ""
    return Finding(place.uri, f"{state}, and can be written{free}")


def _in_background(
    subject: str, check: Callable[[Location], Finding], place: Location
) -> Callable[[], Finding]:
    """Starts a check, and gives a function that waits a little for it. S3 would retry for long."""
    remedy = "Check the name, the credentials, AWS_ENDPOINT_URL and the network."
    found = [Finding(subject, f"no answer within {ANSWER_SECONDS} s", remedy, True)]

    def run() -> None:
        try:
            found.append(check(place))
        except (LpcError, OSError) as error:
            found.append(Finding(subject, str(error), remedy, True))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    deadline = time.monotonic() + ANSWER_SECONDS

    def finding() -> Finding:
        thread.join(max(0, deadline - time.monotonic()))
        return found[-1]

    return finding
