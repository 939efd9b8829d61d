"""Settings: defaults, then a preset, then a TOML file, then flags. Each model defines more."""

import math
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from lpc.errors import UsageError, unknown
from lpc.extras import lack_of
from lpc.files.location import Location, PathLike

STAGES = ("ingest", "cluster", "train", "tune", "evaluate", "commentate")
IMAGE_TEXT_ENCODER = "google/siglip2-base-patch16-224"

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


def _can_speak(wanted: bool) -> bool:
    if wanted and (lack := lack_of("piper_tts")):
        raise ValueError(lack)
    return wanted


Decoder = Annotated[Literal["pyav", "decord"], AfterValidator(_installed)]


def _existing(path: Any) -> str | None:
    if path is not None and not Location.of(path).exists():
        raise ValueError("it does not exist")
    return None if path is None else Location.of(path).uri


Folder = Annotated[str | None, BeforeValidator(_existing)]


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


class SamplingSettings(Settings):
    fps: float = Field(1.0, gt=0, le=120)
    """Frames to sample for each second of video."""
    sampling: Literal["cheapest", "exact"] = "cheapest"
    """Take the frame of each interval that is cheapest to decode, or the one on an exact grid."""
    decoder: Decoder = "pyav"
    """The video decoder. decord is an extra, and cannot open AV1."""
    frame_size: int = Field(256, ge=16, le=2160)
    """The shorter side of a stored frame, in pixels. Smaller frames are not enlarged."""
    stall_seconds: float = Field(300, gt=0)
    """A source fails if its decoder gives no frame for this long."""


class IngestSettings(SamplingSettings):
    stage = "ingest"
    presets: ClassVar[dict[str, Values]] = {
        "paper": {
            "sampling": "exact",
            "image_encoder": "microsoft/resnet-50",
            "text_encoder": "sentence-transformers/distiluse-base-multilingual-cased-v1",
        }
    }
    incidental: ClassVar[set[str]] = {"decoder", "stall_seconds", "game"}

    image_encoder: str = IMAGE_TEXT_ENCODER
    """A transformers image model, by hub id or folder."""
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A sentence-transformers model, by hub id or folder."""
    precision: Literal["auto", "fp32"] = "auto"
    """auto takes the fastest precision that stays within cosine 0.99 of fp32."""
    language: str = "en"
    """The language of the subtitles to take, and of the speech to transcribe."""
    transcribe: str | None = None
    """For videos with no subtitles: a Whisper size such as small, a hub id, a folder, or none."""
    audio_track: int = Field(1, ge=1)
    """Which audio track to transcribe, counting from 1."""
    game: str | None = None
    """A label for the videos and subtitles found, so that lines stay with their game."""
    window: float = Field(60.0, ge=5, le=3600)
    """Seconds of an event log in each window."""
    data_dragon: Folder = None
    """A folder of Riot's Data Dragon files, which name champions and items."""


class TrainSettings(Settings):
    stage = "train"
    incidental: ClassVar[set[str]] = {"workers", "checkpoint_seconds"}
    # What `lpc tune` searches: a list is a choice, and a table of low, high and log a range.
    space: ClassVar[Values] = {}
    # Settings under which the validation loss means something else, so they cannot be searched.
    changes_loss: ClassVar[set[str]] = set()

    epochs: int = Field(30, ge=1)
    """The most passes over the training split."""
    patience: int = Field(5, ge=0)
    """Stop after this many epochs with no better validation loss, and keep the best. 0: never."""
    batch_size: int = Field(32, ge=1)
    """Examples in a step, over all workers together."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's step size."""
    max_steps: int | None = Field(None, ge=1)
    """Stop after this many steps, even within an epoch."""
    halve_rate_at: int | None = Field(None, ge=1)
    """The step from which the learning rate is halved."""
    weight_decay: float = Field(0, ge=0)
    """Decoupled weight decay, as in AdamW."""
    clip_norm: float | None = Field(None, gt=0)
    """The largest gradient norm that a step may have."""
    mixed_precision: bool = True
    """Compute in 16 bits where the hardware is faster at it."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes the initial weights, the order of examples and dropout."""
    workers: int | None = Field(None, ge=1)
    """Data-parallel workers. By default one for each GPU, or one on all cores of a node."""
    buffer_mb: float = Field(2048, gt=0)
    """Memory for examples in each worker. A split that needs more is streamed."""
    checkpoint_seconds: float = Field(120, ge=0)
    """Time between checkpoints."""

    def last_step(self, steps_an_epoch: int) -> int:
        return int(min(self.epochs * steps_an_epoch, self.max_steps or math.inf))

    def rate_at(self, step: int, last_step: int) -> float:
        is_halved = self.halve_rate_at is not None and step >= self.halve_rate_at
        return self.learning_rate / (2 if is_halved else 1)


class ClusterSettings(Settings):
    stage = "cluster"
    presets: ClassVar[dict[str, Values]] = {"paper": {"balance": False}}

    k: int | None = Field(None, ge=1, le=256)
    """The number of clusters. By default, the one with the lowest distortion ratio."""
    max_k: int = Field(16, ge=2, le=256)
    """The largest K to try."""
    sample_size: int = Field(8000, ge=16, le=40_000)
    """The most frames to fit on. Memory is 4 bytes for each pair of them."""
    balance: bool = True
    """Give the image and the sentence equal weight."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes the sample and the first medoids."""


