"""The narrator: commentary from a log alone, by each game's rules. It needs no training."""

from collections.abc import Iterator

from lpc.commentary.moments import BeatMoment
from lpc.commentary.phrasing import Phraser
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.games import game_named
from lpc.games.narration import Beat, SumsUp, Weight
from lpc.records import Match, digest

# Further behind the play than this, the narrator keeps to the facts, or sums them up.
HURRY_SECONDS = 6
PROMPT_SECONDS, TRIES = 1, 2


class Narrator(Writer):
    kinds = ("events",)
    needs = "event logs"
    by = "narrator"

    def write(self, moments: list[BeatMoment], context: Context) -> list[Iterator[Candidate]]:
        match = context.timeline.log
        phraser = context.keep(_phraser_for, match)

        def line(moment: BeatMoment) -> Iterator[Candidate]:
            if moment.events and all(id(event) in context.told for event in moment.events):
                return
            is_behind = context.now - moment.happened_at > HURRY_SECONDS
            beat = (is_behind and _summary(moment, context)) or moment.beat
            hurried = is_behind or _is_overtaken(moment, context)
            evidence = [event.as_evidence(match.timing) for event in beat.evidence]
            speaker = beat.speaker if context.settings.casters > 1 else None
            for _ in range(TRIES):  # pacing passes over a line that is too like an earlier one
                if text := phraser.line(beat, hurried, context.settings.censor):
                    yield Candidate(text, evidence, speaker=speaker)

        return list(map(line, moments))


def _is_overtaken(moment: BeatMoment, context: Context) -> bool:
    """Whether a later major event is already waiting to be called."""
    if moment.beat.weight < Weight.ESSENTIAL or context.now - moment.happened_at <= PROMPT_SECONDS:
        return False
    game = game_named(context.timeline.log.game)
    since = context.timeline.events_during(moment.happened_at, context.now)
    return any(game.facts(event) and event not in moment.events for event in since)


def _summary(moment: BeatMoment, context: Context) -> Beat | None:
    """One beat for all the major events that are waiting, if the game can sum them up."""
    game = game_named(context.timeline.log.game)
    if moment.beat.weight < Weight.ESSENTIAL or not isinstance(game, SumsUp):
        return None
    since = context.timeline.events_during(moment.happened_at, context.now)
    waiting = {id(e): e for e in (*moment.events, *since) if game.facts(e)}
    events = [event for key, event in waiting.items() if key not in context.told]
    if len(events) < 2:
        return None
    context.told.update(waiting)
    return Beat(
        events[-1].clock, Weight.ESSENTIAL, game.sum_up(events, context.timeline.log), events
    )


def _phraser_for(match: Match) -> Phraser:
    """Seeded by what is known at the first event, so that the rest of the log changes no word."""
    first = match.events[0]
    roster = [player.name for player in match.players]
    return Phraser(
        digest(roster if game_named(match.game).has_roster else first.players, first.clock)
    )
