import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.language.drafts import has_sentence, lines_in

PROMPT = ["Speak as a player does: in the first person and the present tense.", "Nice cave, huh?"]


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        ('Here are 2 lines:\n1. "Oh, lava!"\n- **I need wood.**', ["Oh, lava!", "I need wood."]),
        ("<think>A cave. Say so.</think>\nIt's dark in here.", ["It's dark in here."]),
        ("A river! I think I will swim to the", ["A river!"]),
        ("Oh, a tunnel. It's a...", ["Oh, a tunnel."]),
        ("I have about 2.5 hearts and", []),
        ("The image shows a house on fire. It is red.", ["I can see a house on fire."]),
        ("The player is mining.\nThis screenshot is dark.", []),
        ("I'm sorry, I can't help with that.", []),
        ("I speak in the first person and the present tense.\nNice cave, huh?", []),
        ("A big, big, big, big, big hole.", []),
        ("Subscribe at https://example.com now!", []),
        ("Oh, lava!\nOh, lava!", ["Oh, lava!"]),
        ("うわ、洞窟だ。", ["うわ、洞窟だ。"]),
    ],
)
def test_an_answer_becomes_lines(answer, lines):
    assert lines_in(answer, PROMPT) == lines


@pytest.mark.parametrize("answer", ["", "!!!!!!!! !!!", "asdf qwer", "{}", "\x00\x01 \x02."])
def test_noise_is_no_sentence(answer):
    assert not has_sentence(answer)


@given(st.text('ab .!"\n*1-<>[]'))
def test_each_line_is_one_trimmed_row(answer):
    for line in lines_in(answer):
        assert line == " ".join(line.split()) and line.rstrip("\"')")[-1] in ".!"
