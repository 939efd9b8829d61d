import pytest

from lpc.analysis.pacing import schedule
from lpc.models.events.guard import Guard, ordinary_words
from lpc.records import Entity, Event, Match, Window
from lpc.settings import CommentateSettings
from lpc.sources.windows import cut_windows
from tests.logs import details, kill, loaded, monster, save, timeline


@pytest.fixture
def match(tmp_path):
    events = [kill(10, 1, 6), kill(30, 7, 2), monster(50, 3, killerTeamId=100)]
    return loaded(save(tmp_path, timeline=timeline(events), match=details()) / "timeline.json")


@pytest.fixture
def guard(match):
    return Guard(match, [Entity("Faker", "Faker")], ["what", "that", "the", "it"])


@pytest.mark.parametrize(
    ("clock", "text", "is_supported"),
    [
        (12, "Alder kills Maple.", True),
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
    assert bool(guard.check(clock, text, cut_windows(match, None, 60)[0])) == is_supported


def test_drafts_are_reranked_and_the_narrator_tells_the_rest(guard, match):
    drafts = [
        [
            (7, "Faker gets a kill! It is very tense."),
            (40, "It is all quiet now. Hazel takes Baron."),
        ],
        [(7, "Alder gets the kill on Maple!")],
    ]
    cues = guard.cues(cut_windows(match, None, 60)[:1], [drafts])
    said = [comment for _, comment in schedule((cue for _, cue in cues), CommentateSettings())]
    own = [(comment.start, comment.text) for comment in said if comment.by == "model"]
    assert own[0] == (10, "Alder gets the kill on Maple!") and own[1:] == [
        (40, "It is all quiet now.")
    ]
    narrated = [event["clock"] for c in said if c.by == "narrator" for event in c.evidence]
    assert narrated == [30, 50]


def test_a_hint_of_a_goal_needs_a_goal():
    kick = Event(10, "Pass", "Ada", attributes={"period": 1})
    match = Match("football", [], [Entity("Ada", "Ada")], [kick], 60)
    guard, window = Guard(match, [], []), Window(0, 60, [kick], {}, None)
    assert guard.check(10, "Ada takes the goal kick.", window)
    assert not guard.check(10, "Ada has her first goal.", window)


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
