"""Checks of the sentences that report events: kills, fights, objectives and the result."""

import re
from collections import Counter
from typing import Any

from benchmarks.audit.game import Json
from benchmarks.audit.reading import Claim

VERBS = r"(?:kills|takes down|picks off|finishes off|cuts down|shuts down|catches)"
OBJECTIVE = re.compile(
    r"(?:top|mid|bot) (?:\w+ tower|inhibitor)|Nexus tower|Baron|Rift Herald|\w+ Dragon|dragon"
)
SPELLS = {"Teleport": 12, "Ignite": 14, "Exhaust": 3, "Cleanse": 1, "Ghost": 6, "Barrier": 21}


def about(amount: float, said: int) -> bool:
    return abs(amount - said) <= 50


def end_of_minute(minute: int) -> float:
    return 60 * minute + 59.99


def _kills(c: Claim) -> list[Json]:
    return [kill for clock in sorted(set(c.clocks)) for kill in c.game.kills(clock, clock)]


def kill(c: Claim) -> bool:
    if c.has(r"find <P>, and <P> gets"):
        pairs, helpers = [(c.P[1], c.P[0])], []
    elif c.has("gank from <P>"):
        pairs, helpers = [(c.P[1], c.P[2])], c.P[:1]
    elif len(re.findall(VERBS, c.masked)) == 2:
        pairs, helpers = [(c.P[0], c.P[1]), (c.P[2], c.P[3])], []
    else:
        pairs, helpers = [(c.P[0], c.P[1])], c.P[2:]
    kills = {(kill["killerId"], kill["victimId"]): kill for kill in _kills(c)}
    first, *_ = (kills[pair] for pair in pairs)
    assists = first.get("assistingParticipantIds", [])
    earlier = [k for k in c.game.kills(c.t - 0.001) if k["killerId"]]
    return (
        set(helpers) <= set(assists)
        and set(c.T) <= {c.game.team_of(pairs[0][0])}
        and c.N in ([], [len(assists) + 1])
        and c.is_at(first["position"])
        and not (assists and c.has("solo|single-handed|no team-mate"))
        and not (earlier and "irst blood" in c.text)
    )


def multi_kill(c: Claim) -> bool:
    killer = c.P[0] if c.P else next(k["killerId"] for k in _kills(c) if k["killerId"] in c.earlier)
    times = [k["timestamp"] for k in c.game.kills(c.t) if k["killerId"] == killer]
    run = 0
    for before, time in zip([-(10**6), *times], times, strict=False):
        run = run + 1 if time - before <= (30_000 if run == 4 else 10_000) else 1
    same_instant = times.count(round(c.t * 1000))
    return run - same_instant < c.N[0] <= run and same_instant > 0


def ace(c: Claim) -> bool:
    fallen = {kill["victimId"] for kill in c.game.kills(c.t, c.t - 70)}
    return fallen >= set(c.game.members(300 - c.T[0]))


