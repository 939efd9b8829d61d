import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpc
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Writer
from lpc.records import Frame
from lpc.settings import CommentateSettings
from tests.writers import said


@pytest.mark.parametrize(
    "text",
    [
        "What the FUCK was that?",
        "Motherfuckers everywhere.",
        "That's bullshit!",
        "f***ing creepers",
        "oh sh*t",
        "this [ __ ] thing",
        "What the hell?",
        "Goddamn it.",
        "\uff46\uff55\uff43\uff4b",
    ],
)
def test_profanity_needs_its_flag(text):
    assert not CommentateSettings().censor.allows(text)
    assert CommentateSettings(profanity=True).censor.allows(text)


@pytest.mark.parametrize(
    "text",
    ["Scunthorpe pass it on.", "An assassin in the grass!", "Dick Pound scores.", "Hello, a dam."],
)
def test_innocent_words_pass(text):
    assert CommentateSettings().censor.allows(text)


def test_a_bank_in_another_language_does_not_swear_either():
    texts = ["So eine Scheiße!", "他妈的太难了", "¡Qué mierda!", "A fickle computer, put away."]
    assert list(filter(CommentateSettings().censor.allows, texts)) == texts[-1:]


@pytest.mark.parametrize(
    ("avoid", "refused", "allowed"),
    [
        ("creeper, iron golem", ["Creepers!", "An Iron  Golem.", "the creeper's"], ["Iron ore."]),
        ("zombie creeper", ["A zombie.", "A creeper."], ["Creepy."]),
        ("the End", ["To the end!"], ["The friend."]),
        (["mine", "dig"], ["I'm mining.", "Digging down."], ["Minecraft", "A digit."]),
        ("enemy;c++;(", ["Enemies!", "c++ again"], ["A c."]),
        ("洞窟", ["これは洞窟だ"], ["これは森だ"]),
    ],
)
def test_avoided_words_in_their_forms(avoid, refused, allowed):
    censor = CommentateSettings(avoid=avoid, profanity=True).censor
    assert [text for text in [*refused, *allowed] if censor.allows(text)] == allowed


@given(st.lists(st.text("abcs-.*( ", min_size=1, max_size=6), max_size=3), st.text("abcs-.*( "))
def test_bleeped_text_has_no_avoided_word_that_stood_alone(avoid, text):
    settings = CommentateSettings(avoid=avoid)
    assert not any(settings.censor.allows(f"Oh {phrase} here") for phrase in settings.avoid)
    assert settings.censor.allows(text) == (settings.censor.bleeped(text) == text)


class Bank(Writer):
    kinds = ("video",)

    def write(self, moments, context):
        return [[Candidate(text) for text in ("Oh shit, lava.", "Lava!", "Hot!")] for _ in moments]


def test_it_applies_to_any_writer():
    def first(**settings):
        return said(Bank(), Timeline([Frame(0, b"")]), **settings)[0].text

    assert [first(profanity=True), first(), first(avoid="lava")] == [
        "Oh shit, lava.",
        "Lava!",
        "Hot!",
    ]


def test_the_narrator_still_tells_a_major_event():
    events = [{"time": 12, "type": "goal", "actor": "xXFuckerXx", "verb": "scores", "major": True}]
    (line,) = lpc.load("narrator")(events)
    assert (
        "bleep" in line.text.lower() and "scores" in line.text and "fuck" not in line.text.lower()
    )
