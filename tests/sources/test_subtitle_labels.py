"""Sounds and speakers' names are not commentary. Speech in brackets, or before a colon, is."""

import pytest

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


def test_titles_with_colons_are_no_cast():
    texts = ["Zelda: Ocarina was first.", SPEECH, "Halo: Reach came later.", SPEECH]
    assert said(srt(paced(texts))) == texts


def test_a_label_that_spans_cues_of_one_word():
    assert said(srt(paced(["(mouse", "clicking)", *SPEECH.split()], 0.4))) == [SPEECH]


def test_brackets_that_are_never_closed_take_no_speech():
    texts = ["So [ it begins.", SPEECH, "And ] it ends."]
    assert said(srt(paced(texts))) == texts
