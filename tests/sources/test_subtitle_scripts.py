"""Languages without spaces give lines of sentence size, with their text as it was written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.records import Line
from lpc.sources.subtitles import parse_lines
from tests.captions import paced, said, segments, srt, vtt

PHRASES = {
    "japanese": ["川を渡って村へ向かいます", "橋の上に敵が二人います", "弓で遠くから狙いましょう"],
    "chinese": ["我们先过河去村子里", "桥上有两个敌人", "用弓箭从远处攻击他们"],
    "thai": ["เราจะข้ามแม่น้ำไปที่หมู่บ้าน", "มีศัตรูสองคนอยู่บนสะพาน", "ใช้ธนูยิงจากระยะไกล"],
    "khmer": ["យើងឆ្លងទន្លេទៅភូមិ", "មានសត្រូវពីរនាក់នៅលើស្ពាន"],
    "korean": ["강을 건너 마을로 갑니다", "다리 위에 적이 둘 있어요"],
}
JAPANESE = PHRASES["japanese"]


@pytest.mark.parametrize("form", [srt, segments])
@pytest.mark.parametrize("last", [[], ["勝った\uff01"], ["終わり。"]])
@pytest.mark.parametrize("phrases", PHRASES.values(), ids=PHRASES)
def test_cues_without_full_stops_are_lines(form, phrases, last):
    cues = paced([*phrases * 12, *last], 3)
    assert parse_lines(form(cues)) == [Line(*cue) for cue in cues]


def test_sentences_end_inside_a_cue_and_run_across_cues():
    lines = parse_lines(srt(paced(["川を渡ります。橋の上に", "敵がいます。「撃て\uff01」"], 3)))
    assert [line.text for line in lines] == [
        "川を渡ります。",
        "橋の上に敵がいます。",
        "「撃て\uff01」",
    ]
    assert 1 < lines[1].start < 3 < lines[1].end < 6


def test_rows_join_without_a_space_and_written_spaces_stay():
    texts = ["橋の上に\n敵がいます", "はい じゃあ Nether Portal を作ります", "HPが20しかない"]
    assert said(srt(paced(texts, 3))) == ["橋の上に敵がいます", *texts[1:]]


@pytest.mark.parametrize("language", ["japanese", "chinese", "thai"])
def test_a_long_cue_is_cut(language):
    text = "".join(PHRASES[language] * 6)
    lines = parse_lines(srt([(0, 45, text)]))
    assert "".join(line.text for line in lines) == text
    assert all(1 < line.end - line.start <= 10 for line in lines)


def test_slow_cues_with_some_full_stops_are_cut_between_cues():
    texts = [*["川を渡って", "橋の上に敵"] * 6, *["勝った。"] * 5]
    lines = parse_lines(srt(paced(texts, 3)))
    assert "".join(line.text for line in lines) == "".join(texts)
    assert all(line.start % 3 == 0 and line.end - line.start <= 10 for line in lines)


def test_a_long_sentence_is_cut_at_its_commas():
    texts = said(srt([(0, 30, "、".join(JAPANESE * 3) + "。")]))
    assert len(texts) > 1 and all(text[-1] in "、。" for text in texts)


def test_a_cue_for_each_character():
    cues = [
        (10 * number + a, 10 * number + b, letter)
        for number, phrase in enumerate(JAPANESE)
        for a, b, letter in paced(phrase, 0.2)
    ]
    assert said(srt(cues)) == JAPANESE


def test_word_times_put_no_spaces_in():
    words = [(1, "橋"), (1.2, "の"), (1.4, "上"), (6, "撃"), (6.2, "て")]
    timed = [{"start": at, "end": at + 0.2, "word": word} for at, word in words]
    whisper = {"segments": [{"start": 1, "end": 6.4, "text": "橋の上撃て", "words": timed}]}
    youtube = vtt([(1, 6.4, "橋<00:01.200><c>の</c><00:01.400><c>上</c><00:06.000><c>撃て</c>")])
    for text in (json.dumps(whisper), youtube):
        assert [(a, text) for a, _, text in parse_lines(text)] == [(1, "橋の上"), (6, "撃て")]


def test_rolling_rows():
    rows = JAPANESE * 2
    screens = ["\n".join(rows[max(0, n - 1) : n + 1]) for n in range(len(rows))]
    assert said(srt(paced(screens, 3))) == rows


def test_a_reading_above_a_word_is_not_said_twice():
    text = "<ruby>橋<rp>(</rp><rt>はし</rt><rp>)</rp></ruby>を<ruby>渡<rt>わた</rt></ruby>る"
    assert said(vtt(paced([text]))) == ["橋を渡る"]


def test_a_foreign_word_in_english_keeps_its_spaces():
    assert said(srt(paced(["The sign says 出口 in red."]))) == ["The sign says 出口 in red."]


@given(st.lists(st.text("橋のカー。、「」 aZ1น้ำเ", min_size=1).filter(str.strip), min_size=1))
def test_no_letter_is_lost_or_doubled(texts):
    def letters(texts):
        return [letter for letter in "".join(texts) if letter.isalnum()]

    texts = [f"{number}番{text}" for number, text in enumerate(texts)]
    assert letters(said(srt(paced(texts)))) == letters(texts)