class TuneSettings(Settings):
    stage = "tune"

    trials: int = Field(16, ge=1)
    """How many trials the search may have in all."""
    minutes: float | None = Field(None, gt=0)
    """How long this call may search. Given alone, it lifts the limit on trials."""
    concurrent: int | None = Field(None, ge=1)
    """Trials at once. By default as many as fit, up to eight."""
    search_seed: int = Field(0, ge=0, lt=2**31)
    """Fixes the first trials that are proposed."""


class EvaluateSettings(Settings):
    stage = "evaluate"

    judge: str | None = None
    """A language model to compare lines with people's: a hub id, a folder, or a server's name."""
    judge_url: str | None = Field(None, pattern=r"^https?://[^/]")
    """An OpenAI-compatible server for the judge. Its key is read from LPC_JUDGE_KEY."""
    judge_pairs: int = Field(200, ge=1)
    """About how many of each system's lines are judged, each in both orders."""
    reference: str = Field("human", min_length=1)
    """The name shown for the dataset's own lines."""
    words: Words = {}
    """More phrases that report each type of event. Give it in a config file."""

    @model_validator(mode="after")
    def _server_has_model(self) -> Self:
        if self.judge_url and not self.judge:
            raise ValueError("--judge-url needs --judge, the server's name for the model")
        return self


class CommentateSettings(Settings):
    stage = "commentate"

    words_per_minute: float = Field(170, ge=30, le=600)
    """The speaking pace that sets how long a line lasts."""
    talkativeness: float = Field(0.7, ge=0, le=1)
    """The most of the time to spend speaking. Lower also asks more of a line. 0: major events."""
    guard: bool = True
    """Say nothing of players or major events that the log does not support."""
    candidates: int = Field(4, ge=1, le=32)
    """Drafts of each line or window for the guard to choose from."""
    temperature: float | None = Field(None, gt=0)
    """How freely a trained event model samples its words. By default, as suits the model."""
    words: Words = {}
    """For the guard: more phrases that report each type of event. Give it in a config file."""
    game: str | None = None
    """Whose lines to say, if the run knows several games. By default, told from the frames."""
    voice: Annotated[bool, AfterValidator(_can_speak)] = False
    """Also write each video with the lines spoken over it. Needs the `voice` extra."""
    voice_model: str = "en_US-ljspeech-medium"
    """A Piper voice, by its name or its .onnx file."""
    language: str = "en"
    """Which subtitles a log is aligned with, when it has several."""
    decoder: Decoder = "pyav"
    """The video decoder."""
    decoding: Literal["beam", "sample"] | None = None
    """How a trained event model picks its words. By default, as its run says."""
    data_dragon: Folder = None
    """A folder of Riot's Data Dragon files, which name champions and items."""


def resolve[S: Settings](
    kind: type[S],
    preset: str | None = None,
    config: PathLike | None = None,
    flags: Mapping[str, Any] | None = None,
) -> S:
    """The settings of a single command."""
    return validate(kind, chosen_values([kind], preset, config, flags or {})[0])


def part_of[S: Settings](settings: Settings, kind: type[S]) -> S:
    """Those of the settings that another kind has too."""
    return kind(**settings.model_dump(include=set(kind.model_fields)))


def chosen_values(
    kinds: list[type[Settings]],
    preset: str | None,
    config: PathLike | None,
    flags: Mapping[str, Any],
) -> list[Values]:
    """For each kind of settings, the values that the user chose. A key goes to all that know it."""
    presets = {name for kind in kinds for name in kind.presets}
    if preset is not None and preset not in presets:
        raise unknown("preset", preset, presets)
    file = read_config(config) if config is not None else {}
    tables = {stage: file.pop(stage) for stage in STAGES if isinstance(file.get(stage), dict)}
    for key in ("model", "space"):  # not settings: their commands read them
        file.pop(key, None)
    chosen = [dict(kind.presets.get(preset or "", {})) for kind in kinds]

    def apply(values: Mapping[str, Any], stage: str | None = None) -> None:
        every = zip(kinds, chosen, strict=True)
        takers = [(k, c) for k, c in every if stage in (None, k.stage, *k.other_stages)]
        known = {key for kind, _ in takers for key in kind.model_fields}
        for spelling, value in values.items():
            key = spelling.replace("-", "_")
            if takers and key not in known:
                raise unknown("setting", key, known)
            for kind, taken in takers:
                if key in kind.model_fields:
                    taken[key] = value

    if isinstance(file.get("words"), dict) and not any("words" in k.model_fields for k in kinds):
        del file["words"]  # one file serves every command
    apply(file)
    for stage, table in tables.items():
        apply(table, stage)
    apply(flags)
    return chosen


def named_model(model: str | None, config: PathLike | None) -> str | None:
    return model or (read_config(config).get("model") if config else None)


def read_config(config: PathLike) -> Values:
    try:
        return tomllib.loads(Location.of(config).read_text())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the config file {config}: {error}") from error


def validate[S: Settings](kind: type[S], values: Values) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise invalid_settings(error) from None


def invalid_settings(error: ValidationError) -> UsageError:
    faults = [
        (f"{fault['loc'][0]} = {fault['input']!r}: " if fault["loc"] else "")
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors()
    ]
    return UsageError("wrong setting " + "; ".join(faults))
