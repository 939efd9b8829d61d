from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from lpc.analysis.pacing import ESSENTIAL, Cue, schedule
from lpc.settings import CommentateSettings

chances = st.lists(
    st.tuples(st.floats(0, 200), st.sampled_from([0, 4, 20, ESSENTIAL]), st.integers(0, 30)),
    max_size=40,
)


def cues(drawn):
    def cue(time, patience, line):
        text = " ".join(f"word{line}x{n}" for n in range(line % 12 + 1))
        return Cue(time, patience, lambda *_: [(text, []), (text.upper() + "!", [])])

    return [cue(*own) for own in drawn]


@given(chances, st.sampled_from([0, 0.2, 0.7, 1]))
def test_what_is_said_keeps_every_rule(drawn, talkativeness):
    given_cues = cues(drawn)
    said = list(schedule(given_cues, CommentateSettings(talkativeness=talkativeness)))
    assert all(before.end < after.start for (_, before), (_, after) in pairwise(said))
    assert all(-0.001 <= comment.start - cue.time <= cue.patience + 0.001 for cue, comment in said)
    essential = sorted((c for c in given_cues if c.patience == ESSENTIAL), key=lambda cue: cue.time)
    assert [cue for cue, _ in said if cue.patience == ESSENTIAL] == essential
    for place, (cue, comment) in enumerate(said):
        if cue.patience != ESSENTIAL:
            assert talkativeness and comment.text not in [own.text for _, own in said[:place]]
            assert not comment.text.isupper()
            for _, before in said[place - 1 : place]:
                share = (before.end - before.start) / (comment.start - before.start)
                assert share <= talkativeness + 0.001
