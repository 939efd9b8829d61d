"""Each event of a game as a sentence, with where it was and the kills after it."""

from collections.abc import Iterator

from lpc.games.league import terms
from lpc.games.league.board import Board, Kill, Player, position_of
from lpc.games.league.kills import MULTI_KILLS, KillCaller
from lpc.games.league.objectives import is_steal
from lpc.games.league.places import SIZE
from lpc.games.league.terms import BARON, BUILDING, ELDER, GAME_END, KILL, MONSTER, SPECIAL_KILL
from lpc.games.narration import capitalised, listed
from lpc.games.plays import Play, joined, plain_play
from lpc.records import Event, Match

OTHER_WORDS = {
    "tower": "turret",
    "inhibitor": "inhib",
    "dragon": "drake",
    "baron": "nashor",
    "voidgrub": "grub",
}
# A sketch of Summoner's Rift, as SVG paths in a square of 100. Blue's base is at the lower left.
RIFT = {
    "river": "M14 14 Q38 32 50 50 T86 86",
    "lanes": "M8 92 V20 Q8 8 20 8 H92 V80 Q92 92 80 92 Z L92 8",
    "first": "M0 100 V70 A30 30 0 0 1 30 100 Z",
    "second": "M100 0 V30 A30 30 0 0 1 70 0 Z",
}


def plays(match: Match, routine: frozenset[str]) -> Iterator[Play]:
    teller = _Teller(match)
    for event in match.events:
        if event.type in routine:
            continue
        board = teller.board
        board.catch_up(event.clock)
        board.record(event)
        if play := teller.play(event):
            place = position_of(event) if board.rules.on_rift else None
            yield play._replace(
                score=(board.blue.kills, board.red.kills) if board.is_whole else None,
                position=place and (100 * place[0] / SIZE, 100 - 100 * place[1] / SIZE),
            )


def _called(player: Player | None) -> str:
    return joined(player.name, player.spoken, player.champion) if player else ""


class _Teller:
    """The board already has each event that it is given."""

    def __init__(self, match: Match) -> None:
        self.board, self.names = Board(match), match.spoken_names()
        self.kills = KillCaller(self.board)
        self.sides = {player.name: player.team for player in match.players}
        self.announces_aces = any(event.type == SPECIAL_KILL for event in match.events)

    def play(self, event: Event) -> Play | None:
        team, actor = self.names.get(event.team or ""), self.board.players.get(event.actor)
        if event.type == KILL and event.target:
            return self._kill(self.board.kills[-1], team)
        if event.type in (BUILDING, MONSTER):  # with no team, a monster despawned
            return self._objective(event, team, actor) if team else None
        if event.type == SPECIAL_KILL:  # its other kinds are told with their kill
            ace = Play(event, f"An ace for {team}.", event.team, (f"ace {team}",), is_key=True)
            return ace if event.subject == "KILL_ACE" and team else None
        if event.type == GAME_END and team:
            return Play(event, f"{team} win.", event.team, (f"win end {team}",), is_key=True)
        what = event.type.replace("WARD_KILL", "ward cleared").replace("_DESTROYED", " taken")
        return plain_play(event._replace(type=what), self.names, _called(actor))._replace(
            event=event
        )

    def _kill(self, kill: Kill, team: str | None) -> Play:
        killer, victim, where = kill.killer, kill.victim, self.board.where(kill.position)
        death = joined("death dies died", _called(victim))
        if killer is None:
            return Play(kill.event, f"{victim.billed} dies{where}.", None, (death,), "executed")
        run = self.kills.chain(kill)
        key = {
            "First blood": self.kills.is_first(kill),
            "An ace": not self.announces_aces and self.kills.is_ace(kill),
            MULTI_KILLS.get(run, ""): run in MULTI_KILLS,
        }
        feats = [feat for feat, holds in key.items() if holds]
        is_key = bool(feats) and feats != [MULTI_KILLS[2]]
        feats += ["A shutdown"] * self.kills.is_shutdown(kill)
        helped = f", with {listed(kill.helpers)}" if kill.helpers else ""
        sentence = joined(
            f"{killer.billed} kills {victim.billed}{where}{helped}.", *(f"{f}." for f in feats)
        )
        named = joined(*feats).replace("First blood", "firstblood")
        words = joined("kill", _called(killer), team, named, not kill.helpers and "solo")
        related = joined(_called(victim), where.replace(" pit", "pit"), *map(_called, kill.helpers))
        return Play(kill.event, sentence, kill.event.team, (words, death), related, is_key=is_key)

    def _objective(self, event: Event, team: str, actor: Player | None) -> Play:
        subject, it = event.subject or "", terms.with_article(event.subject)
        if is_stolen := event.type == MONSTER and is_steal(event, self.sides):
            sentence = f"{actor} steals {it} for {team}."
        else:
            sentence = f"{actor} takes {it} for {team}." if actor else f"{team} take {it}."
        kind = next((word for word in OTHER_WORDS if word in subject.lower()), subject.lower())
        earlier = sum(len(side.took(kind)) for side in self.board.sides.values()) - 1
        words = joined(
            subject,
            OTHER_WORDS.get(kind),
            is_stolen and "steal stolen",
            self.board.is_whole and not earlier and "first",
            _called(actor),
            team,
        )
        is_key = is_stolen or subject in (BARON, ELDER) or "inhibitor" in subject
        related = "kill take taken slain destroyed objective"
        return Play(event, capitalised(sentence), event.team, (words,), related, is_key=is_key)
