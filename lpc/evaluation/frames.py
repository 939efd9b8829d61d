"""Evaluates commentary on frames: by a model's queries, or by lines from any source."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice

import numpy as np
import torch

from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.encoders.custom import Embed
from lpc.encoders.embedder import Embedder
from lpc.errors import LpcError
from lpc.evaluation.ranking import Guessed, rank_true_lines
from lpc.evaluation.scores import Commentate, Evaluation
from lpc.models.frames.bank import MAX_POOL, Bank
from lpc.models.frames.base import FrameRetriever
from lpc.models.frames.choosing import View
from lpc.models.frames.writer import FrameWriter
from lpc.progress import Update
from lpc.records import Frame, SourceRow
from lpc.settings import CommentateSettings
from lpc.sources.timelines import stored_timeline
from lpc.storage.dataset import Dataset
from lpc.storage.pairs import read_pairs
from lpc.storage.tables import embeddings

BASELINE_LINES = 500


def evaluate_lines(
    dataset: Dataset,
    sources: list[SourceRow],
    systems: Mapping[str, Commentate],
    update: Update,
) -> Evaluation:
    """At each frame where a person and every system speak, each one's comment is its guess."""
    embed, chosen = _text_encoder(dataset), []
    for source in sources:
        times = dataset.read("frames", source, ["time", "line"]).drop_null()["time"].to_numpy()
        spoken = {
            name: {
                place: comment.text
                for comment in commentate(source, stored_timeline(dataset, source))
                for place in range(*np.searchsorted(times, [comment.start, comment.end]))
            }
            for name, commentate in systems.items()
        }
        chosen.append((source, sorted(set.intersection(*map(set, spoken.values()))), spoken))
    if not (total := sum(len(places) for _, places, _ in chosen)):
        who = "the model never speaks" if len(systems) == 1 else "the systems never all speak"
        raise LpcError(f"nothing to score: {who} while a person does")

    def guesses() -> Iterator[Guessed]:
        for source, places, spoken in chosen:
            upcoming = iter(places)
            for pairs in read_pairs(dataset, source, places, "embedding", False) if places else ():
                some = list(islice(upcoming, len(pairs.times)))
                written = {name: [texts[n] for n in some] for name, texts in spoken.items()}
                vectors = {name: embed(texts) for name, texts in written.items()}
                yield pairs._replace(written=next(iter(written.values()))), vectors

    train = [row for row in dataset.finished() if row.frames and row.pairs and row.split == "train"]
    known = Bank.spoken(dataset, train or sources, "embedding", MAX_POOL)
    pool = Bank.spoken(dataset, sources, "embedding", MAX_POOL)
    return rank_true_lines(guesses(), total, known, pool, update, systems=list(systems))


def evaluate_queries(
    model: FrameRetriever,
    dataset: Dataset,
    sources: list[SourceRow],
    update: Update,
    rivals: list[SourceRow] | None = None,
) -> Evaluation:
    """The first paper's measure: how near each frame's query is to the line spoken over it.

    That line is ranked among those of `rivals`, or by default of `sources`.
    """

    def guesses(source: SourceRow) -> Iterator[Guessed]:
        with_images = "image" in model.encoder_roles
        batches = read_pairs(dataset, source, range(source.pairs), model.column, with_images)
        if not model.neighbours:
            yield from ((p, {"model": model.predict(p.jpegs, p.images)}) for p in batches)
            return
        times, view = _stored_view(model, dataset, source)
        queries = view.queries
        if view.after:
            # The previous line is the model's choice for an earlier frame, never the true one.
            earlier = np.maximum(0, np.arange(len(queries)) - model.neighbours - 1)
            said = view.bank.vectors[view.bank.best(queries, 1)[earlier, 0]]
            queries = view.after(slice(None), said)
        for pairs in batches:
            rows = np.searchsorted(times, pairs.times)
            yield pairs, {"model": queries[rows], "untrained": model.predict([], pairs.images)}

    pool = Bank.spoken(dataset, rivals or sources, model.column, MAX_POOL)
    guessed = (batch for source in sources for batch in guesses(source))
    total = sum(source.pairs for source in sources)
    return rank_true_lines(guessed, total, model.bank, pool, update, model.scales)


def evaluate_descriptions(
    model: FrameWriter, dataset: Dataset, sources: list[SourceRow], update: Update, most: int
) -> Evaluation:
    """For `most` evenly spaced frames, ranks what the model writes beside the best matched line.

    Silence is ranked as an empty line, which does no better than chance.
    """
    embed, matcher = _text_encoder(dataset), model.matcher
    assert matcher is not None
    step = -(-sum(source.pairs for source in sources) // most)
    passed = accumulate((source.pairs for source in sources), initial=0)
    chosen = [(s, range(-n % step, s.pairs, step)) for s, n in zip(sources, passed, strict=False)]

    def line_for(jpeg: bytes, game: str | None) -> str:
        picture = Timeline([Frame(0.0, jpeg)], game=game, is_stills=True)
        return " ".join(line.text for line in stream_comments(model, picture, CommentateSettings()))

    def guesses(source: SourceRow, places: range) -> Iterator[Guessed]:
        times, view = _stored_view(matcher, dataset, source)
        for pairs in read_pairs(dataset, source, places, "embedding", False):
            best = view.bank.best(view.queries[np.searchsorted(times, pairs.times)], 1)
            matched = [view.bank.texts[line] for line in best[:, 0]]
            written = [line_for(jpeg, source.game) for jpeg in pairs.jpegs]
            vectors = {"model": embed(written), "matched_line": embed(matched)}
            yield pairs._replace(written=written), vectors

    texts = matcher.bank.texts[:: len(matcher.bank.texts) // BASELINE_LINES + 1]
    return rank_true_lines(
        (batch for source, places in chosen if places for batch in guesses(source, places)),
        sum(len(places) for _, places in chosen),
        Bank.of([("", texts, embed(texts))]),
        Bank.spoken(dataset, sources, "embedding", MAX_POOL),
        update,
    )


def _text_encoder(dataset: Dataset) -> Embed:
    return Embedder(dataset.encoders, "auto", torch.get_num_threads()).text_encoder


def _stored_view(
    model: FrameRetriever, dataset: Dataset, source: SourceRow
) -> tuple[Sequence[float], View]:
    frames = dataset.read("frames", source, ["time", "embedding"])
    return frames["time"].to_pylist(), model.view(embeddings(frames), source.game or "")
