"""The command line: arguments to one call, and its result to stdout and an exit status."""

import json as json_format
import os
import sys
from typing import Annotated, Any, Literal

from cyclopts import App, CycloptsError, Parameter
from pydantic import ValidationError

import lpc
from lpc.errors import escaped
from lpc.files.text import clock
from lpc.garbage import collect_rarely
from lpc.interrupts import noting_interrupts
from lpc.models import MODELS
from lpc.records import Comment
from lpc.settings import (
    ClusterSettings,
    CommentateSettings,
    EvaluateSettings,
    IngestSettings,
    Settings,
    TrainSettings,
    TuneSettings,
    VoiceSettings,
    invalid_settings,
)

INTERRUPTED = "interrupted; repeat the command to go on from here"

app = App(
    name="lpc",
    help="Learn to commentate games. Add --verbose to any command to see Ray's logs.",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

Flags = Parameter(name="*", group="Settings")
Preset = Annotated[str | None, Parameter(help="Named settings, such as `paper`.")]
Config = Annotated[str | None, Parameter(help="A TOML file of settings. Flags override it.")]
Model = Annotated[
    str | None, Parameter(help=f"{', '.join(MODELS)}. By default, as the data needs.")
]
More = Annotated[str, Parameter(help="Any other setting in docs/commands.md or docs/models.md.")]
DryRun = Annotated[bool, Parameter(negative="", help="Only say what would be done.")]
JsonFlag = Annotated[bool, Parameter(negative="", help="Print JSON.")]
Video = Annotated[str | None, Parameter(help="The recording of one log.")]
Offsets = Annotated[
    list[str] | None,
    Parameter(
        negative="",
        allow_leading_hyphen=True,
        help="The recording's time at game time zero, such as 1:23. Repeat it for each period.",
    ),
]
Details = Annotated[str | None, Parameter(help="The details or lineups of one log.")]
Period = Annotated[int | None, Parameter(help="Take only this period of one log.")]
Several = Parameter(negative="", consume_multiple=True)
Unknown = Annotated[str, Parameter(show=False)]


class AsJson:
    def __init__(self, result: Any) -> None:
        self.result, self.exit_status = result, result.exit_status

    def __str__(self) -> str:
        return json_format.dumps(self.result.as_json(), indent=2)


def typed(settings: Settings | None) -> dict[str, Any]:
    """Only the flags that were given, so that they alone override a preset or a config file."""
    return settings.model_dump(exclude_unset=True) if settings else {}


@app.command(sort_key=0)
def demo(out: str, /) -> Any:
    """Run everything on the bundled sample, and say which files to open."""
    return lpc.demo(out)


@app.command(sort_key=1)
def run(
    source: str,
    out: str,
    /,
    *,
    model: Model = None,
    preset: Preset = None,
    config: Config = None,
    **more: More,
) -> Any:
    """Ingest, train, evaluate and commentate the test split. Takes those commands' settings."""
    return lpc.run(source, out, model=model, preset=preset, config=config, **more)


@app.command(sort_key=2)
def ingest(
    source: str,
    dataset: str,
    /,
    *,
    preset: Preset = None,
    config: Config = None,
    dry_run: DryRun = False,
    settings: Annotated[IngestSettings | None, Flags] = None,
    **more: Unknown,
) -> Any:
    """Read what is new or changed in a file, folder, glob or manifest into a dataset."""
    flags = {**typed(settings), **more}
    return lpc.ingest(source, dataset, preset=preset, config=config, dry_run=dry_run, **flags)


@app.command(sort_key=3)
def train(
    dataset: str,
    run: str,
    /,
    *,
    model: Model = None,
    preset: Preset = None,
    config: Config = None,
    settings: Annotated[TrainSettings | None, Parameter(show_default=False), Flags] = None,
    **more: More,
) -> Any:
    """Train a model into the folder RUN, or resume an interrupted training there."""
    flags = {**typed(settings), **more}
    return lpc.train(dataset, run, model=model, preset=preset, config=config, **flags)


@app.command(sort_key=4)
def evaluate(
    folders: Annotated[
        list[str], Parameter(help="One or more runs or folders of subtitles, then the dataset.")
    ],
    /,
    *,
    split: Literal["test", "validation", "all"] = "test",
    out: Annotated[str | None, Parameter(help="Where the report goes. [FOLDER/evaluation]")] = None,
    ratings: Annotated[
        list[str] | None, Several, Parameter(help="Exports of review pages, or a folder of them.")
    ] = None,
    json: JsonFlag = False,
    config: Config = None,
    settings: Annotated[EvaluateSettings | None, Flags] = None,
) -> Any:
    """Score runs or anyone's subtitles beside baselines, and write an HTML report."""
    *systems, dataset = folders
    options = {"out": out, "ratings": ratings or (), "config": config, **typed(settings)}
    result = lpc.evaluate(systems, dataset, split=split, **options)
    return AsJson(result) if json else result


@app.command(sort_key=5)
def commentate(
    source: Annotated[str, Parameter(allow_leading_hyphen=True)],
    out: str,
    /,
    *,
    run: Annotated[
        str | None, Parameter(help="The folder of a trained model. It works without one.")
    ] = None,
    video: Video = None,
    offset: Offsets = None,
    details: Details = None,
    period: Period = None,
    follow: Annotated[
        bool,
        Parameter(
            negative="", help="Cast live: SOURCE is a growing log, - or a Live Client's URL."
        ),
    ] = False,
    certificate: Annotated[
        str | None, Parameter(help="Riot's root certificate, for a Live Client's URL.")
    ] = None,
    config: Config = None,
    dry_run: DryRun = False,
    settings: Annotated[CommentateSettings | None, Flags] = None,
    **more: Unknown,
) -> Any:
    """Write timed commentary for each source, as SRT, WebVTT and JSON Lines."""
    flags = {**typed(settings), **more, "follow": follow, "certificate": certificate}
    flags |= {"video": video, "offset": offset, "details": details, "period": period}
    flags["on_line"] = show_line if follow else None
    return lpc.commentate(source, out, run=run, config=config, dry_run=dry_run, **flags)


def show_line(line: Comment) -> None:
    speaker = f"{line.speaker}: " if line.speaker else ""
    show(escaped(f"{clock(line.start)}  {speaker}{line.text}"))


@app.command(sort_key=5.5)
def voice(
    files: Annotated[
        list[str], Parameter(help="VIDEO SUBTITLES OUT, or SUBTITLES OUT for audio alone.")
    ],
    /,
    *,
    config: Config = None,
    settings: Annotated[VoiceSettings | None, Flags] = None,
) -> Any:
    """Speak any subtitle file over a video. OUT is a file or a folder."""
    if len(files) not in (2, 3):
        raise lpc.UsageError("give VIDEO SUBTITLES OUT, or SUBTITLES OUT for audio alone")
    *video, subtitles, out = files
    return lpc.voice(next(iter(video), None), subtitles, out, config=config, **typed(settings))


@app.command(sort_key=6)
def review(
    source: str,
    out: str,
    /,
    *,
    run: Annotated[
        list[str] | None, Several, Parameter(help="Trained models, or folders of commentary.")
    ] = None,
    share_hours: Annotated[
        float | None, Parameter(help="On S3: make links that anyone can open, for this long.")
    ] = None,
    reference: Annotated[
        str, Parameter(help="The name shown for the sources' subtitles.")
    ] = "human",
    video: Video = None,
    offset: Offsets = None,
    details: Details = None,
    period: Period = None,
    config: Config = None,
    **more: More,
) -> Any:
    """Write pages on which to watch, compare and rate commentary. Takes commentate's settings."""
    options: dict[str, Any] = {
        "share_hours": share_hours,
        "reference": reference,
        "config": config,
        **more,
    }
    options |= {"video": video, "offset": offset, "details": details, "period": period}
    return lpc.review(source, out, run=run or (), **options)


@app.command(sort_key=7)
def search(
    dataset: str,
    query: str = "",
    /,
    *,
    image: Annotated[str | None, Parameter(help="Find frames like this one instead.")] = None,
    only: Annotated[
        Literal["said", "events", "screen"] | None, Parameter(help="Where to look. [everywhere]")
    ] = None,
    top: Annotated[int, Parameter(help="How many moments.")] = 10,
    page: Annotated[str | None, Parameter(help="An HTML file to write, with thumbnails.")] = None,
    clips: Annotated[str | None, Parameter(help="A folder to cut the moments into.")] = None,
    json: JsonFlag = False,
) -> Any:
    """Find moments by what was said, what happened, or what is on screen."""
    result = lpc.search(dataset, query, image=image, only=only, top=top, page=page, clips=clips)
    return AsJson(result) if json else result


@app.command(sort_key=8)
def status(dataset: str, /) -> Any:
    """Say what a dataset holds, what failed and why, and what is stale."""
    return lpc.status(dataset)


@app.command(sort_key=9)
def cluster(
    dataset: str,
    out: str,
    /,
    *,
    split: Annotated[Literal["train", "all"], Parameter(help="What to fit on.")] = "train",
    preset: Preset = None,
    config: Config = None,
    settings: Annotated[ClusterSettings | None, Flags] = None,
    **more: Unknown,
) -> Any:
    """Group a dataset's moments by K-medoids, choosing K, and write a report."""
    flags = {**typed(settings), **more}
    return lpc.cluster(dataset, out, split=split, preset=preset, config=config, **flags)


@app.command(sort_key=10)
def tune(
    dataset: str,
    out: str,
    /,
    *,
    model: Model = None,
    preset: Preset = None,
    config: Config = None,
    settings: Annotated[TuneSettings | None, Flags] = None,
    **more: More,
) -> Any:
    """Search a model's settings, or resume a search. OUT/best is a run."""
    flags = {**typed(settings), **more}
    return lpc.tune(dataset, out, model=model, preset=preset, config=config, **flags)


@app.command(sort_key=11)
def reproduce(
    dataset: str, out: str, /, *, preset: Preset = "paper", config: Config = None, **more: More
) -> Any:
    """Print the first paper's Table 1 for a dataset, under its split and under ours."""
    return lpc.reproduce(dataset, out, preset=preset, config=config, **more)


@app.command(sort_key=12)
def remove(dataset: str, source: str, /, *, dry_run: DryRun = False) -> Any:
    """Take a source, or all in a folder, out of a dataset. The source's files stay."""
    return lpc.remove(dataset, source, dry_run=dry_run)


@app.command(sort_key=13)
def separate(
    dataset: str,
    source: str,
    /,
    *,
    undo: Annotated[bool, Parameter(negative="", help="Let lpc decide again.")] = False,
) -> Any:
    """Say that a source, or all in a folder, is no copy of any other, whatever lpc found."""
    return lpc.separate(dataset, source, undo=undo)


@app.command(sort_key=14)
def doctor(*paths: str) -> Any:
    """Say what lpc will use on this machine and what is wrong, and try the paths given."""
    return lpc.doctor(*paths)


def main(command: str | None = None) -> int:
    """Runs the command line, or with `command` that one command's arguments."""
    collect_rarely()
    arguments = [*([command] if command else []), *sys.argv[1:]]
    if "--verbose" in arguments:
        arguments.remove("--verbose")
        os.environ["LPC_VERBOSE"] = "1"
    with noting_interrupts() as interrupted:
        try:
            result = app(arguments, exit_on_error=False, print_error=False)
        except BaseException as error:
            # A library may turn the interrupt into another error, or fail as it cleans up.
            if interrupted.is_set() or isinstance(error, KeyboardInterrupt):
                return fail(INTERRUPTED, 130)
            if isinstance(error, CycloptsError):
                invalid = error.__cause__ or error.__context__
                return fail(
                    invalid_settings(invalid) if isinstance(invalid, ValidationError) else error, 2
                )
            if isinstance(error, lpc.LpcError | OSError):
                return fail(error, getattr(error, "exit_status", 1))
            raise
    if result is not None:
        show(str(result))
    return int(getattr(result, "exit_status", 0))


def show(text: str) -> None:
    encoding = sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def fail(message: object, exit_status: int) -> int:
    print(escaped(f"lpc: {message}", "\n"), file=sys.stderr)
    return exit_status
