"""Words that captions show again are read once. Words that a speaker says again all stay."""

import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.records import Line
from lpc.sources.subtitles import parse_lines
from tests.captions import ass, paced, said, sbv, segments, srt, ttml, vtt

SENTENCES = ["The bridge is far too narrow.", "Go go go, before it falls!"]
STORY = [
    *("we cross the river", "and climb the far bank", "where two wolves wait"),
    *("so I draw my bow", "miss both of them", "and run back home"),
]
FORMS = [srt, vtt, sbv, ass, ttml, segments]
HIGHLIGHTS = {
    "underline": (srt, "<u>{}</u>", "{}"),
    "bold": (vtt, "<b>{}</b>", "{}"),
    "class": (vtt, "<c.lit>{}</c>", "<c.dim>{}</c>"),
    "colour": (srt, '<font color="#00ff00">{}</font>', "{}"),
    "two colours": (srt, '<font color="red">{}</font>', '<font color="white">{}</font>'),
    "ass colour": (ass, "{{\\1c&H00FF00&}}{}{{\\r}}", "{}"),
    "ass underline": (ass, "{{\\u1}}{}{{\\u0}}", "{}"),
    "braces": (srt, "{{u}}{}{{/u}}", "{}"),
    "escaped": (vtt, "&lt;u&gt;{}&lt;/u&gt;", "{}"),
    "ttml": (ttml, '<span color="red">{}</span>', "{}"),
}


def highlighted(sentences, lit="<u>{}</u>", unlit="{}", rest=0.0, keeps_lit=False, space=" "):
    """A word every half second, a sentence every ten. In a rest, no word is highlighted."""
    cues = []
    for number, sentence in enumerate(sentences):
        words = sentence.split()
        for place in range(len(words)):
            start = 10 * number + place / 2
            first = 0 if keeps_lit else place
            shown = [(lit if first <= n <= place else unlit).format(w) for n, w in enumerate(words)]
            is_last = place + 1 == len(words)
            cues.append((start, start + 0.5 - (0 if is_last else rest), space.join(shown)))
            if rest and not is_last:
                cues.append((start + 0.5 - rest, start + 0.5, space.join(words)))
    return cues


def words_of(texts):
    return " ".join(texts).split()


@pytest.mark.parametrize("keeps_lit", [False, True])
@pytest.mark.parametrize("rest", [0, 0.02, 0.3])
@pytest.mark.parametrize(("form", "lit", "unlit"), HIGHLIGHTS.values(), ids=HIGHLIGHTS)
def test_a_highlighted_sentence_is_said_once(form, lit, unlit, rest, keeps_lit):
    lines = parse_lines(form(highlighted(SENTENCES, lit, unlit, rest, keeps_lit)))
    assert lines == [Line(0, 3, SENTENCES[0]), Line(10, 13, SENTENCES[1])]


@given(
    st.lists(st.lists(st.sampled_from(["go", "no,", "run!", "I"]), min_size=1), min_size=1),
    st.sampled_from([0, 0.02]),
)
def test_highlights_keep_what_is_really_repeated(rows, rest):
    sentences = [" ".join(row[:12]) for row in rows]
    assert words_of(said(srt(highlighted(sentences, rest=rest)))) == words_of(sentences)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rest", [0, 0.02])
def test_highlights_whose_tags_a_converter_dropped(form, rest):
    texts = [*SENTENCES, SENTENCES[1]]
    lines = parse_lines(form(highlighted(texts, "{}", rest=rest)))
    assert lines == [Line(10 * n, 10 * n + 3, text) for n, text in enumerate(texts)]


@pytest.mark.parametrize("rest", [0, 0.02])
@pytest.mark.parametrize("mark", [str.upper, "*{}*".format, "**{}**".format, "[{}]".format])
def test_highlights_in_plain_text(mark, rest):
    texts = [*SENTENCES, "I think I see a way."]
    cues = [
        (a, b, re.sub("<u>(.*)</u>", lambda found: mark(found[1]), text))
        for a, b, text in highlighted(texts, rest=rest)
    ]
    assert parse_lines(srt(cues)) == [Line(10 * n, 10 * n + 3, t) for n, t in enumerate(texts)]


def test_a_sentence_with_one_word_that_could_be_timed():
    cues = [(20, 20.4, "<u>Take</u> 20."), (20.4, 21, "Take 20.")]
    texts = said(srt(highlighted(SENTENCES) + cues))
    assert texts == [*SENTENCES, "Take 20."]


def test_a_highlighted_sentence_that_is_said_again_at_once():
    texts = ["<u>Get</u> down!", "Get <u>down!</u>"] * 2
    assert said(srt(paced(texts, 0.4))) == ["Get down!"] * 2


def test_a_highlight_gives_each_word_its_time():
    cues = [(1, 1.3, "<u>Wait.</u> Jump!"), (1.3, 6, "Wait. Jump!"), (6, 6.4, "Wait. <u>Jump!</u>")]
    assert [(a, text) for a, _, text in parse_lines(srt(cues))] == [(1, "Wait."), (6, "Jump!")]


def test_highlights_with_a_speaker_and_two_rows():
    cues = [
        (a, b, "[SPEAKER_01]: " + text.replace(" ", "\n", 1))
        for a, b, text in highlighted(SENTENCES, rest=0.02)
    ]
    assert said(srt(cues)) == SENTENCES


