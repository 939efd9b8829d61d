"""Whether the times of a subtitle file can belong to its recording."""

from collections.abc import Sequence

MISFIT = "its subtitles are not of this recording, or are shifted"


def all_past_the_end(starts: Sequence[float], duration: float) -> str | None:
    if not starts or starts[0] < duration:
        return None
    return (
        f"{MISFIT}: they begin at {starts[0]:.0f} s, and it ends at {duration:.0f} s, "
        "so they are left out"
    )


def most_past_the_end(starts: Sequence[float], duration: float) -> str | None:
    late = sum(start >= duration for start in starts)
    if 2 * late <= len(starts):
        return None
    return f"{late} of its {len(starts)} lines begin after its end, at {duration:.0f} s"
