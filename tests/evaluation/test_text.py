import numpy as np
import pytest
import sacrebleu

from lpc.evaluation.text_metrics import METRICS, Passage
from lpc.games.mentions import Claims, index_people
from lpc.records import Entity, Match

OURS = ["the cat sat on the mat, the cat sat", "and now a goal for the visitors"]
THEIRS = ["the cat sat on a mat", "now a goal for the home side"]


def score(name, passages):
    return METRICS[name].score(np.sum([METRICS[name].sums(passage) for passage in passages], 0))


def test_bleu_and_chrf_are_sacrebleus():
    passages = [Passage(a, [], set(), [], b, []) for a, b in zip(OURS, THEIRS, strict=True)]
    assert score("bleu", passages) == pytest.approx(sacrebleu.corpus_bleu(OURS, [THEIRS]).score)
    assert score("chrf", passages) == pytest.approx(sacrebleu.corpus_chrf(OURS, [THEIRS]).score)


def test_the_rest_by_hand():
    passage = Passage(OURS[0], list("bacx"), set("abcd"), list("ccd"), THEIRS[0], list("abc"))
    assert {name: score(name, [passage]) for name in METRICS.keys() - {"bleu", "chrf"}} == {
        "word_accuracy": 1,
        "rouge_l": 2 * 5 / 15,
        "order_distance": 2 / 4,
        "fact_precision": 3 / 4,
        "fact_recall": 2 / 3,
        "repetition": 1 / 7,
    }


def test_word_accuracy_is_the_share_of_our_distinct_words_that_are_theirs():
    passages = [Passage(a, [], set(), [], b, []) for a, b in zip(OURS, THEIRS, strict=True)]
    assert score("word_accuracy", passages[1:]) == 5 / 7  # all but "and" and "visitors"
    assert score("word_accuracy", passages) == (5 + 5) / (5 + 7)


def test_claims_are_read_from_the_text_alone():
    players = [Entity("Shane Long", "Long"), Entity("Cesc Fàbregas", "Fàbregas")]
    claims = Claims(
        Match("football", [Entity("Chelsea", "Chelsea")], players, [], 0),
        index_people([Entity("Kane", "Kane")]),
    )
    text = "A long goal kick for Chelsea, Fabregas to Shane Long in the penalty area, Kane scores!"
    assert [mention.name for mention in claims.made_in(text)] == [
        "Cesc Fàbregas",
        "Shane Long",
        "Kane",
        "event:goal",
    ]
