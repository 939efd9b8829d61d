import math
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from lpc.commentary.moments import ESSENTIAL, Increment
from lpc.commentary.pacing import Opportunity, schedule
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context
from lpc.settings import CommentateSettings

times = st.floats(0, 200) | st.integers(0, 30).map(float)
chances = st.lists(
    st.tuples(times, st.sampled_from([0, 4, 20, ESSENTIAL]), st.integers(0, 30)), max_size=40
)
talkativeness = st.sampled_from([0, 0.2, 0.7, 1])


def opportunities(drawn):
    """In order of time. Each one's `clock` is its place in the list."""

    def make(place, time, patience, line):
        text = " ".join(f"word{line}x{n}" for n in range(line + 1))
        return Opportunity(time, patience, [Candidate(text), Candidate(text.upper())], clock=place)

    return [make(n, *values) for n, values in enumerate(sorted(drawn, key=lambda one: one[0]))]


def paced(increments, talkativeness=0.7):
    settings = CommentateSettings(talkativeness=talkativeness)
    return schedule(increments, Context(Timeline(), settings))


@given(chances, talkativeness)
def test_what_is_said_keeps_every_rule(drawn, talkativeness):
    offered = opportunities(drawn)
    said = [(offered[c.clock], c) for c in paced([Increment(offered, math.inf)], talkativeness)]
    assert all(before.end < after.start for (_, before), (_, after) in pairwise(said))
    assert all(-0.001 <= comment.start - one.time <= one.patience + 0.001 for one, comment in said)
    essential = [one for one in offered if one.patience == ESSENTIAL]
    assert [one for one, _ in said if one.patience == ESSENTIAL] == essential
    for place, (one, comment) in enumerate(said):
        if one.patience != ESSENTIAL:
            assert talkativeness and comment.text not in [c.text for _, c in said[:place]]
            assert not comment.text.isupper()
            for _, before in said[place - 1 : place]:
                share = (before.end - before.start) / (comment.start - before.start)
                assert share <= talkativeness + 0.001


@settings(max_examples=300)
@given(chances, talkativeness)
def test_one_opportunity_at_a_time_gives_the_same_comments(drawn, talkativeness):
    offered = opportunities(drawn)
    singly = [*(Increment([one], one.time) for one in offered), Increment([], math.inf)]
    whole = [Increment(offered, math.inf)]
    assert list(paced(singly, talkativeness)) == list(paced(whole, talkativeness))


def test_a_remark_lapses_in_a_rest_even_if_it_arrives_after_that_rest_was_cut_short():
    offered = opportunities([(0, ESSENTIAL, 30), (1, ESSENTIAL, 0), (2, 20, 1)])
    singly = [*(Increment([one], one.time) for one in offered), Increment([], math.inf)]
    assert [comment.clock for comment in paced(singly, 0.3)] == [0, 1]


@given(chances, st.floats(1, 200))
def test_no_line_outlasts_a_recording_whose_length_is_known_only_at_its_end(drawn, length):
    offered = [one for one in opportunities(drawn) if one.time < length]
    singly = [Increment([one], one.time, one.time) for one in offered]
    said = list(paced([*singly, Increment([], math.inf, length)]))
    assert said == list(paced([Increment(offered, math.inf, length)]))
    assert all(comment.end <= length + 0.001 for comment in said)


def test_candidates_are_made_only_when_there_is_time_to_say_them():
    asked = []

    def lines(time):
        asked.append(time)
        yield Candidate(" ".join(f"at{time}x{n}" for n in range(12)))

    offered = [Opportunity(time, 0, lines(time)) for time in range(20)]
    assert (
        [comment.start for comment in paced([Increment(offered, math.inf)])] == asked == [0, 7, 14]
    )
