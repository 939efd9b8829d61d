import pytest

from lpc.language.sayable import is_sayable, passing_names, which_are_sayable


@pytest.mark.parametrize(
    "text",
    [
        "There's a village over that hill!",
        "we should dig down to find some iron",
        "Wait, what's going on with this leg?",
        "Hey, we need that space for the farm.",
        "I like this video game a lot.",
        "Let's follow this stream down to the village.",
        "Wir brauchen mehr Holz für das Dach.",
        "ダイヤモンドを見つけたぞ",
    ],
)
def test_a_line_that_can_stand_alone(text):
    assert is_sayable(text)


@pytest.mark.parametrize(
    "text",
    [
        "Oh no.",
        "go go go go go go go",
        "So what we want to do is get the",
        "If we go over to the other side,",
        "and then we put it on the roof.",
        "Hey guys, how are you all doing today?",
        "How's it going, Zorblax viewers?",
        "Hey, what is going on, everybody?",
        "Hey, gamers, how are you doing?",
        "Okay, so welcome, guys, to this game.",
        "Hey, thank you to Ada for the $50.",
        "Welcome back to another day in the mines.",
        "Thank you so much for watching, everyone.",
        "This part is sponsored by a mattress company.",
        "Use code CREEPER at the checkout for a deal.",
        "Don't forget to subscribe for more of this.",
    ],
)
def test_fragments_greetings_and_sponsor_talk(text):
    assert not is_sayable(text)


def test_among_whole_sentences_a_piece_is_left_out():
    whole, piece = "We should dig down for some iron.", "we should dig down for some iron"
    assert which_are_sayable([whole] * 4 + [piece]) == [True] * 4 + [False]
    assert which_are_sayable([whole] + [piece] * 4) == [True] * 5


def test_a_guests_name_is_told_from_the_games_own():
    sources = [["Here comes Bowser."]] * 4 + [["Where is Zed? Look out for Lava, it is hot lava."]]
    assert passing_names(sources) == {"Zed"}
