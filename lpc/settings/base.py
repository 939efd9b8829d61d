"""What all settings share, and the types of value that several take."""

from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PositiveInt,
)

from lpc.extras import lack_of
from lpc.files.location import Location

Values = dict[str, Any]
# On the command line a list is typed as 32,64,64.
NumberList = Annotated[
    list[PositiveInt],
    BeforeValidator(
        lambda given: given.strip("[]").split(",") if isinstance(given, str) else given
    ),
]


# A table of a config file: a phrase, or a list of them, for each type of event.
Words = dict[str, Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]]


def _installed(decoder: str) -> str:
    if decoder == "decord" and (lack := lack_of("decord")):
        raise ValueError(lack)
    return decoder


def can_speak(wanted: bool) -> bool:
    if wanted and (lack := lack_of("piper_tts")):
        raise ValueError(lack)
    return wanted


Decoder = Annotated[Literal["pyav", "decord"], AfterValidator(_installed)]


def _existing(path: Any) -> str | None:
    if path is not None and not Location.of(path).exists():
        raise ValueError("it does not exist")
    return None if path is None else Location.of(path).uri


Folder = Annotated[str | None, BeforeValidator(_existing)]


def check_server(flag: str, name: str | None, url: str | None) -> None:
    """Never quotes the URL, which may hold a key."""
    if url is None:
        return
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"--{flag}-url must be like http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError(
            f"--{flag}-url takes no password or query; put the key in LPC_{flag.upper()}_KEY"
        )
    if not name:
        raise ValueError(f"--{flag}-url needs --{flag}, the server's name for the model")


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    stage: ClassVar[str]
    other_stages: ClassVar[tuple[str, ...]] = ()  # whose tables in a config file it reads too
    presets: ClassVar[dict[str, Values]] = {}
    # Settings that change how the work is done but not what comes of it.
    incidental: ClassVar[set[str]] = set()

    def essentials(self) -> Values:
        return self.model_dump(mode="json", exclude=self.incidental)
