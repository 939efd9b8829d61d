"""Small football matches, in StatsBomb's form."""

TEAMS = ["Owls", "Foxes"]
KICK_OFFS = [0, 45, 90, 105, 120]


def shot(outcome, kind="Open Play"):
    return {"location": [108, 40], "shot": {"type": {"name": kind}, "outcome": {"name": outcome}}}


def half(period, rows, seconds=2700):
    """Each row is its seconds, type, team, player and further fields."""
    start, end = (
        [(at, kind, team, None, {}) for team in TEAMS]
        for at, kind in ((0, "Half Start"), (seconds, "Half End"))
    )
    return [(period, *row) for row in (*start, *rows, *end)]


def football(*periods):
    ids = {}
    return [
        {
            "period": period,
            "minute": KICK_OFFS[period - 1] + seconds // 60,
            "second": seconds % 60,
            "type": {"name": kind},
            "team": {"name": team},
            "play_pattern": {"name": "Other"},
            **({"player": {"id": ids.setdefault(name, len(ids)), "name": name}} if name else {}),
            **fields,
        }
        for rows in periods
        for period, seconds, kind, team, name, fields in rows
    ]
