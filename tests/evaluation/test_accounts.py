from lpc.evaluation.accounts import ScoredMatch
from lpc.games.generic.reader import generic_match
from lpc.games.windows import cut_windows
from lpc.records import Comment, Event


def test_a_model_gets_no_credit_for_a_match_that_it_left_to_the_narrator():
    match = generic_match([Event(5, "goal", "Ada")])
    scored = ScoredMatch(match, cut_windows(match, None, 60))
    comments = [Comment(5, 7, "Ada scores.", by="narrator")]
    assert not scored.account_of(comments).written
    assert len(scored.account_of(comments, is_narrator=True).written) == 1
