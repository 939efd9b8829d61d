"""What each measure and each baseline in a report means, for someone who has not read the docs."""

from collections.abc import Iterator

from lpc.evaluation.scores import HUMAN, JUDGE_CHECK, SHUFFLED, Evaluation
from lpc.outputs.labels import metric_label, row_name

METRICS = {
    "cosine_distance": "How far in meaning the guess is from the line that was really said.",
    "percentile_rank": "The share of other lines that rank above the true one. Chance is 0.5.",
    "recall_at_1": "How often the true line ranks first.",
    "recall_at_5": "How often the true line is in the top five.",
    "truth": "How well a reader can tell from a line what happened, from 0 to 1.",
    "detection_auc": "How well a classifier tells the lines from people's. At 0.5 it cannot.",
    "variety": "The share of word pairs that were not used in the last 1,000 words.",
    "repeated_lines": "The share of lines that were said before in the match.",
    "copied_lines": "The share of long lines that are in the training matches word for word.",
    "timing_f1": "How well the seconds of speech match people's, from 0 to 1.",
    "judge_win_rate": "How often a language model prefers the line to people's line.",
    JUDGE_CHECK: "How often that judge prefers people's true line to one from another moment.",
    "narrator_share": "The share of lines that the narrator supplied in the model's place.",
    "fact_precision": "The share of the players and events named that are in the log just before.",
    "fact_recall": "The share of major events that are reported.",
    "word_accuracy": "The share of distinct words that the commentators also used at that time.",
    "bleu": "The overlap of runs of words with the commentators', from 0 to 100.",
    "chrf": "The overlap of runs of letters with the commentators', from 0 to 100.",
    "rouge_l": "The longest sequence of words shared with the commentators, from 0 to 1.",
    "order_distance": "How far the order of players and events is from the commentators'.",
    "repetition": "The share of three-word runs that were just used.",
    "perplexity": "How unexpected the commentators' words are to the model.",
}
COLUMNS = {
    HUMAN: "The dataset's lines. They are the reference, so they are never marked as best.",
    SHUFFLED: "The same lines, moved to other moments. It shows what luck would score.",
    "narrator": "lpc's rule-based commentary, which needs no training.",
    "random_window": "The commentary of a random stretch of a training match.",
    "nearest_window": "The commentary of the training stretch with the most similar events.",
    "random_line": "A training line, drawn at random. It shows what luck would score.",
    "mean_line": "The average of all the training lines, whatever the frame.",
    "matched_line": "The known line that fits the frame best.",
    "untrained": "The pretrained encoder as it is, before any training.",
    "unguarded": "The model with no check of its lines against the log.",
    "first_draft": "What the model wrote first, with no choice between drafts.",
}


def terms_of(evaluation: Evaluation, reference: str) -> Iterator[tuple[str, str]]:
    yield from ((metric_label(m), METRICS[m]) for m in evaluation.metrics if m in METRICS)
    for name in evaluation.baselines:
        if meaning := COLUMNS.get(SHUFFLED if name.endswith(", shuffled") else name):
            yield row_name(name, reference), meaning
