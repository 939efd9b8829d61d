import re
from functools import cache

import pytest

from lpc.ingestion.duplicates import copies
from lpc.ingestion.duplicates.copies import Groups, find_copies
from lpc.ingestion.duplicates.marks import Marker
from lpc.records import Frame, Line
from lpc.sources.discovery import discover
from tests.footage import ffmpeg
from tests.material import (
    Material,
    cut_short,
    edited,
    irregular,
    misheard,
    nearly_still,
    read,
    recut,
    renamed,
    scenery,
    small_logs,
    talk,
)

both_kinds = pytest.mark.parametrize("made", [cache(talk), cache(scenery)], ids=["speech", "video"])


def found_in(*materials, queries=None):
    return list(find_copies([material.marks() for material in materials], queries))


def groups_of(*materials):
    """Only those with more than one member."""
    groups, members = Groups(), {}
    for one, other, _ in found_in(*materials):
        groups.join(one, other)
    for place in range(len(materials)):
        members.setdefault(groups.leader(place), []).append(place)
    return [group for group in members.values() if len(group) > 1]


def episodes(made, count, seconds=150):
    return [made(30, 0) + made(seconds, seed) for seed in range(1, count + 1)]


@both_kinds
@pytest.mark.parametrize("count", [2, 3, 20])
def test_episodes_with_one_intro_are_not_copies(made, count):
    assert not found_in(*episodes(made, count))


@both_kinds
@pytest.mark.parametrize(("intro", "body"), [(30, 12), (60, 21), (120, 60)])
def test_an_intro_that_is_longer_than_its_episodes_is_no_evidence(made, intro, body):
    assert not found_in(*(made(intro, 0) + made(body, seed) for seed in range(1, 21)))


@both_kinds
def test_a_shared_intro_and_outro_are_no_evidence(made):
    intro, outro, one, other = made(30, 0), made(30, 99), made(30, 1), made(30, 2)
    assert not found_in(intro + one + outro, intro + other + outro)
    assert not found_in(one + intro, intro + other)


@both_kinds
@pytest.mark.parametrize("seconds", [30, 150])
def test_a_bare_intro_joins_none_of_its_episodes(made, seconds):
    assert not found_in(made(30, 0), *episodes(made, 3, seconds))


@both_kinds
def test_a_copy_is_found_among_episodes_with_its_intro(made):
    series = episodes(made, 20)
    assert groups_of(*series, series[7].cut(5, 170)) == [[7, 20]]


@both_kinds
def test_a_copy_may_have_another_intro(made):
    assert groups_of(*episodes(made, 2), made(20, 99) + made(150, 2)) == [[1, 2]]


@both_kinds
def test_many_copies_of_one_thing_are_not_stock_material(made):
    trimmed = [made(150, 1).cut(start, 150) for start in range(30)]
    assert groups_of(*trimmed) == [list(range(30))]


def test_episodes_are_found_in_their_compilation():
    parts = [talk(900, seed) for seed in range(4)]
    assert groups_of(*parts, parts[0] + parts[1] + parts[2]) == [[0, 1, 2, 4]]


def test_a_shared_menu_is_no_evidence():
    menu = Material([Frame(second, scenery(30, 0).frames[0].image) for second in range(160)])
    assert not found_in(menu + scenery(20, 1), menu + scenery(20, 2))


def test_an_intro_is_no_evidence_where_little_else_moves():
    intro = scenery(30, 0)
    assert not found_in(*(intro + nearly_still(scenery(30, seed), 150) for seed in (1, 2)))


def test_an_intro_is_no_evidence_where_nothing_else_is_said():
    assert not found_in(*(Material(scenery(150, n).frames, talk(30, 0).lines) for n in (1, 2)))


def test_stock_phrases_are_no_evidence():
    def announcer(seed):
        calls = [f"the referee gives a free kick number {n * seed % 11}" for n in range(60)]
        return Material(lines=[Line(3 * n, 3 * n + 3, call) for n, call in enumerate(calls)])

    assert not found_in(*map(announcer, range(1, 11)))


@pytest.mark.parametrize("change", [recut, lambda speech: misheard(speech, 0.05)])
def test_other_captions_of_the_same_speech_are_a_copy(change):
    assert groups_of(talk(300, 1), talk(300, 2), change(talk(300, 1))) == [[0, 2]]


