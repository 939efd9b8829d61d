"""The narrator's story of a game: the calls as things happen, and analysis in between."""

from functools import partial

from lpc.games.agenda import Agenda, evidence_of
from lpc.games.league import ending, terms
from lpc.games.league.board import Board, Kill
from lpc.games.league.fights import FIGHT_SECONDS, Fight, join, verdict
from lpc.games.league.kills import KillCaller, ace
from lpc.games.league.objectives import ObjectiveCaller, grub_call
from lpc.games.league.roles import assign_roles
from lpc.games.league.terms import BUILDING, GAME_END, KILL, MONSTER, SPECIAL_KILL, VOIDGRUB
from lpc.games.league.topics import TOPICS
from lpc.games.narration import Weight, say
from lpc.games.storyteller import Storyteller
from lpc.records import Event, Match

# After a kill or inside a base, more may follow, so the analyst waits this long.
HOT_SECONDS = 7
BLIND_SECONDS = 75
SIEGE_SECONDS = {"base": 15, "inhibitor": 20, "Nexus": 40}
# A camp of Voidgrubs is called once: when it is cleared, or left alone for this long.
GRUBS_IN_CAMP, GRUB_SECONDS = 3, 60


def _settled_at(fight: Fight) -> float:
    return fight.end + (FIGHT_SECONDS if fight.kills[1:] else HOT_SECONDS)


class LeagueStory(Storyteller[Board]):
    def __init__(self, match: Match) -> None:
        self.board = board = Board(match)
        super().__init__(board, Agenda(TOPICS, usual_seconds=25 * 60))
        self.fights: list[Fight] = []
        self.killing, self.objectives = KillCaller(board), ObjectiveCaller(board, self.fights)
        self.uncalled: list[tuple[Kill, Fight]] = []
        self.grubs: list[Event] = []  # taken, and not called yet
        self.grubs_gone = 0
        self.announces_aces = False
        self.frames_seen = -1
        self.is_welcomed = False

    def catch_up(self) -> None:
        self.board.catch_up(self.now)
        if self.frames_seen != len(self.board.frames):
            self.frames_seen = len(self.board.frames)
            assign_roles(self.board)

    def has_time_for_analysis(self) -> bool:
        if not self.is_welcomed:
            self._welcome()
            return False
        board = self.board
        heard_at = max([board.heard_at, *(frame.time for frame in board.frames[-1:])])
        # In a timeline's gap, nothing is known. A saved Live Client log has only its events.
        is_blind = self.now - heard_at > (BLIND_SECONDS if board.context["gold"] else 600)
        is_hot = any(self.now <= _settled_at(fight) for fight in self.fights[-3:])
        return not (is_blind or is_hot or self._is_sieging())

    def _is_sieging(self) -> bool:
        return any(
            self.now - event.clock < seconds and word in (event.subject or "")
            for event in self.board.taken[-2:]
            for word, seconds in SIEGE_SECONDS.items()
        )

    def follow(self, event: Event) -> None:
        if self.is_over:
            return
        self.board.record(event)
        if event.type == KILL and event.target:
            kill = self.board.kills[-1]
            self.uncalled.append((kill, join(self.fights, kill)))
            self.at(self.now, self._call_kills)
        elif event.type == SPECIAL_KILL:
            self.announces_aces = True
            if event.subject == "KILL_ACE" and event.team:
                self.at(self.now, partial(self._call_ace, event))
        elif event.type == MONSTER and event.subject == VOIDGRUB:
            self._grub(event)
        elif event.type in (BUILDING, MONSTER) and event.team:
            self._call_kills()
            self.call(Weight.ESSENTIAL, self.objectives.call(event), [event])
        elif event.type == GAME_END:
            self._end(event)

    def close(self) -> None:
        winner = self.board.context["winner"]
        self._flush()
        if self.is_over:
            return
        if ending.is_cut_short(self.board) and (winner or self.board.context.get("ending")):
            wordings = "Our log ends here." + " {team} go on to win." * ending.has_result(
                self.board
            )
            phrase = say(wordings, team=self.board.sides.get(winner))
            self.call(Weight.ESSENTIAL, [phrase], [Event(self.now, GAME_END, team=winner)])
        elif winner or self.board.context.get("ending"):  # a V4 timeline has no event for the end
            self._end(Event(self.now, GAME_END, team=winner), is_logged=False)
        elif self.has_time_for_analysis():
            self.analyse()

    def _welcome(self) -> None:
        self.is_welcomed = True
        if self.board.blue.spoken.startswith(terms.BLUE):
            wordings = "We're loaded in, and the game is under way. | Here we go: the game is live."
        else:
            wordings = (
                "We're under way: {blue} on the blue side, {red} on the red. "
                "| It's {blue} on the blue side against {red} on the red, and we're live."
            )
        phrase = say(wordings, blue=self.board.blue, red=self.board.red)
        self.call(Weight.COLOUR, [phrase], [Event(0, "GAME_START")])

    def _call_kills(self) -> None:
        while self.uncalled:
            kill, fight = self.uncalled.pop(0)
            mutual = (
                (other, its_fight)
                for other, its_fight in self.uncalled
                if (other.killer, other.victim) == (kill.victim, kill.killer)
            )
            if pair := next(mutual, None):
                self.uncalled.remove(pair)
                phrases, events = self.killing.exchange(kill, pair[0]), [kill.event, pair[0].event]
            else:
                phrases, events = self.killing.call(kill, fight), [kill.event]
            if not (self.announces_aces or self.uncalled) and self.killing.is_ace(kill):
                phrases.append(ace(kill.victim.side.rivals))
            self.call(Weight.ESSENTIAL, phrases, events)
            self.at(_settled_at(fight), partial(self._sum_up, fight, fight.kills[-1], events))

    def _call_ace(self, event: Event) -> None:
        side = self.board.sides[event.team or ""]
        if len(side.rivals.players) == 5 and not self.is_over:
            self.call(Weight.ESSENTIAL, [ace(side)], [event])

    def _sum_up(self, fight: Fight, last: Kill, called: list[Event]) -> None:
        is_due = fight.kills[-1] is last and last.event in called and not self.is_over
        if is_due and not self._is_sieging() and (phrases := verdict(fight, self.board)):
            self.explain(Weight.COLOUR, phrases, fight.events)

    def _grub(self, event: Event) -> None:
        self.grubs_gone += 1
        self.grubs += [event] * bool(event.team)  # with no team, it despawned
        wait = GRUB_SECONDS if self.grubs_gone % GRUBS_IN_CAMP else 0
        for last in self.grubs[-1:]:
            self.at(self.now + wait, partial(self._call_grubs, last))

    def _call_grubs(self, last: Event) -> None:
        if self.grubs and self.grubs[-1] is last:
            self.call(Weight.ESSENTIAL, grub_call(self.grubs, self.board), self.grubs)
            self.grubs = []

    def _flush(self) -> None:
        self._call_kills()
        if self.grubs:
            self._call_grubs(self.grubs[-1])

    def _end(self, event: Event, is_logged: bool = True) -> None:
        self._flush()
        self.is_over = True
        winner = self.board.sides.get(event.team or self.board.context["winner"])
        self.call(Weight.ESSENTIAL, ending.result(self.board, winner, is_logged), [event])
        if winner and ending.is_decided(self.board, winner):
            for kind, phrase in ending.review(self.board, winner, self.fights):
                self.explain(Weight.SUMMARY, [phrase], [evidence_of(kind, phrase, self.now)])
