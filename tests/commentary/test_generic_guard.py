"""The guard and the narrator for a game that lpc has no words for."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpc
from lpc.commentary.guard import Guard
from lpc.commentary.narrator import Narrator
from lpc.commentary.timeline import Timeline
from lpc.games.generic.reader import generic_match, parse_events
from lpc.games.glossary import glossary_in, learn_glossary
from lpc.games.lexicon import Lexicon
from lpc.games.mentions import Glossary
from lpc.games.remarks import pair_lines
from lpc.games.windows import cut_windows
from lpc.records import Event, Line
from lpc.settings import CommentateSettings, TrainSettings, resolve
from tests import arena
from tests.writers import Drafted, said

GOAL = Event(10, "goal", "Ada Quill", "Bo Marsh", "Foxes")
PASS = Event(60, "pass", "Bo Marsh", "Ada Quill", "Owls", attributes={"major": False})
MATCH = generic_match([GOAL, PASS])


def learned(matches):
    paired = ((generic_match(list(parse_events(enumerate(e)))), lines) for e, lines in matches)
    return learn_glossary((m, cut_windows(m, [Line(*n) for n in lines], 60)) for m, lines in paired)


@pytest.fixture(scope="module")
def glossary():
    return glossary_in(learned(map(arena.match, range(14))))


@pytest.mark.parametrize(
    ("event", "text", "is_supported"),
    [
        (GOAL, "Now Quill finds the net.", True),
        (GOAL, "Now Quill tucks it away for the Foxes.", True),
        (GOAL, "Now Quill tucks it away for the Owls.", False),
        (GOAL, "Now Quill scores for the Owls.", False),
        (GOAL, "Now the Owls' Quill is in a hurry.", False),
        (GOAL, "Now Quill is in a hurry to face the Owls.", True),
        (GOAL, "Now Marsh finds the net.", False),
        (GOAL, "Now Quill nearly finds the net.", False),
        (GOAL, "Now Quill knocks it sideways.", False),
        (PASS, "Now Marsh knocks it sideways.", True),
        (PASS, "Now Marsh buries it.", False),
        (PASS, "Now Marsh stands firm.", False),
    ],
)
def test_a_wrong_team_or_outcome_is_struck_out(glossary, event, text, is_supported):
    assert bool(Guard(MATCH, glossary).check(event.clock, text, MATCH.events)) == is_supported


def test_a_detail_is_learned_and_a_misleading_name_is_unlearned():
    said_of = {
        0: "round the wicket and it is blocked",
        1: "round the wicket for a single",
        2: "bowled",
    }
    events = [
        {
            "time": 30 * n,
            "type": "wicket" if n % 3 == 2 else "ball",
            "runs": n % 3 % 2,
            "actor": "A",
        }
        for n in range(90)
    ]
    lines = [(30 * n + 1, 30 * n + 4, said_of[n % 3]) for n in range(90)]
    glossary = glossary_in(learned([(events, lines)]))
    match = generic_match(list(parse_events(enumerate(events))))
    guard = Guard(match, glossary)
    for place, event in enumerate(match.events[:3]):
        passed = [n for n, text in said_of.items() if guard.check(event.clock, text, match.events)]
        assert passed == [place]
    assert not guard.check(30, "there is no single there", match.events)


def test_a_users_words_come_from_a_config_file(tmp_path):
    config = tmp_path / "lpc.toml"
    config.write_text('[words]\nGoal = ["Lights the lamp", "c++ (x"]\npass = "dishes"\n')
    words = resolve(CommentateSettings, config=config).words
    assert resolve(TrainSettings, config=config) == TrainSettings()
    lines = [(10, "Wow, Quill lights the lamp."), (60, "Wow, Marsh lights the lamp!")]
    writer = Drafted(lines)
    assert [c.by for c in said(writer, Timeline(match=MATCH), words=words)] == ["model"]
    assert len(said(writer, Timeline(match=MATCH))) == 3


def test_more_words_do_not_let_a_passive_through():
    match = generic_match([Event(10, "kill", "Ada", "Bo", attributes={"verb": "killed"})])
    guard = Guard(match, Glossary(lexicon=Lexicon({"kill": ["frags"]})))
    texts = "Ada frags Bo.", "Ada killed Bo.", "Ada is killed.", "Bo frags Ada."
    assert [bool(guard.check(10, text, match.events)) for text in texts] == [
        True,
        True,
        False,
        False,
    ]


def test_an_event_that_the_narrator_tells_is_not_told_again(glossary):
    writer = Drafted([(12, "And that is in the net.")])
    writer.glossary = glossary
    assert [comment.by for comment in said(writer, Timeline(match=MATCH))] == ["narrator"]


@pytest.mark.parametrize("pace", [90, 170, 300])
def test_two_events_a_second_are_summed_up_and_end_with_the_game(pace):
    events = [
        {"time": n / 2, "type": "kill", "actor": f"P{n % 7}", "team": ("Owls", "Foxes")[n % 7 > 1]}
        for n in range(1200)
    ]
    events[700] |= {"type": "flag_capture"}
    narrator = lpc.load("narrator", words_per_minute=pace)
    lines = narrator(events)
    assert lines[-1].end < 600 + 20 and list(narrator.stream(iter(events))) == lines
    told = Counter(evidence["clock"] for line in lines for evidence in line.evidence)
    assert len(told) == 1200 and set(told.values()) == {1}
    assert sum("flag capture by P0" in line.text.replace("Flag", "flag") for line in lines) == 1


def test_a_summary_counts_what_happened():
    kinds = ["kill"] * 7 + ["parry"] * 2 + ["boss"] * 2
    events = [
        Event(1, kind, "Ada", team="Owls" if n < 5 else "Foxes") for n, kind in enumerate(kinds)
    ]
    slow = [Event(0, "start", "Ada"), *events]
    *_, summary = said(Narrator(), Timeline(match=generic_match(slow)), words_per_minute=30)
    assert summary.text.lower().endswith(
        "two parries for foxes; two bosses for foxes; seven kills, five of them for owls."
    )


@given(st.lists(st.tuples(st.integers(0, 99), st.booleans())), st.lists(st.integers(0, 120)))
def test_pairing_keeps_every_word_and_gives_no_event_two_remarks(happened, starts):
    events = [Event(t, "hit", attributes={"major": major}) for t, major in sorted(happened)]
    lines = [Line(start, start + 2, f"w{n}") for n, start in enumerate(starts)]
    remarks = pair_lines(generic_match(events), lines)
    assert sorted(w for r in remarks for w in r.text.split()) == sorted(n.text for n in lines)
    paired = [remark for remark in remarks if remark.event]
    assert len({id(remark.event) for remark in paired}) == len(paired)
    assert all(-2.5 <= remark.start - remark.event.clock <= 10 for remark in paired)


def test_a_line_that_opens_just_before_its_event_goes_with_it():
    events = [Event(10, "kill"), Event(40, "pass", attributes={"major": False}), Event(42, "kill")]
    lines = [Line(time, time + 1, "words") for time in (8.5, 40.3, 44)]
    assert [remark.event for remark in pair_lines(generic_match(events), lines)] == events