def test_speech_without_spaces_is_compared_by_its_characters():
    def chinese(speech):
        def character(word):
            return chr(0x4E00 + int(word[1] or 0))

        spelt = [re.sub(r"[a-z]*(\d*) ", character, f"{line.text} ") for line in speech.lines]
        lines = [line._replace(text=text) for line, text in zip(speech.lines, spelt, strict=True)]
        return Material(lines=lines)

    speeches = talk(180, 1), talk(180, 2), recut(talk(180, 1))
    assert groups_of(*map(chinese, speeches)) == [[0, 2]]


def test_a_video_that_was_encoded_scaled_and_trimmed_is_a_copy(sample, tmp_path):
    smaller = "-vf", "scale=320:-2,eq=brightness=0.05", "-crf", 32, "-g", 48, "-preset", "ultrafast"
    ffmpeg("-ss", 2.5, "-i", sample / "walk-01.mp4", *smaller, tmp_path / "copy.mkv")
    files = sample / "walk-01.mp4", sample / "walk-02.mp4", tmp_path / "copy.mkv"
    assert groups_of(*(Material(read(discover(f).sources[0]).frames) for f in files)) == [[0, 2]]


@pytest.mark.parametrize("opening", [0, 10, 40])
def test_a_game_with_few_kinds_of_event_gives_no_copies(opening):
    logs = small_logs(500, opening=opening)
    assert not found_in(*logs)
    assert not any(found_in(*logs[first : first + 2]) for first in range(0, 100, 2))


@pytest.mark.parametrize("change", [edited, renamed, lambda log: cut_short(log, 0.5)])
def test_a_log_that_was_changed_a_little_is_a_copy(change):
    logs = small_logs(5, lengths=(200, 200))
    assert groups_of(*logs, change(logs[3])) == [[3, 5]]


def test_a_short_log_is_a_copy_only_if_chance_cannot_explain_it():
    (log,) = small_logs(1, lengths=(8, 8))
    assert not found_in(log, log)
    assert found_in(irregular(log), irregular(log))


def test_no_cricket_match_is_a_copy_of_another(real_data):
    sources = discover(real_data / "cricket/manifest.csv").sources
    marks = [read(source).marks() for source in sources]
    assert len(marks) == 769 and not list(find_copies(marks))
    assert [copy[:2] for copy in find_copies([*marks, marks[5]])] == [(5, 769)]


def test_each_join_says_why():
    (log,) = small_logs(1, lengths=(61, 61))
    speech, video = talk(180, 1), scenery(150, 1)
    found = found_in(log, log, video, video.cut(20, 150), speech, speech.shifted(12))
    events, pictures, phrases = (copy.reason for copy in found)
    assert events == "100% of their events agree over 10:00 of the game's clock"
    assert re.fullmatch(r"100% of their pictures agree over 2:0\d, at an offset of 20 s", pictures)
    assert re.fullmatch(r"100% of their phrases agree over 2:5\d, at an offset of 12 s", phrases)


def test_each_place_asked_about_gets_one_copy_from_outside():
    one, other = talk(180, 1), talk(180, 2)
    found = found_in(one, one, other, one, one, other.cut(0, 9), talk(180, 3), queries={3, 4, 5, 6})
    assert sorted(copy.one for copy in found) == [3, 4]
    assert {copy.other for copy in found} <= {0, 1}
    assert not found_in(one, other, other, queries={1, 2})


def test_sources_with_nothing_to_go_by_are_not_copies():
    assert not list(find_copies([]))
    assert not list(find_copies([b"", b"", b"older marks" * 8, Marker().marks()] * 2))
    word, picture = Material(lines=[Line(0, 1, "Hi.")]), scenery(1, 0)
    assert not found_in(word, word, picture, picture)


@pytest.mark.parametrize("are_copies", [False, True])
def test_comparisons_grow_with_the_sources_and_not_with_their_pairs(monkeypatch, are_copies):
    speech, compared = copies.KINDS[-1], []

    def counted(one, other):
        compared.append(None)
        return speech.compare(one, other)

    monkeypatch.setattr(copies, "KINDS", [speech._replace(compare=counted)])
    sources = [talk(60, 1)] * 400 if are_copies else episodes(talk, 400, 30)
    assert len(found_in(*sources)) == 399 * are_copies
    assert 0 < len(compared) <= copies.MOST_MISSES * len(sources)
