import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.commentary.guard import Guard
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Writer
from lpc.games.generic.reader import generic_match
from lpc.games.mentions import Glossary, index_people
from lpc.language.capitals import ordinary_words
from lpc.records import Entity, Event, Match
from tests.logs import details, kill, loaded, monster, save, timeline
from tests.writers import Drafted, said


@pytest.fixture
def match(tmp_path):
    events = [kill(10, 1, 6), kill(30, 7, 2), monster(50, 3, killerTeamId=100)]
    return loaded(save(tmp_path, timeline=timeline(events), match=details()) / "timeline.json")


@pytest.fixture
def guard(match):
    return Guard(
        match, Glossary(index_people([Entity("Faker", "Faker")]), ["what", "that", "the", "it"])
    )


@pytest.mark.parametrize(
    ("clock", "text", "is_supported"),
    [
        (12, "Alder kills Maple.", True),
        (12, "Maple is caught, and Alder gets the kill!", True),
        (12, "Alder is caught, and Maple gets the kill!", False),
        (12, "What a start this is.", True),
        (12, "Hazel is in trouble.", False),  # in the match, but in no event
        (12, "Faker is in trouble.", False),  # in another match
        (12, "Smith will be pleased.", False),
        (12, "That is one for Zorblax.", False),
        (12, "The tower falls.", False),
        (12, "Olive gets a kill.", False),  # not yet
        (45, "Alder is everywhere.", False),  # too long ago
        (32, "Birch gets a kill.", False),  # it was Birch who died
        (12, "Maple kills Alder.", False),
        (12, "Alder is killed.", False),
        (12, "Alder fails to get the kill.", False),
        (12, "Alder gets a kill for Red.", False),
        (48, "Olive takes the dragon.", False),
    ],
)
def test_a_sentence_needs_the_logs_support(guard, match, clock, text, is_supported):
    assert bool(guard.check(clock, text, match.events)) == is_supported


def test_drafts_are_reranked_and_the_narrator_tells_the_rest(match):
    drafts = [
        [
            (7, "Faker gets a kill! It is very tense."),
            (40, "It is all quiet now. Hazel takes Baron."),
        ],
        [(7, "Alder gets the kill on Maple!")],
    ]
    writer = Drafted(*drafts)
    writer.glossary = Glossary(index_people([Entity("Faker", "Faker")]))
    comments = said(writer, Timeline(match=match))
    written = [(comment.start, comment.text) for comment in comments if comment.by == "model"]
    assert written[0] == (10, "Alder gets the kill on Maple!") and written[1:] == [
        (40, "It is all quiet now.")
    ]
    narrated = [event["clock"] for c in comments if c.by == "narrator" for event in c.evidence]
    assert narrated == [30, 50]


def test_a_hint_of_a_goal_needs_a_goal():
    kick = Event(10, "Pass", "Ada", attributes={"period": 1})
    match = Match("football", [], [Entity("Ada", "Ada")], [kick], 60)
    guard, events = Guard(match, Glossary(ordinary=[])), [kick]
    assert guard.check(10, "Ada takes the goal kick.", events)
    assert not guard.check(10, "Ada has her first goal.", events)


def test_names_are_told_from_words_that_open_a_sentence():
    lines = ["Good ball by Wenger. Well done.", "It is well hit, says Wenger.", "A Good one, good."]
    assert ordinary_words(lines) == [
        "ball",
        "by",
        "done",
        "good",
        "hit",
        "is",
        "one",
        "says",
        "well",
    ]


PLAYERS = ["Ada", "Bo", "Cy", "Di"]
kills = st.lists(st.tuples(st.integers(0, 700), st.permutations(PLAYERS)), min_size=1, max_size=15)
claims = st.lists(st.tuples(st.integers(0, 700), st.permutations([*PLAYERS, "Zed"])), max_size=30)


def duel(drawn):
    events = [
        Event(clock, "kill", actor, target, attributes={"verb": "kills"})
        for clock, (actor, target, *_) in sorted(drawn)
    ]
    return generic_match(events)


@given(kills, claims, st.integers(-5, 5))
def test_whatever_a_writer_claims_each_kill_is_told_and_none_is_invented(drawn, claimed, delay):
    match = duel(drawn)
    true = [
        (max(0, e.clock + delay), f"Now {e.actor} kills {e.target}.") for e in match.events[::2]
    ]
    invented = [(clock, f"Now {a} kills {b}.") for clock, (a, b, *_) in claimed]
    writer = Drafted(invented, true, seconds=5)
    comments = said(writer, Timeline(match=match))
    for comment in (comment for comment in comments if comment.by == "model"):
        _, actor, _, target = comment.text.rstrip(".").split()
        assert (actor, target) in {
            (e["actor"], e["target"]) for e in comment.evidence if e["time"] <= comment.start
        }
    told = {(e["clock"], e["actor"]) for comment in comments for e in comment.evidence}
    assert told >= {(event.clock, event.actor) for event in match.events}
    assert said(writer, Timeline.growing(match, match.events)) == comments


class Boastful(Writer):
    kinds = ("events",)

    def write(self, moments, context):
        for moment in moments:
            actor, target = moment.events[0].players
            lies = f"Now {target} kills {actor}.", "What a shot by Zed."
            yield map(Candidate, [*lies, f"Great, {actor} kills {target}! And Zed cheers."])


def test_a_writer_of_single_moments_is_guarded_too():
    timeline = Timeline(match=duel([(5, PLAYERS)]))
    (comment,) = said(Boastful(), timeline)
    assert comment.text == "Great, Ada kills Bo!" and comment.evidence[0]["clock"] == 5
    assert said(Boastful(), timeline, guard=False)[0].text == "Now Bo kills Ada."