def revenge(c: Claim) -> bool:
    death = [kill for kill in c.game.kills(c.t) if kill["victimId"] == c.P[0]][-1]
    return [death["killerId"], death["timestamp"] // 60_000] == [c.P[1], *c.N]


def fight_score(c: Claim) -> bool:
    losses = Counter(c.game.team_of(kill["victimId"]) for kill in _kills(c))
    team = c.team or 100
    return [losses[300 - team], losses[team]] == c.N


def bounties(c: Claim) -> bool:
    kills = [k for k in _kills(c) if k["killerId"] and c.game.team_of(k["victimId"]) == c.T[0]]
    return about(sum(k["bounty"] + k.get("shutdownBounty", 0) for k in kills), c.N[0])


def damage_share(c: Claim) -> bool:
    dealt = Counter[int]()
    for kill in _kills(c):
        for hit in kill["victimDamageReceived"]:
            if hit["participantId"] and c.game.team_of(kill["victimId"]) != c.game.team_of(c.a):
                dealt[hit["participantId"]] += sum(v for k, v in hit.items() if "Damage" in k)
    return [round(100 * dealt[c.a] / dealt.total())] == c.N


def objective(c: Claim) -> bool:
    (said,) = OBJECTIVE.findall(c.masked)
    return any(
        (team, what) == (c.T[0], said) and c.P in ([], [event["killerId"]]) and not c.N
        for team, what, event in c.game.objectives(c.t, c.t)
    )


def taker(c: Claim) -> int:
    return c.game.objectives(c.t, c.t)[0][0]


def dragons(c: Claim) -> bool:
    ours, theirs = (c.game.total(team, "dragon", c.t) for team in (taker(c), 300 - taker(c)))
    said = c.N or [3 if c.has("(?i)soul point") else 1 if c.has("first") else 4]
    return [ours] == said and c.T in ([], [taker(c)]) and (ours == theirs or not c.has("each"))


def turning_point(c: Claim) -> bool:
    when, until, gain = c.N
    start, end = 60 * when, end_of_minute(when)
    if c.has("the Baron"):
        taken = c.game.objectives(end, start)
        moments = [e for team, what, e in taken if (team, what) == (c.T[0], "Baron")]
    else:
        moments = [kill for kill in c.game.kills(end, start) if c.is_at(kill["position"])]
    times = (frame["timestamp"] / 1000 for frame in c.game.frames)
    return any(
        about(c.game.lead(c.T[0], time) - c.game.lead(c.T[0], e["timestamp"] / 1000), gain)
        for time in times
        for e in moments
        if time // 60 == until
    )


def never_behind(c: Claim) -> bool:
    times = [frame["timestamp"] / 1000 for frame in c.game.frames]
    since = [time for time in times if 60 * c.N[0] <= time <= c.t]
    was_behind = c.game.lead(c.T[0], since[0] - 1) <= 0
    return was_behind and all(c.game.lead(c.T[0], time) > 0 for time in since)


def line_up(c: Claim) -> bool:
    return c.game.members(c.T[0]) == c.P


def bans(c: Claim) -> bool:
    (team,) = (team for team in c.game.details["teams"] if team["teamId"] == c.T[0])
    known = set(c.game.champions.values())
    return [ban["championId"] for ban in team["bans"] if ban["championId"] in known] == c.C


def spell(c: Claim) -> bool:
    (key,) = (key for name, key in SPELLS.items() if c.has(name))
    carriers = [n for n, p in c.game.people.items() if key in (p["spell1Id"], p["spell2Id"])]
    return (carriers, []) == (c.P, c.N) or ([], [len(carriers)]) == (c.P, c.N)


RULES: list[tuple[str, Any]] = [
    (rf"{VERBS} <P>|gets the kill|solo kill", kill),
    (
        r"<P> is executed",
        lambda c: any(
            [k["victimId"]] == c.P and not k["killerId"] and c.is_at(k["position"])
            for k in _kills(c)
        ),
    ),
    (r"(?:double|triple|quadra) kill|pentakill", multi_kill),
    (r"an ace", ace),
    (r"streak of \w+ for|streak ends", lambda c: [c.game.streak(c.a, c.t - 0.001)] == c.N),
    (r"without dying|on a streak", lambda c: [c.game.streak(c.a, c.t)] == c.N),
    (r"revenge", revenge),
    (r"\w+ for (?:nothing|one|two|three|four|five)\b", fight_score),
    (r"in bounties", bounties),
    (r"percent of the damage", damage_share),
    (
        r"\b(?:takes?|falls to|knock down|break|brings down|goes to|secures?|claim|last hit"
        r"|snatches|steals)\b",
        objective,
    ),
    (
        r"have super minions to deal|to defend against the buff|to fight into",
        lambda c: [300 - taker(c)] == c.T,
    ),
    (r"[Ss]oul point|the soul!|each\.|dragon for <T>\.", dragons),
    (r"on the blue side", lambda c: c.T == [100, 200]),
    (r"line up with|have drafted|^For <T>, it's", line_up),
    (r"banned|The bans", bans),
    (r"on patch", lambda c: list(map(int, c.game.details["gameVersion"].split(".")[:2])) == c.N),
    ("|".join(SPELLS), spell),
    (
        r"<T> (?:win it in|take the win after)",
        lambda c: ([c.game.winner], [c.game.seconds // 60]) == (c.T, c.N),
    ),
    (r"<T> go on to win|<T> take the win\.", lambda c: [c.game.winner] == c.T),
    (r"turning point", turning_point),
    (r"never gave that lead back", never_behind),
    (
        r"player of the game",
        lambda c: (
            c.T == [c.game.winner] == [c.game.team_of(c.a)] and c.game.record(c.a, c.t) == c.N
        ),
    ),
]
