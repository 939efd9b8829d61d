"""The narrator's story of a game: its fights, its objectives and its economy, each told apart."""

from collections.abc import Iterator

from lpc.games.league.economy import gold_beats, item_beats
from lpc.games.league.fights import Fights
from lpc.games.league.objectives import Objectives
from lpc.games.league.terms import BLUE, GAME_END, KILL, RED
from lpc.games.narration import Beat, Weight, aside, listed, say
from lpc.records import Event, Match

LINE_UP_SECONDS = 12


class LeagueStory:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.spoken = match.spoken_names()

    def beats(self) -> Iterator[Beat]:
        match = self.match
        ending = next((event for event in match.events if event.type == GAME_END), None)
        ending = ending or Event(match.end, GAME_END, team=match.context["winner"])
        told = [
            *self._opening(),
            *Fights(match, self.spoken).beats(),
            *Objectives(match, self.spoken).beats(),
            *gold_beats(match, self.spoken),
            *item_beats(match, self.spoken),
        ]
        if not ending.team:
            yield from told
            if ending in match.events:  # the log says that it is over, but not who won
                last = max(ending.clock, *(beat.time for beat in told))
                yield Beat(last, Weight.ESSENTIAL, [say("And that's the game!")], [ending])
            return
        for beat in told:  # what was waiting for more to happen is said before the result
            if beat.time < ending.clock:
                yield beat
            elif beat.weight == Weight.ESSENTIAL:
                latest = max(event.clock for event in beat.evidence)
                yield Beat(max(ending.clock, latest), beat.weight, beat.phrases, beat.evidence)
        yield self._result(ending)

    def _opening(self) -> Iterator[Beat]:
        start = [Event(0, "GAME_START")]
        blue, red = self.spoken[BLUE], self.spoken[RED]
        if blue.startswith(BLUE):
            wordings = "We're loaded in, and the game is under way. | Here we go: the game is live."
        else:
            wordings = (
                "We're under way: {blue} on the blue side, {red} on the red. "
                "| It's {blue} in blue against {red} in red, and we're live."
            )
        yield Beat(0, Weight.COLOUR, [say(wordings, blue=blue, red=red)], start)
        for turn, side in enumerate((BLUE, RED), 1):
            picks = [player.character for player in self.match.players if player.team == side]
            if picks and all(picks):
                wordings = "{team} have drafted {picks}. | For {team}, it's {picks}."
                phrase = say(wordings, team=self.spoken[side], picks=listed(list(map(str, picks))))
                yield Beat(turn * LINE_UP_SECONDS, Weight.COLOUR, [phrase], start)

    def _result(self, ending: Event) -> Beat:
        kills = [event.team for event in self.match.events if event.type == KILL and event.team]
        ours = kills.count(ending.team or "")
        # A log does not tell a surrender from a fallen Nexus, so neither is claimed.
        wordings = (
            "And that's the game! {team} win it in {minutes} minutes. "
            "| It's over! {team} take the win after {minutes} minutes."
        )
        phrases = [
            say(wordings, team=self.spoken[ending.team or ""], minutes=round(ending.clock / 60)),
            aside(
                "They finish with {ours} kills to {theirs}.", ours=ours, theirs=len(kills) - ours
            ),
        ]
        return Beat(max(ending.clock, self.match.end), Weight.ESSENTIAL, phrases, [ending])
