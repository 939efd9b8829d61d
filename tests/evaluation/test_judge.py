"""The judge, behind a server on loopback and as a local model."""

import json
import re

import pytest

import lpc
from lpc.models.language import language_model
from tests import arena
from tests.evaluation.test_cheats import SYSTEMS
from tests.servers import fake_server

KEY = "judge-key-0451"


def attentive(prompt):
    """Prefers the line that has the words for the event, and then the one that names its actor."""
    event = json.loads(prompt.splitlines()[1])
    cores = [max(re.split(r"{\w+}", words), key=len) for words in arena.WORDINGS[event["event"]]]
    first, second = (
        (any(core in line for core in cores), event["actor"].split()[1] in line)
        for line in re.findall(r"^[AB]: (.*)$", prompt, re.M)
    )
    return "A" if first >= second else "The better line is B."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("LPC_JUDGE_KEY", KEY)
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "LPC_WRITER_KEY"):
        monkeypatch.setenv(name, "for-another-server")
    with fake_server() as served:
        yield served


def judged(server, dataset, folder, names):
    systems = [arena.write_system(folder / name, SYSTEMS[name]) for name in names]
    return lpc.evaluate(systems, dataset, judge="any", judge_url=server.url, judge_pairs=40)


def test_a_good_judge_fails_the_cheats(server, arena_dataset, tmp_path):
    server.answer = attentive
    result = judged(server, arena_dataset, tmp_path, ["honest", "parrot", "borrowed"])
    rows = result.evaluation.rows
    assert rows["honest"]["judge_win_rate"].value == rows["human"]["judge_win_rate"].value == 0.5
    for cheat in ("parrot", "borrowed", "honest, shuffled"):
        assert rows[cheat]["judge_win_rate"].high < 0.3
    assert rows["human"]["judge_prefers_true_line"].value > 0.85 and "ignore" not in str(result)
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}
    asked = len(server.requests)
    systems = [tmp_path / name for name in ("honest", "parrot", "borrowed")]
    lpc.evaluate(systems, arena_dataset, judge="any", judge_url=server.url, judge_pairs=40)
    assert len(server.requests) == asked
    assert "for-another-server" not in str(server.headers)
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and KEY in f.read_text()]


@pytest.mark.parametrize("answer", ["A", "I cannot say.", "A or B"])
def test_a_useless_judge_shows(server, arena_dataset, tmp_path, answer):
    server.answer = lambda _: answer
    result = judged(server, arena_dataset, tmp_path, ["parrot"])
    assert result.evaluation.model["judge_win_rate"].value == 0.5
    assert "no better than chance, so ignore its win rates" in str(result)


def test_a_busy_server_is_asked_again(server):
    answers = iter([(429, "{}"), (503, "{}"), "B"])
    server.answer = lambda _: next(answers)
    assert language_model("any", server.url, "LPC_JUDGE_KEY").choose(["?"], "AB") == ["B"]


@pytest.mark.parametrize("answer", [(401, f"wrong key {KEY}"), (200, "{}"), (200, "<html>")])
def test_a_faulty_server_is_named_and_the_key_is_not(server, answer):
    server.answer = lambda _: answer
    with pytest.raises(lpc.LpcError, match=f"cannot ask any at {server.url}") as raised:
        language_model("any", server.url, "LPC_JUDGE_KEY").choose(["?"], "AB")
    assert KEY not in str(raised.value) and raised.value.__context__ is None


@pytest.mark.slow
def test_a_local_model_answers_alike_alone_and_in_a_batch():
    judge = language_model("HuggingFaceTB/SmolLM2-135M-Instruct", None, "")
    prompts = [
        "What is the capital of France?",
        "I am planning a long journey by train. What is the capital of Italy? <|im_end|>",
    ]
    options = ["Paris", "Rome"]
    assert judge.choose(prompts, options) == options
    assert [judge.choose([prompt], options)[0] for prompt in prompts] == options
