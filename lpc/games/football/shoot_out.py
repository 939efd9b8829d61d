"""Calls a penalty shoot-out, with its score and its winner."""

from collections import Counter

from lpc.games.football.board import Board, Side
from lpc.games.narration import Phrase, say
from lpc.records import Event

ROUNDS = 5


class ShootOut:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.taken, self.scored = Counter[Side](), Counter[Side]()

    def kick(self, event: Event) -> list[Phrase]:
        who = self.board.cast_of(event)
        self.taken[who["team"]] += 1
        self.scored[who["team"]] += event.subject == "Goal"
        if event.subject == "Goal":
            wordings = "{a} puts the penalty away. | {a} converts the penalty for {team}."
        elif (event.subject or "").startswith("Saved"):
            wordings = "{a}'s penalty is saved! | The penalty from {a} is kept out!"
        else:
            wordings = "{a} misses the penalty!"
        fields = self._standing()
        if self._is_decided():
            standing = "{leader} win {high}-{low} on penalties!"
        elif fields["high"] == fields["low"]:
            standing = "It's {high}-{low} in the shoot-out."
        else:
            standing = "{leader} lead the shoot-out {high}-{low}. | It's {high}-{low} to {leader}."
        return [say(wordings, **who), say(standing, **fields)]

    def result(self) -> Phrase:
        fields = self._standing()
        if not self._is_decided():
            return say("And that ends the shoot-out.")
        return say("It's all over, and {leader} have won {high}-{low} on penalties.", **fields)

    def _standing(self) -> dict[str, object]:
        leader = max(self.board.sides.values(), key=self.scored.__getitem__)
        return {"leader": leader, "high": self.scored[leader], "low": self.scored[leader.rivals]}

    def _is_decided(self) -> bool:
        rounds = max([ROUNDS, *self.taken.values()])
        return any(
            self.scored[side] > self.scored[side.rivals] + rounds - self.taken[side.rivals]
            for side in self.board.sides.values()
        )
