"""Sounds and speakers' names are not commentary. Speech in brackets, or before a colon, is."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.records import Line
from lpc.sources.subtitles import parse_lines
from tests.captions import paced, said, segments, srt, vtt

SPEECH = "The gate is open."


@pytest.mark.parametrize("form", [srt, vtt, segments])
@pytest.mark.parametrize(
    "label",
    [
        *("(mouse clicking)", "(gunfire)", "(door creaks open)", "(tires screeching)"),
        *("(speaking in foreign language)", "(sound of a car passing by)", "(Zombie groans.)"),
        *("(upbeat\nmusic)", "( Applause )", "((static))", "(Gelächter)", "(музыка)"),
        *("(Engine revving.)", "(laughs) (coughs)", "- (thunder)\n- (rain)", "(birds chirp)."),
        *("* BUZZ *", "*sighs*", "*Musik*", "**thunder**", "* Spannende Musik *", "***"),
        *("[BLANK_AUDIO]", "[ Silence ]", "[MUSIC PLAYING]", "{wind}", "<laughter>", "<unk>"),
        "[a very long description of how the wind blows through the old trees behind the house "
        "on the hill]",
        *("⟨wind⟩", "«Musique»", "# music #", "_laughs_", "APPLAUSE", "SOFT MUSIC PLAYS"),
        *("♪", "♪♪♪", "♪ (soft piano) ♪", "♪ upbeat music ♪", "🎵", "¶¶", "...", "♪~"),
        *("【音楽】", "\uff08拍手\uff09", "(笑)", "\uff3b音乐\uff3d", "(박수)", "<|nospeech|>"),
    ],
)
def test_a_cue_that_is_a_label_gives_no_line(form, label):
    cues = paced([f" {label}", SPEECH, label], 5, 2)
    assert parse_lines(form(cues)) == [Line(5, 7, SPEECH)]


@pytest.mark.parametrize(
    "text",
    [
        "(sword clangs) The gate is open.",
        "The gate is open. (hinges squeak)",
        "The gate (coughs) is open.",
        "The gate (keyboard clacking) is open.",
        "The gate is open (birds chirping).",
        "The gate *laughs* is open.",
        "The gate is open. *crunch*",
        "(WHISPERING) The gate is open.",
        "(wind howling)\nThe gate is open.",
        "[SPEAKER_00]: The gate is open.",
        "SPEAKER_00: The gate is open.",
        "Speaker 2: The gate is open.",
        "(speaker 0) The gate is open.",
        "(speaker ?) The gate is open.",
        "[Mira] The gate is open.",
        "(Mira) The gate is open.",
        "(Mira): The gate is open.",
        "MIRA: The gate is open.",
        "DR. KAY: The gate is open.",
        "McKAY: The gate is open.",
        "Narrator: The gate is open.",
        "Commentator 2: The gate is open.",
        "MIRA:\nThe gate is open.",
        "- OLD MAN (over radio): The gate is open.",
        ">> Mira: The gate is open.",
        "<v Mira>The gate is open.</v>",
        "<i>MIRA:</i> The gate is open.",
        "The gate is open. [SPEAKER_TURN]",
        "<|0.00|> The gate is open.<|2.00|>",
    ],
)
def test_a_label_beside_speech_is_left_out(text):
    assert said(srt(paced([text]))) == [SPEECH]


@pytest.mark.parametrize(
    "text",
    [
        "The boss (the big one) is next.",
        "We have two (maybe three) arrows.",
        "Take the sword (not the axe).",
        "The track (my favourite music) is back.",
        "The horn (which sounds awful) is back.",
        "Iron (cheap) beats gold (soft).",
        "Pick a class (mage or knight)",
        "(I hope nobody saw that.)",
        "(That was close!)",
        "He is on fire (roughly speaking) today.",
        "A gift (from Browning) again.",
        "[I think we are lost.]",
        "The map (still loading) is huge.",
        "(don't tell anyone)",
        "(and that is the last one)",
        "That was *really* close.",
        "What the f*** is this s***?",
        "It makes 2 * 3 * 4 blocks.",
        "Step one: find a tree.",
        "Here is the plan: Run.",
        "Warning: Lava ahead.",
        "Minecraft: Story Mode is next.",
        "GTA: San Andreas is next.",
        "CS:GO is next.",
        "I LOVE THIS MUSIC",
        "We are #1 and they are #2.",
        "Say hi to dark_music_fan.",
        "It is 3:30 and the score is 2:1.",
        "PRO TIP: never dig down.",
        "彼は「行くぞ」と言った。",
    ],
)
def test_speech_that_looks_like_a_label_stays(text):
    assert said(srt(paced([text, SPEECH], 5, 2))) == [text, SPEECH]


def test_an_aside_after_a_sentence_stays():
    assert said(srt(paced([f"{SPEECH} (About time too)"]))) == [SPEECH, "(About time too)"]


def test_a_song_keeps_its_words():
    assert said(srt(paced(["♪ over the hills we go ♪"]))) == ["over the hills we go"]


def test_names_are_tags_in_a_file_that_has_a_cast():
    texts = ["Mira: Ready?", "Old Tom: Always.", "Rule one: Stay close.", "Mira: go on then."]
    assert said(srt(paced(texts))) == ["Ready?", "Always.", "Rule one: Stay close.", "go on then."]
    texts = ["太郎\uff1a行くぞ。", "花子\uff1a待って。", "太郎\uff1a早く。"]
    assert said(srt(paced(texts))) == ["行くぞ。", "待って。", "早く。"]


@pytest.mark.parametrize("tag", ["SPEAKER_01:", "TOM:", "-", "Narrator:"])
@pytest.mark.parametrize("first", ["Ready?", "No.", "STOP.", SPEECH])
def test_a_new_speaker_within_a_row(first, tag):
    assert said(srt(paced([f"{first} {tag} Go."]))) == [first, "Go."]


def test_the_colon_of_a_label_makes_no_name_of_the_word_before():
    texts = ["GO", "[SPEAKER_01]: RUN\n[SPEAKER_02]: Wait."]
    assert " ".join(said(srt(paced(texts)))) == "GO RUN Wait."


def test_captions_in_capitals_keep_their_words():
    texts = ["TURN OFF", "THAT MUSIC", "RIGHT NOW."]
    assert " ".join(said(srt(paced(texts)))) == " ".join(texts)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "MIRA: ", "[SPEAKER_03]: ", ">> "]),
            st.sampled_from(["[{}]", "({})", "*{}*", "{{{}}}", "【{}】", "\uff08{}\uff09"]),
            st.sampled_from(["laughs", "door slams", "SOFT MUSIC", "keyboard clicking"]),
            st.integers(0, 4),
        ),
        min_size=1,
    )
)
def test_labels_anywhere_leave_the_speech_whole(cues):
    texts = []
    for tag, brackets, sound, place in cues:
        words = SPEECH.split()
        words.insert(place, brackets.format(sound))
        texts.append(tag + " ".join(words))
    assert said(srt(paced(texts, 5, 2))) == [SPEECH] * len(cues)


def test_titles_with_colons_are_no_cast():
    texts = ["Zelda: Ocarina was first.", SPEECH, "Halo: Reach came later.", SPEECH]
    assert said(srt(paced(texts))) == texts


def test_a_label_that_spans_cues_of_one_word():
    assert said(srt(paced(["(mouse", "clicking)", *SPEECH.split()], 0.4))) == [SPEECH]


def test_brackets_that_are_never_closed_take_no_speech():
    texts = ["So [ it begins.", SPEECH, "And ] it ends."]
    assert said(srt(paced(texts))) == texts
