"""What `lpc commentate` reports."""

from collections.abc import Iterator
from dataclasses import dataclass

from lpc.files.text import counted
from lpc.outputs.summary import Problem, Result, first_few
from lpc.records import Usage

NO_USAGE = Usage()


@dataclass(frozen=True)
class Commentated(Result):
    folder: str
    lines: dict[str, int]  # by the stem of the files written
    problems: list[Problem]
    voiced: bool = False
    skipped: int = 0  # of the sources in `lines`, those that were already done
    usage: Usage = NO_USAGE

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.lines else 1

    def rows(self) -> Iterator[str]:
        yield (
            f"Wrote {counted(sum(self.lines.values()), 'line')} for "
            f"{counted(len(self.lines), 'source')} to {self.folder} (.srt, .vtt, "
            f".jsonl{', .voiced.*' * self.voiced})."
        )
        if self.usage != NO_USAGE:
            yield f"  It took {_spent(self.usage)}."
        if self.skipped:
            yield f"  {counted(self.skipped, 'source')} already done in this way"
        if silent := [stem for stem, count in self.lines.items() if not count]:
            yield (
                f"No line fitted {counted(len(silent), 'source')}. A higher --talkativeness, a "
                "larger --writer, or a model trained on more of that game, may find some:"
            )
            yield from first_few([f"  {stem}" for stem in silent])
        yield from map(str, self.problems)


@dataclass(frozen=True)
class Rehearsed(Result):
    """What a dry run found."""

    sources: int  # that are not done yet
    usage: Usage
    problems: list[Problem]

    def rows(self) -> Iterator[str]:
        yield f"Would commentate {counted(self.sources, 'source')}, with {_spent(self.usage)}."
        if self.usage.requests:
            yield "  The tokens are an estimate. Each answer is counted at its longest."
        yield from map(str, self.problems)


def _spent(usage: Usage) -> str:
    cached = f"; {counted(usage.cached, 'answer')} came from the cache" if usage.cached else ""
    return (
        f"{counted(usage.requests, 'request')} to a language model ({usage.prompt_tokens:,} "
        f"tokens in and {usage.completion_tokens:,} out{cached})"
    )
