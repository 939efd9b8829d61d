"""decord as the decoder: the reference for tests and benchmarks, and slower than the default."""

from collections.abc import Iterator

from PIL import Image

from lpc import extras
from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.sources.video.container import Video, shown_at
from lpc.sources.video.selection import Sampler


def sample(
    file: Location, video: Video, sampler: Sampler, shorter_side: int, threads: int
) -> Iterator[tuple[float, Image.Image]]:
    extras.require("decord")
    import decord

    # decord reports neither the player's clock nor a cut-off file, so the headers supply both.
    packets = (packet for packet in video.packets() if not packet.is_discard)
    times = sorted(video.seconds(shown_at(p)) for p in packets)
    if video.clock and (time := video.clock.first_break) is not None:
        raise SourceError(
            f"its clock restarts or jumps at {time:.1f} s, which decord cannot follow; "
            "use --decoder pyav"
        )
    indices = range(len(times))
    # The last index written to a slot stays: its last frame on a grid, otherwise its first.
    chosen = {sampler.slot(times[i]): i for i in (indices if sampler.exact else reversed(indices))}
    context = video.stream.codec_context
    try:
        # Given anything but a local path, decord holds the whole file in memory.
        with file.as_local() as path:
            reader = decord.VideoReader(path, num_threads=threads)
        for index in sorted(i for i in chosen.values() if i < len(reader) and times[i] >= 0):
            image = Image.fromarray(reader[index].asnumpy())
            width, height = video.stored_size(shorter_side)
            turned = image.size != (context.width, context.height) and image.width == context.height
            size = (height, width) if turned else (width, height)
            yield times[index], image.resize(size, Image.Resampling.BOX)
    except (decord.DECORDError, RuntimeError) as error:
        raise SourceError(
            f"decord cannot decode this {context.codec.canonical_name} video; use --decoder pyav"
        ) from error
