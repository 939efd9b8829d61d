import numpy as np
import pytest
import sacrebleu

from lpc.evaluation.accounts import Account, ScoredMatch
from lpc.evaluation.facts import fact_sums
from lpc.evaluation.text_metrics import METRICS, Passage
from lpc.games.generic.reader import generic_match
from lpc.games.mentions import Claims, Glossary, index_people
from lpc.games.windows import cut_windows
from lpc.records import Entity, Event, Line, Match

OURS = ["the cat sat on the mat, the cat sat", "and now a goal for the visitors"]
THEIRS = ["the cat sat on a mat", "now a goal for the home side"]


def score(name, passages):
    return METRICS[name].score(np.sum([METRICS[name].sums(passage) for passage in passages], 0))


def test_bleu_and_chrf_are_sacrebleus():
    passages = [Passage(a, [], b, []) for a, b in zip(OURS, THEIRS, strict=True)]
    assert score("bleu", passages) == pytest.approx(sacrebleu.corpus_bleu(OURS, [THEIRS]).score)
    assert score("chrf", passages) == pytest.approx(sacrebleu.corpus_chrf(OURS, [THEIRS]).score)


def test_the_rest_by_hand():
    passage = Passage(OURS[0], list("bacx"), THEIRS[0], list("abc"))
    assert {name: score(name, [passage]) for name in METRICS.keys() - {"bleu", "chrf"}} == {
        "word_accuracy": 1,
        "rouge_l": 2 * 5 / 15,
        "order_distance": 2 / 4,
        "repetition": 1 / 7,
    }


def test_word_accuracy_is_the_share_of_our_distinct_words_that_are_theirs():
    passages = [Passage(a, [], b, []) for a, b in zip(OURS, THEIRS, strict=True)]
    assert score("word_accuracy", passages[1:]) == 5 / 7  # all but "and" and "visitors"
    assert score("word_accuracy", passages) == (5 + 5) / (5 + 7)


def test_claims_are_read_from_the_text_alone():
    players = [Entity("Shane Long", "Long"), Entity("Cesc Fàbregas", "Fàbregas")]
    claims = Claims(
        Match("football", [Entity("Chelsea", "Chelsea")], players, [], 0),
        Glossary(index_people([Entity("Kane", "Kane")])),
    )
    text = "A long goal kick for Chelsea, Fabregas to Shane Long in the penalty area, Kane scores!"
    assert [mention.name for mention in claims.made_in(text)] == [
        "Cesc Fàbregas",
        "Shane Long",
        "Kane",
        "event:goal",
    ]


def test_fact_precision_and_recall_by_hand():
    events = [
        Event(clock, kind, "Ada") for clock, kind in ((1, "goal"), (40, "goal"), (55, "foul"))
    ]
    match = generic_match(events)
    lines = [Line(2, 4, "A goal for Ada."), Line(25, 26, "A foul!"), Line(56, 58, "A foul!")]
    account = Account(ScoredMatch(match, cut_windows(match, lines, 60)), lines)
    sums, claims = fact_sums(account, Claims(match))
    assert sums["fact_precision"].tolist() == [[3, 4]] and sums["fact_recall"].tolist() == [[2, 3]]
    assert claims == [["event:goal", "Ada", "event:foul"]]
