"""`lpc demo`: the whole pipeline on the bundled sample."""

from dataclasses import replace
from importlib import resources

from lpc.commands.evaluate import Evaluated
from lpc.commands.review import review
from lpc.commands.run import Chain, run
from lpc.files.location import Location, PathLike

REFERENCE = "generated captions"


def demo(out: PathLike) -> Chain:
    """`run` on the bundled sample: recorded gameplay and simulated matches."""
    sample = str(resources.files("lpc") / "sample")
    chain = run(sample, out, reference=REFERENCE)
    folder = Location.of(out)
    reviewed = review(sample, folder / "review", run=folder / "commentary", reference=REFERENCE)
    notes = [
        "",
        "The captions are generated and the matches simulated: these scores only show it works.",
        "Reports:",
        *(f"  {stage.report}" for stage in chain.stages if isinstance(stage, Evaluated)),
        *reviewed.rows(),
    ]
    return replace(chain, notes=notes)
