"""A language model words the narrator's facts, and may change none of them."""

import json

import pytest

import lpc
from lpc.games.mentions import Claims
from lpc.models.events.fidelity import Fidelity
from lpc.records import Entity, Match
from tests.logs import kill, save, whole_game
from tests.servers import fake_server

PLAYERS = [Entity(name, name, team) for name, team in (("Ada", "Owls"), ("Bo", "Foxes"))]
TEAMS = [Entity(name, name) for name in ("Owls", "Foxes")]


@pytest.mark.parametrize(
    ("game", "facts", "line", "holds"),
    [
        ("league", "Ada kills Bo in the top lane.", "Arr, Ada cuts down Bo up top!", True),
        ("league", "Ada kills Bo in the top lane.", "Ada kills Bo in the bot lane.", False),
        ("league", "Ada kills Bo.", "Bo kills Ada.", False),
        ("league", "Ada kills Bo.", "Ada is killed by Bo.", False),
        ("league", "Ada kills Bo.", "Ada nearly kills Bo.", False),
        ("league", "Ada kills Bo.", "Ada kills Bo and Cyrus.", False),
        ("league", "Ada kills Bo.", "Ada kills Bo, a double kill!", False),
        ("league", "Owls lead by 2,300 gold.", "Owls be 2300 gold ahead!", True),
        ("league", "Owls lead by 2,300 gold.", "Owls trail by 2,300 gold.", False),
        ("league", "Owls lead by 2,300 gold.", "Owls lead by 3,200 gold.", False),
        ("league", "That's three for one to Owls.", "It's 3 for 1 to Owls, matey.", True),
        ("league", "That's three for one to Owls.", "That's one for three to Owls.", False),
        ("league", "Owls win it in 30 minutes.", "Owls lose it in 30 minutes.", False),
        ("football", "Ada shoots, and it's saved.", "Ada shoots just wide.", False),
        ("football", "Ada is booked.", "Ada is sent off.", False),
    ],
)
def test_names_numbers_and_outcomes_must_stand(game, facts, line, holds):
    claims = Claims(Match(game, TEAMS, PLAYERS, [], 0))
    assert Fidelity(facts, claims).holds_in_english(line) == holds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read_back", "by"),
    [("Alder kills Maple.", "model"), ("Alder is killed by Maple.", "narrator")],
)
def test_a_line_in_another_language_is_read_back_for_its_outcome(tmp_path, read_back, by):
    save(tmp_path / "game", **whole_game([kill(100, 1, 6)], 400))

    def answer(prompt):
        if "The facts: " not in prompt:
            return read_back
        assert "German" in prompt and "a pirate" in prompt
        teams_first = prompt.rpartition("The facts: ")[2].startswith('"First blood to')
        return f"{'Für AAA: ' * teams_first}Alder erledigt Maple.\nAlder erledigt Maple für AAA."

    with fake_server() as server:
        server.answer = answer
        options = {"persona": "a pirate", "output_language": "de", "talkativeness": 0}
        lpc.commentate(tmp_path / "game", tmp_path, writer="any", writer_url=server.url, **options)
    call, result = map(json.loads, (tmp_path / "timeline.jsonl").read_text().splitlines())
    assert (call["by"], "erledigt" in call["text"], result["by"]) == (by, by == "model", "narrator")
