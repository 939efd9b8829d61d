"""The narrator: commentary from a log alone, by each game's rules. It needs no training."""

from collections.abc import Iterator

from lpc.commentary.moments import BeatMoment
from lpc.commentary.phrasing import Phraser
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.games import game_named
from lpc.records import Match, digest

# Further behind the play than this, the narrator keeps to the facts.
HURRY_SECONDS = 6


class Narrator(Writer):
    kinds = ("events",)
    needs = "event logs"
    by = "narrator"

    def write(self, moments: list[BeatMoment], context: Context) -> list[Iterator[Candidate]]:
        match = context.timeline.log
        phraser = context.keep(_phraser_for, match)

        def line(moment: BeatMoment) -> Iterator[Candidate]:
            hurried = context.now - moment.happened_at > HURRY_SECONDS
            if text := phraser.line(moment.beat, hurried):
                yield Candidate(text, [event.as_evidence(match.timing) for event in moment.events])

        return list(map(line, moments))


def _phraser_for(match: Match) -> Phraser:
    """Seeded by what is known at the first event, so that the rest of the log changes no word."""
    first = match.events[0]
    roster = [player.name for player in match.players]
    return Phraser(
        digest(roster if game_named(match.game).has_roster else first.players, first.clock)
    )
