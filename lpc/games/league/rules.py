"""The rules that differ between patches and modes. What is not known for one is None."""

from dataclasses import dataclass

from lpc.games.league.terms import CLASSIC, MONSTER
from lpc.records import Match

BARON_BUFF_SECONDS = 180
DRAGONS_FOR_SOUL = 4
NEXUS_TOWER_RESPAWN = 180
# Before dragon souls, a dragon that spawned after this could be an Elder, on another timer.
OLD_ELDER_FROM = 35 * 60

Patch = tuple[int, int]
# Seconds, from each patch on.
Timers = list[tuple[Patch, int | None]]
FIRST_DRAGON: Timers = [((3, 0), 150), ((8, 23), None), ((9, 1), 300)]
NEXT_DRAGON: Timers = [((3, 0), 360), ((8, 23), None), ((9, 1), 300)]
FIRST_BARON: Timers = [((3, 0), 900), ((4, 20), 1200), ((15, 1), 1500), ((16, 1), None)]
NEXT_BARON: Timers = [((3, 0), 420), ((8, 1), None), ((9, 2), 360)]
FIRST_HERALD: Timers = [((9, 23), 480), ((14, 1), None)]
ELDER: Timers = [((9, 23), 360)]


@dataclass(frozen=True)
class Rules:
    patch: Patch | None
    is_classic: bool
    on_rift: bool
    is_recent: bool  # from the patch that brought dragon souls
    has_usual_timers: bool

    @classmethod
    def of(cls, match: Match) -> Rules:
        """A match that an earlier release stored has no patch, mode or map."""
        context, patch = match.context, match.context.get("patch")
        mode = context.get("mode", CLASSIC * any(event.type == MONSTER for event in match.events))
        on_rift = context.get("on_rift", False)
        return cls(
            (patch[0], patch[1]) if patch else None,
            mode == CLASSIC,
            on_rift,
            context["souls"],
            mode == CLASSIC and on_rift and context.get("is_mode_stated", False),
        )

    def seconds(self, timers: Timers) -> int | None:
        """With no patch, a recent game still has the timers that no recent patch has changed."""
        if not (self.has_usual_timers and (self.patch or self.is_recent)):
            return None
        if self.patch is None:
            return timers[-1][1] if timers[-1][0] <= (9, 23) else None
        return next((seconds for since, seconds in reversed(timers) if since <= self.patch), None)

    @property
    def has_souls(self) -> bool:
        return self.is_recent and self.is_classic

    @property
    def baron_empowers_minions(self) -> bool:
        return self.patch >= (4, 20) if self.patch else self.is_recent

    @property
    def nexus_towers_may_return(self) -> bool:
        return self.patch >= (15, 1) if self.patch else self.is_recent
