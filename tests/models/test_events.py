import re
from itertools import pairwise

import pytest
import torch

import lpc
from lpc.commentary.timeline import Timeline
from lpc.encoders import hub
from lpc.evaluation.models import evaluate_model
from lpc.models import model_class
from lpc.models.events.decoding import decode
from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import END, PAD, linearise
from lpc.models.loading import load_model
from lpc.settings import CommentateSettings, resolve
from lpc.sources.discovery import discover
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.logs import NAMES, details, kill, loaded, save, timeline
from tests.writers import said, said_of

MODELS = ["event-flat", "event-hierarchical"]


def fitted(dataset, folder, name, preset, **flags):
    settings = resolve(model_class(name).Settings, preset, flags=flags)
    Job.on(Dataset.open(dataset), Run.at(folder), name, settings).fit(torch.device("cpu"))
    return load_model(Run.at(folder))


@pytest.fixture(scope="module", params=MODELS)
def model(request, event_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return fitted(
        event_dataset,
        folder,
        request.param,
        "tiny",
        epochs=40,
        patience=0,
        width=48,
        dropout=0.1,
        learning_rate=0.01,
        most_tokens=100,
    )


@pytest.fixture(scope="module")
def unseen(event_dataset):
    dataset = Dataset.open(event_dataset)
    return dataset, [row for row in dataset.sources() if row.split == "test"]


def test_the_papers_linearisation(tmp_path):
    entry = {"type": "CHAMPION_KILL", "timestamp": 191394, "position": {"x": 4511, "y": 13554}}
    entry |= {"killerId": 1, "victimId": 6, "assistingParticipantIds": [2, 3]}
    (event,) = loaded(save(tmp_path, timeline=timeline([entry]))).events
    assert " ".join(f"{value}|{key}" for key, value in linearise(event)) == (
        "CHAMPION_KILL|type 191394|timestamp {x:4511,y:13554}|position 1|killerId 6|victimId "
        "[2,3]|assistingParticipantIds"
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_paper_preset_trains_and_commentates(event_dataset, unseen, tmp_path, name):
    model = fitted(event_dataset, tmp_path, name, "paper", max_steps=2, width=16, most_tokens=20)
    assert (model.lstm.num_layers, model.lstm.dropout, model.settings.batch_size) == (2, 0.5, 4)
    assert len(Run.at(tmp_path).read().training.history) == 1
    assert said_of(model, unseen[1][0].source())


def test_it_learns_from_the_events(model, unseen):
    scores = evaluate_model(model, *unseen).as_json()
    ours, baselines = scores["model"], scores["baselines"]
    assert list(baselines) == [
        "shuffled_inputs",
        "unguarded",
        "first_draft",
        "human",
        "random_window",
        "nearest_window",
        "narrator",
    ]
    assert baselines["first_draft"]["bleu"] > baselines["nearest_window"]["bleu"]
    assert ours["bleu"] > baselines["shuffled_inputs"]["bleu"]
    assert ours["perplexity"] < baselines["shuffled_inputs"]["perplexity"]
    assert (
        baselines["unguarded"]["fact_precision"]
        > 0.8
        > baselines["shuffled_inputs"]["fact_precision"]
    )
    assert (
        ours["fact_precision"] > 0.99 and ours["fact_recall"] > 0.95 and ours["narrator_share"] < 1
    )
    assert baselines["narrator"]["fact_recall"] > 0.95 and "bleu" not in baselines["human"]


@pytest.mark.parametrize("decoding", ["beam", "sample"])
def test_players_never_seen_in_training_come_out_right(model, tmp_path, decoding):
    events = [kill(60 * n + 20, n + 1, n + 6) for n in range(5)]
    (source,) = discover(save(tmp_path, timeline=timeline(events), match=details())).sources
    comments = said_of(model, source, decoding=decoding, guard=False)
    text = " ".join(comment.text for comment in comments)
    assert sum(name.split()[1] in text for name in NAMES) >= 7
    assert not [p for p in model.spec["people"] if re.search(rf"\b{p['spoken']}\b", text)]
    assert "<" not in text and all(a.end < b.start for a, b in pairwise(comments))


def test_a_log_that_is_fed_event_by_event_gives_the_same_lines(model, unseen):
    match, _ = read_match(unseen[0], unseen[1][0])
    whole = said(model, Timeline(match=match))
    assert whole and said(model, Timeline.growing(match, match.events)) == whole


def test_batching_and_padding_change_nothing(model, unseen):
    match, windows = read_match(unseen[0], unseen[1][0])
    settings = CommentateSettings(candidates=1)
    alone = [lines for window in windows[:6] for lines in model.draft(match, [window], settings)]
    assert model.draft(match, windows[:6], settings) == alone


def test_decoding_step_by_step_gives_the_training_likelihood(model, unseen, monkeypatch):
    monkeypatch.setattr(model, "settings", model.settings.model_copy(update={"guidance": 0}))
    *inputs, targets = model.collate(model.examples(unseen[0], unseen[1][0], [3]))
    memory, state, losses = model.encode(*inputs), None, []
    history = torch.cat([torch.ones(1, 1, dtype=torch.long), targets], 1)[None]
    for step, target in enumerate(targets[0], 1):
        scores, state = model.next_token(memory, history[..., :step], state)
        losses.append(-scores[0, 0, target])
    torch.testing.assert_close(
        torch.stack(losses), model.token_losses(*inputs, targets)[0], atol=1e-3, rtol=0
    )


@pytest.mark.parametrize("decoding", ["beam", "sample"])
def test_a_model_that_only_wants_to_repeat_itself_cannot(decoding):
    def step(history, state):
        scores = -torch.arange(70.0).flip(0).expand(*history.shape[:2], -1).clone()
        return scores, (torch.zeros(1, history.shape[0] * history.shape[1], 1),)

    settings = EventSettings(decoding=decoding, most_tokens=40, slots=False)
    for tokens in decode(step, torch.zeros(2, 70, dtype=torch.bool), settings):
        runs = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
        assert len(set(runs)) == len(runs) == 38 and not {PAD, END} & set(tokens)


def test_the_writer_starts_from_t5_and_its_run_needs_no_hub(
    event_dataset, unseen, tmp_path, monkeypatch
):
    assert (
        lpc.train(event_dataset, tmp_path, model="event-writer", preset="tiny").history[0][
            "train_loss"
        ]
        < 8
    )
    monkeypatch.setattr(hub, "load", None)
    writer = load_model(Run.at(tmp_path))
    match, windows = read_match(unseen[0], unseen[1][0])
    place = next(n for n, window in enumerate(w for w in windows if w.lines) if n and window.events)
    ((inputs, targets),) = writer.examples(unseen[0], unseen[1][0], [place])
    given, wanted = (writer.tokenizer.decode((ids - 1).tolist()) for ids in (inputs, targets))
    assert re.match(r"phase \d+, .* before: .*now: #\d+ Adam ", given) and wanted.startswith("#")
    assert not [player for player in match.players if player.spoken in given + wanted]
    settings = CommentateSettings(candidates=2)
    assert [len(drafts) for drafts in writer.draft(match, windows[:3], settings)] == [2] * 3
    comments = said_of(writer, unseen[1][0].source(), candidates=1)
    told = {event["clock"] for comment in comments for event in comment.evidence}
    assert told >= {event.clock for event in match.events if event.type == "CHAMPION_KILL"}