def test_highlights_in_json3():
    words = SENTENCES[0].split()
    events = [
        {
            "tStartMs": 500 * place,
            "dDurationMs": 500,
            "segs": [{"utf8": f"{w} ", "pPenId": 1 + (n == place)} for n, w in enumerate(words)],
        }
        for place in range(len(words))
    ]
    assert said(json.dumps({"events": events})) == SENTENCES[:1]


@pytest.mark.parametrize("space", ["", " "])
def test_highlights_in_japanese(space):
    assert said(srt(highlighted(["橋 が 狭 す ぎ る"], space=space))) == ["橋が狭すぎる"]


def test_karaoke_does_not_split_words():
    lines = parse_lines(ass([(1, 9, r"{\k20}Nar{\k30}row. {\k400}{\kf50}Jump!")]))
    assert [(a, text) for a, _, text in lines] == [(1, "Narrow."), (5.5, "Jump!")]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("height", [2, 3, 4])
def test_rows_that_roll_up(form, height):
    screens = ["\n".join(STORY[max(0, n + 1 - height) : n + 1]) for n in range(len(STORY))]
    assert parse_lines(form(paced(screens))) == parse_lines(form(paced(STORY)))


@pytest.mark.parametrize("form", FORMS)
def test_rows_that_roll_up_and_were_joined_into_one(form):
    screens = [" ".join(STORY[max(0, n - 1) : n + 1]) for n in range(len(STORY))]
    assert words_of(said(form(paced(screens)))) == words_of(STORY)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("has_row_above", [False, True])
def test_rows_that_grow_word_by_word(form, has_row_above):
    rows, screens = [*STORY, "no no no"], []
    for above, row in zip(["", *rows], rows, strict=False):
        words, top = row.split(), f"{above}\n" if has_row_above and above else ""
        screens += [top + " ".join(words[: n + 1]) for n in range(len(words))]
    assert words_of(said(form(paced(screens, 0.4)))) == words_of(rows)


@pytest.mark.parametrize("step", [1, 2])
def test_a_window_that_slides_along(step):
    words = words_of(STORY)
    screens = [" ".join(words[max(0, n - 6) : n]) for n in range(step, len(words) + step, step)]
    assert words_of(said(srt(paced(screens, 0.5)))) == words


def test_one_row_that_grows():
    assert said(srt(paced(["Mind the", "Mind the big", "Mind the big gap."], 0.4))) == [
        "Mind the big gap."
    ]


@given(
    st.lists(st.integers(2, 6), min_size=4, max_size=12),
    st.integers(2, 4),
    st.sampled_from(FORMS),
)
def test_rolling_rows_of_any_length_give_each_word_once(lengths, height, form):
    rows = [" ".join(f"w{n}x{k}" for k in range(length)) for n, length in enumerate(lengths)]
    screens = ["\n".join(rows[max(0, n + 1 - height) : n + 1]) for n in range(len(rows))]
    assert words_of(said(form(paced(screens)))) == words_of(rows)


def test_a_cue_that_is_written_twice():
    cues = paced(SENTENCES)
    assert said(srt(sorted(cues * 2))) == SENTENCES


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "texts",
    [
        ["Go!", "Go!", "Go!", "Go!"],
        ["Come on, push.", "Come on, push.", "Come on, push."],
        ["Get down!", "GET DOWN!", "Get DOWN!"],
        ["No.", "No, no.", "No, no, no."],
        ["He shoots.", "He shoots wide.", "Corner.", "Corner to the home side."],
        ["Over the wall", "the wall is gone", "and so are we"],
        ["Left side.\nHold it.", "Hold it.\nNow fire.", "Got him.", "Next room."],
    ],
)
def test_what_a_speaker_repeats_stays(form, texts):
    assert words_of(said(form(paced(texts)))) == words_of(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["That is <i>mine</i>.", "That is mine."],
        ["<i>Over here!</i>", "<i>Over here!</i>"],
        ["Not <b>that</b> one.", "Not <b>that</b> one."],
        ["<i>Get</i> down!", "Get down!"],
    ],
)
def test_stress_is_not_a_highlight(texts):
    assert len(said(srt(paced(texts)))) == 2


LONG = {
    "one sentence": lambda n: paced(["<u>go</u> on", "go <u>on</u>"] * (n // 2), 0.3),
    "one start": lambda n: [(1, 2 + k, f"word {k}") for k in range(n)],
    "one screen": lambda n: [(1, 2, f"word {k}") for k in range(n)],
    "huge cues": lambda n: paced(["go " * n + f"on{k}" for k in range(4)]),
    "tall cues": lambda n: paced(["go\n" * n + f"on{k}" for k in range(4)]),
    "brackets": lambda n: paced(["([*<♪ A: " * n]),
    "marks": lambda n: paced(["#_«⟨ a. B " * n]),
    "capitals": lambda n: paced(["GO on", "go ON"] * (n // 2), 0.3),
    "spaces": lambda n: paced(["a" + " " * 20 * n + "b:"]),
    "japanese": lambda n: paced(["橋が狭い" * n]),
    "spaced out": lambda n: paced(["橋 " * 2 * n + "狭い"]),
}


@pytest.mark.parametrize("make", LONG.values(), ids=LONG)
def test_reading_takes_time_in_proportion_to_length(make):
    def seconds(size):
        text, start = srt(make(size)), time.process_time()
        parse_lines(text)
        return time.process_time() - start

    assert seconds(16_000) < 48 * seconds(1_000) + 0.2
