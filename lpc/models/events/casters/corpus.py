"""What a caster learns from: each event that people could have spoken about, and what they said."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from lpc.commentary.writer import Spec
from lpc.games import game_named
from lpc.games.mentions import Glossary
from lpc.games.remarks import notable_events, remarks_in
from lpc.language.names import Capitals, is_cased
from lpc.models.events.casters.scene import CONTEXT_EVENTS, Scene, Wording
from lpc.records import Match, Window

# A feature is learned if it is this frequent, and is not peculiar to a match or two.
LEAST_USES, LEAST_MATCHES, MOST_FEATURES = 10, 3, 20_000
MOST_OUTCOMES, MOST_TEMPLATES = 200, 50_000
LEAST_PATIENCE, MOST_PATIENCE = 2, 10  # seconds


def heard_places(match: Match, windows: list[Window]) -> list[int]:
    """The notable events at which commentary was being recorded, so that silence is a choice."""
    heard = {id(event) for window in windows if window.lines is not None for event in window.events}
    heard |= {id(remark.event) for remark in remarks_in(match, windows)}
    return [place for place, event in enumerate(notable_events(match)) if id(event) in heard]


def scenes_of(match: Match, windows: list[Window]) -> list[tuple[Scene, str | None]]:
    events, places = notable_events(match), heard_places(match, windows)
    said = {id(remark.event): remark.text for remark in remarks_in(match, windows)}
    states = game_named(match.game).states(match, [events[place].clock for place in places])
    return [
        (Scene(match, events[max(0, n - CONTEXT_EVENTS) : n + 1], state), said.get(id(events[n])))
        for n, state in zip(places, states, strict=True)
    ]


def wording_of(match: Match, windows: list[Window], glossary: Glossary) -> Wording:
    return Wording(match, glossary, is_cased(window.text for window in windows))


def survey(
    matches: Iterable[tuple[Match, list[Window]]], glossary: Glossary
) -> tuple[Spec, list[str]]:
    """The part of a spec that all casters have, and a sample of the lines as templates."""
    uses, spread, outcomes = Counter[str](), Counter[str](), Counter[str]()
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    templates: list[str] = []
    gaps, capitals, cased, count = [], Capitals(), True, 0
    for match, windows in matches:
        scenes, wording = scenes_of(match, windows), wording_of(match, windows, glossary)
        features = Counter(feature for scene, _ in scenes for feature in scene.features())
        uses.update(features)
        spread.update(features.keys())
        count += 1
        cased = capitals.add(window.text for window in windows)
        gaps.append(median(list(_gaps(match)) or [MOST_PATIENCE]))
        for scene, text in ((scene, text) for scene, text in scenes if text):
            outcomes[scene.outcome] += 1
            for start, end, name in wording.people(text):
                forms[name][text[start:end]] += 1
            if len(templates) < MOST_TEMPLATES:
                templates.append(wording.template(text, scene))
    learned = (f for f, n in uses.most_common() if n >= LEAST_USES)
    spec = {
        "features": [f for f in learned if spread[f] >= min(LEAST_MATCHES, count)][:MOST_FEATURES],
        "outcomes": {name: n / outcomes.total() for name, n in outcomes.most_common(MOST_OUTCOMES)},
        "called": {name: counts.most_common(1)[0][0] for name, counts in forms.items()},
        "cased": cased,
        # A line about a minor event is stale once the next has come.
        "patience": min(MOST_PATIENCE, max(LEAST_PATIENCE, median(gaps))),
    }
    return spec, templates


def _gaps(match: Match) -> Iterator[float]:
    return (after.clock - before.clock for before, after in pairwise(notable_events(match)))
