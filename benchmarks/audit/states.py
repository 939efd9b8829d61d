"""Checks of the sentences that describe the state of play."""

import math
import re
from typing import Any

from benchmarks.audit.calls import about, end_of_minute
from benchmarks.audit.reading import Claim

PAIRS = ("top laners", "junglers", "mid laners", "bot laners", "supports")
MONSTERS = {"dragon": "DRAGON", "Dragon": "DRAGON", "Baron": "BARON_NASHOR", "Herald": "RIFTHERALD"}


def minute(c: Claim) -> int:
    """Of the latest frame."""
    return int(c.game.frame(c.t)["timestamp"] // 60_000)


def are_opponents(c: Claim) -> bool:
    a, b = c.P[:2]
    return c.game.team_of(a) != c.game.team_of(b)


def gap(c: Claim, key: str, time: float | None = None) -> int:
    a, b = (c.game.stat(player, key, c.t if time is None else time) for player in c.P)
    return int(a - b)


def matchup(c: Claim) -> bool:
    """A log has no roles, but junglers kill monsters, and supports kill few minions."""
    late = min(c.game.frames[-1]["timestamp"] / 1000, 900)
    for player in c.P:
        mates = c.game.members(c.game.team_of(player))
        jungler = max(mates, key=lambda n: c.game.stat(n, "jungleMinionsKilled", late))
        support = min(mates, key=lambda n: c.game.stat(n, "cs", late))
        if (player == jungler, player == support) != (c.has("junglers"), c.has("supports")):
            return False
    return are_opponents(c)


def farm_trend(c: Claim) -> bool:
    before, when, *now = c.N
    sign = -1 if c.has("behind|trailed") else 1
    is_caught_up = sign < 0 and gap(c, "cs") >= 0
    was = sign * gap(c, "cs", end_of_minute(when))
    return was == before and ([gap(c, "cs")] == now or is_caught_up)


def farm(c: Claim) -> bool:
    record = c.game.record(c.a, c.t)
    is_best = all(c.game.stat(n, "cs", c.t) <= c.game.stat(c.a, "cs", c.t) for n in c.game.people)
    return (
        [*record[: 3 * c.has("/")], c.game.stat(c.a, "cs", c.t), minute(c)] == c.N
        and c.T in ([], [c.game.team_of(c.a)])
        and (is_best or not c.has("Nobody has farmed|tops|best farm"))
        and not (any(record) and c.has("trouble|quiet|stuck to"))
    )


def roles_ahead(c: Claim) -> bool:
    """Roles are not in the log, so some pairing of the two teams must give that count."""
    ours, theirs = (
        sorted(c.game.stat(n, "totalGold", c.t) for n in c.game.members(team))
        for team in (c.T[0], 300 - c.T[0])
    )
    n = c.N[0] if c.N else 5
    return all(a > b for a, b in zip(ours[5 - n :], theirs[:n], strict=True)) and c.N[1:] in (
        [],
        [5],
    )


def tallies(c: Claim) -> bool:
    found = re.findall(r"(\d+) (kill|tower|dragon|plate)s?(?: to (\d+))?", c.masked)
    return len(c.N) == sum(1 + bool(theirs) for _, _, theirs in found) and all(
        c.game.total(c.team, noun, c.t) == int(ours)
        and (not theirs or c.game.total(300 - c.team, noun, c.t) == int(theirs))
        and c.T[1:] in ([], [300 - c.team])
        for ours, noun, theirs in found
    )


def lead(c: Claim) -> bool:
    amount = re.findall(r"([\d,]+) gold", c.masked)[0].replace(",", "")
    rest = [n for n in c.N if n != int(amount)]
    sign = -1 if c.has("trail") else 1
    return about(sign * c.game.lead(c.T[0], c.t), int(amount)) and rest in ([], [minute(c)])


def swing(c: Claim) -> bool:
    change, span, now = c.N
    then = end_of_minute(minute(c) - span)
    sign = -1 if c.has("trail|within") else 1
    latest = c.game.lead(c.T[0], c.t)
    return about(latest - c.game.lead(c.T[0], then), change) and about(sign * latest, now)


def lead_trend(c: Claim) -> bool:
    before, when, now = c.N
    return about(c.game.lead(c.T[0], end_of_minute(when)), before) and about(
        c.game.lead(c.T[0], c.t), now
    )


def richest(c: Claim) -> bool:
    earned = {n: c.game.stat(n, "totalGold", c.t) for n in c.game.people}
    return earned[c.a] == max(earned.values()) and about(earned[c.a], c.N[0])


def level(c: Claim) -> bool:
    others = c.P[1:] or [n for n in c.game.people if n != c.a]
    is_ahead = all(c.game.level(n, c.t) < c.N[0] for n in others)
    return [c.game.level(c.a, c.t)] == c.N and is_ahead


def did(c: Claim, kind: str, seconds: float, **fields: Any) -> set[int]:
    """The players who have lately done something."""
    return {
        e.get("participantId") or e.get("creatorId")
        for e in c.game.events(kind, c.t, c.t - seconds)
        if all(e.get(key) in values for key, values in fields.items())
    }


def item(c: Claim) -> bool:
    ids = list(c.game.items.values())[c.I[0]]
    return c.a in did(c, "ITEM_PURCHASED", 60, itemId=ids) and (not c.P[1:] or are_opponents(c))


def big_items(c: Claim) -> bool:
    return [c.game.big_items(team, c.t) for team in (c.T[0], 300 - c.T[0])] == c.N


def shopping(c: Claim) -> bool:
    shoppers = did(c, "ITEM_PURCHASED", 10)
    if c.P:
        return set(c.P) <= shoppers
    recently_dead = {kill["victimId"] for kill in c.game.kills(c.t, c.t - 70)}
    return [len((shoppers - recently_dead).intersection(c.game.members(c.T[0])))] == c.N


def damage(c: Claim) -> bool:
    dealt = {n: c.game.stat(n, "damage", c.t) for n in c.game.members(c.T[0])}
    if c.has("percent"):
        return [round(100 * dealt[c.a] / sum(dealt.values()))] == c.N
    return dealt[c.a] == max(dealt.values()) and about(dealt[c.a], c.N[0]) and c.N[1] == minute(c)


def spots(c: Claim, team: int) -> list[tuple[int, int]]:
    """Of those who had not lately died when the frame was taken."""
    time = c.game.frame(c.t)["timestamp"] / 1000
    dead = {kill["victimId"] for kill in c.game.kills(c.t, time - 70)}
    places = (c.game.stat(n, "position", c.t) for n in c.game.members(team) if n not in dead)
    return [(place["x"], place["y"]) for place in places]


def whereabouts(c: Claim) -> bool:
    is_there = all(c.is_at(c.game.stat(player, "position", c.t)) for player in c.P)
    return bool(c.place) and is_there and c.T in ([], [c.game.team_of(c.a)]) and not c.N


def lane_opened(c: Claim) -> bool:
    lane = re.findall(r"(top|mid|bot) lane", c.text)[0]
    places = [c.game.stat(player, "position", c.t) for player in c.P]
    sides = [c.game.team_of(player) for player in c.P]
    fits = {"top": lambda d: d > 0, "mid": lambda d: abs(d) < 1500, "bot": lambda d: d < 0}[lane]
    return all(fits(p["y"] - p["x"]) for p in places) and (sides[0], sides[-1]) == (100, 200)


def group(c: Claim) -> bool:
    seen = spots(c, c.T[0])
    return any(
        [sum(math.dist(spot, other) < 2000 for other in seen)] == c.N
        and c.is_at(dict(zip("xy", spot, strict=True)))
        for spot in seen
    )


def near_pit(c: Claim) -> bool:
    pit = (9866, 4414) if c.has("(?i)dragon") else (5007, 10_471)
    return [sum(math.dist(spot, pit) < 3500 for spot in spots(c, team)) for team in c.T] == c.N


def spawned_at(c: Claim, earliest: float, latest: float) -> bool:
    """No log records a spawn. But it comes a round time after the last, and before the next."""
    (kind,) = {kind for word, kind in MONSTERS.items() if c.has(word)}
    every = c.game.by_type.get("ELITE_MONSTER_KILL", ())
    times = [e["timestamp"] / 1000 for e in every if e["monsterType"] == kind]
    last = max((time for time in times if time <= c.t), default=0)
    waits = (300, 360, 420) if last else (150, 300, 480, 900, 1200)
    next_kill = min((time for time in times if time > c.t), default=math.inf)
    return any(earliest <= last + wait < latest and last + wait <= next_kill for wait in waits)


def wards(c: Claim) -> bool:
    deed = "placed" if c.has("placed") else "cleared"
    groups = [c.P] if c.P else [c.game.members(team) for team in (c.T[0], 300 - c.T[0])]
    standing = [c.game.stat(c.a, "level", c.t), minute(c)] if c.has("level") else []
    is_member = not (c.P and c.T) or [c.game.team_of(c.a)] == c.T
    return is_member and [*standing, *(c.game.wards(g, deed, c.t) for g in groups)] == c.N


def participation(c: Claim) -> bool:
    kills, _, assists = c.game.record(c.a, c.t)
    said = c.N * 2 if c.has(" all ") else c.N
    return [c.game.team_of(c.a)] == c.T and said == [
        kills + assists,
        c.game.total(c.T[0], "kill", c.t),
    ]


def meetings(c: Claim) -> bool:
    a, b = c.P
    if c.has("set up"):
        kills = (kill for kill in c.game.kills(c.t) if kill["killerId"] == b)
        found = (a in kill.get("assistingParticipantIds", ()) for kill in kills)
    else:
        found = ((k["killerId"], k["victimId"]) == (a, b) for k in c.game.kills(c.t))
    return [sum(found)] == c.N


def hot_spot(c: Claim) -> bool:
    """The check's map is coarser than the narrator's, so it gives only an upper bound."""
    kills = c.game.kills(c.t)
    return c.N[0] == len(kills) and c.N[1] <= sum(c.is_at(kill["position"]) for kill in kills)


def lull(c: Claim) -> bool:
    last = max((kill["timestamp"] / 1000 for kill in c.game.kills(c.t)), default=0)
    return [(c.t - last) // 60] == c.N


def first_blood(c: Claim) -> bool:
    first = next(kill for kill in c.game.kills(c.t) if kill["killerId"])
    opened = [first["killerId"], first["timestamp"] // 60_000] == [c.a, c.N[0]]
    return opened and (not c.N[1:] or about(-gap(c, "totalGold"), c.N[1]))


def lead_over(c: Claim) -> bool:
    ours, theirs = (c.game.stat(n, "totalGold", c.t) for n in (c.earlier[0], c.P[0]))
    return about(ours - theirs, c.N[0])


def outer_towers(c: Claim) -> bool:
    lost = {what for team, what, _ in c.game.objectives(c.t) if team != c.T[0]}
    standing = [lane for lane in ("top", "mid", "bot") if f"{lane} outer tower" not in lost]
    return standing == re.findall(r"(top|mid|bot) lane", c.text)


def super_minions(c: Claim) -> bool:
    lost = {what for team, what, _ in c.game.objectives(c.t, c.t - 240) if team != c.T[0]}
    return all(f"{lane} inhibitor" in lost for lane in re.findall(r"\b(top|mid|bot)\b", c.text))


def baron_play(c: Claim) -> bool:
    team = c.T[0]
    baron = [e for by, what, e in c.game.objectives(c.t) if (by, what) == (team, "Baron")][-1]
    time = baron["timestamp"] / 1000
    towers = c.game.total(team, "tower", c.t, time + 0.001)
    gain = c.game.lead(team, c.t) - c.game.lead(team, time)
    if not c.N:
        return not towers and c.t - time < 180
    is_waste = c.has("wasted")
    return c.N[:-1] == [time // 60, towers][: 2 - is_waste] and about(
        -gain if is_waste else gain, c.N[-1]
    )


RULES: list[tuple[str, Any]] = [
    (rf"(?:{'|'.join(PAIRS)})(?:, it's| in this game|, where)", matchup),
    (r"by \d+ CS\.|CS more than|CS between", lambda c: are_opponents(c) and [gap(c, "cs")] == c.N),
    (r"CS to ", lambda c: [*(c.game.stat(n, "cs", c.t) for n in c.P), minute(c)] == c.N),
    (r"made all of that up|caught up|led <P> by|pulling away", farm_trend),
    (r"^(?!.*<P>.*<P>).*\d CS at", farm),
    (
        r"gold (?:up on|more than|ahead of) <P>|leads <P> by around",
        lambda c: are_opponents(c) and about(gap(c, "totalGold"), c.N[0]),
    ),
    (r"levels (?:above|on)", lambda c: [gap(c, "level")] == c.N),
    (r"at the last count", lambda c: [c.game.stat(n, "level", c.t) for n in c.P] == c.N),
    (r"five roles|richer than their", roles_ahead),
    (r"\d (?:kill|tower|dragon|plate)s?(?: to \d|,)", tallies),
    (r"(?:stand after|recap at) \d|minutes? gone", lambda c: [c.t // 60] == c.N),
    (r"almost level", lambda c: [minute(c)] == c.N and abs(c.game.lead(100, c.t)) < 500),
    (r"<T> (?:lead by|trail by|are) about", lead),
    (r"gold down at", lambda c: about(-c.game.lead(c.T[0], end_of_minute(c.N[1])), c.N[0])),
    (r"gold in \d", swing),
    (r"The lead for|gold ahead at", lead_trend),
    (r"richest", richest),
    (r"unspent gold", lambda c: about(c.game.stat(c.a, "currentGold", c.t), c.N[0])),
    (r"to level \d|reached level|is level \d", level),
    (r"the ultimate|The ultimate", lambda c: c.a in did(c, "SKILL_LEVEL_UP", 20, skillSlot=[4])),
    (r"<I>", item),
    (r"big items? to", big_items),
    (r"the shop\b(?<!get to the shop)|home and shop", shopping),
    (r"across the team", lambda c: [c.game.lead(c.T[0], c.t, "level")] == c.N),
    (r"to champions", damage),
    (
        r"invad|bold path|left the camps|a visit|map to watch|Tracking|We find|on the move|roam"
        r"|lane swap|alone",
        whereabouts,
    ),
    (r"lane opened|started out", lane_opened),
    (
        r"spread out",
        lambda c: (
            len(seen := spots(c, c.T[0])) == 5
            and max(math.dist(a, b) for a in seen for b in seen) > 2000
        ),
    ),
    (r"together|grouped|gathered", group),
    (r"near the pit", near_pit),
    (r"spawns at", lambda c: spawned_at(c, c.N[0], c.N[0] + 1)),
    (r"been up for", lambda c: spawned_at(c, c.t - 60 * c.N[0] - 60, c.t - 60 * c.N[0] + 0.001)),
    (r"(?:placed|cleared) \d", wards),
    (r"early ward|a ward", lambda c: c.a in did(c, "WARD_PLACED", 12)),
    (
        r"control ward",
        lambda c: c.a in did(c, "WARD_PLACED", 6, wardType=["CONTROL_WARD", "VISION_WARD"]),
    ),
    (
        r"\d/\d+/\d(?!.* CS)",
        lambda c: c.game.record(c.a, c.t) == c.N and c.T in ([], [300 - c.game.team_of(c.a)]),
    ),
    (r"had a hand|is in on", participation),
    (r"yet to die", lambda c: [c.t // 60] == c.N and not c.game.record(c.a, c.t)[1]),
    (r"the better of|has set up", meetings),
    (r"deaths in this game|deaths, with", hot_spot),
    (r"body (?:has )?died", lull),
    (r"last five minutes", lambda c: [len(c.game.kills(c.t, c.t - 300)), 5] == c.N),
    (r"opened the scoring", first_blood),
    (r"grown into a lead", lead_over),
    (r"outer towers? (?:left|that)", outer_towers),
    (r"super minions(?: coming| in|\.)", super_minions),
    (r"[Tt]hat Baron", baron_play),
]
