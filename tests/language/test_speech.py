import pytest

from lpc.language.speech import in_english, pronounced
from lpc.records import Entity, Match
from lpc.sources.names import stand_ins


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Ada on Jarvan IV", "Ada on Jarvan the Fourth"),
        ("In Final Fantasy VII, I win", "In Final Fantasy 7, I win"),
        ("Bo is 2/0/11.", "Bo is 2, oh and 11."),
        ("It spawns at 20:00, or 16:05 or 10:38.", "It spawns at 20 minutes, or 16 oh 5 or 10 38."),
        ("a 4-2-3-1, at 3-1, 2-0 and 1-1", "a 4 2 3 1, at 3 1, 2 nil and 1 all"),
        ("in 5-10 minutes", "in 5 to 10 minutes"),
        ("patch 10.12, and 1.4 to 0.6", "patch 10 point 12, and 1.4 to 0.6"),
        ("ry0ma, Th3Antonio and PraY of OG and T1", "ryoma, TheAntonio and Pray of O.G and T1"),
        ("1,100 gold on 2027-01-08", "1,100 gold on 2027-01-08"),
    ],
)
def test_signs_become_a_casters_words(written, spoken):
    assert in_english(written) == spoken


def test_a_pronunciation_is_for_the_whole_name_and_stays_text():
    names = {"Long": r"Lung\1", "Long John": "LJ", "k0u": "koo"}
    assert (
        pronounced("Long John, LONG's long run, Longer, k0u", names)
        == r"LJ, Lung\1's long run, Longer, koo"
    )


def test_a_name_in_another_script_gives_way_to_the_champion_or_the_slot():
    players = [
        Entity(n, n, "Red", character=c)
        for n, c in (("Łogan", None), ("さくら", "Ahri"), ("Иван", "アーリ"))
    ]
    names = stand_ins(Match("league", [], players, [], 0))
    assert pronounced("Łogan, さくら on Ahri and Иван", names) == "Łogan, Ahri and Red 3"
