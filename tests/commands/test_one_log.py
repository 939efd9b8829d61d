"""One log and its recording, with no manifest: offsets, names, two casters and chapters."""

import json
import re
import subprocess

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpc
from lpc.commentary.chapters import chapters_of
from lpc.files.location import Location
from lpc.games.generic.reader import generic_match
from lpc.records import Event
from lpc.sources.names import Naming, read_names
from lpc.sources.subtitles import read_lines
from tests.footage import steady, write_video
from tests.logs import kill, monster, save, whole_game
from tests.matches import football, half, shot
from tests.support import touch


def lines_of(file):
    return list(map(json.loads, file.read_text().splitlines()))


def line_about(lines, clock):
    return next(line for line in lines if line["evidence"][0]["clock"] == clock)


@pytest.fixture
def game(tmp_path):
    """Its files have names that would not pair them."""
    files = whole_game([kill(100, 1, 6), monster(320, 2), kill(700, 7, 2)], 900)
    save(tmp_path / "logs", final=files["timeline"])
    save(tmp_path / "other", roster=files["match"])
    return tmp_path / "logs/final.json", "--details", tmp_path / "other/roster.json"


@pytest.mark.parametrize(("offset", "seconds"), [("1:23", 83), ("-30", -30), ("-0:30,5", -30.5)])
def test_the_cast_is_on_the_recordings_clock_and_cut_to_it(
    tmp_path, command, game, offset, seconds
):
    video = write_video(tmp_path / "stream", steady(480, fps=1))
    log, *flags = game
    assert (
        command("commentate", log, tmp_path, *flags, "--video", video, "--offset", offset)[0] == 0
    )
    lines = lines_of(tmp_path / "final.jsonl")
    first_blood = line_about(lines, 100)
    assert "Alder" in first_blood["text"] and 0 <= first_blood["start"] - 100 - seconds < 7
    assert lines[0]["start"] >= 0 and 400 + min(0, 3 * seconds) < lines[-1]["end"] <= 480
    assert (
        (tmp_path / "final.chapters.txt")
        .read_text()
        .splitlines()[1]
        .endswith(" First blood: Alder")
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--offset", "soon"], "--offset 'soon' is not a time"),
        (["--offset", "9", "--offset", "3"], "in order"),
        (["--video", "nowhere.mp4"], "is not a file"),
        (["--names", "nowhere.csv"], "does not exist"),
        (["--certificate", "root.pem"], "are for --follow"),
        (["--follow", "--period", "1"], "--follow does not go with --period"),
    ],
)
def test_a_wrong_flag_is_refused_by_name(tmp_path, command, game, flags, message):
    status, _, err = command("commentate", game[0], tmp_path / "out", *flags)
    assert status == 2 and message in err and not (tmp_path / "out").exists()


def test_the_flags_of_one_log_are_refused_for_several(tmp_path, game):
    save(tmp_path / "logs", other=[{"time": 1, "type": "goal"}])
    with pytest.raises(lpc.UsageError, match="--offset is for one event log, and SOURCE has 2"):
        lpc.commentate(tmp_path / "logs", tmp_path / "out", offset=3)


def test_each_half_needs_its_offset_if_the_video_has_both(tmp_path):
    halves = [half(n, [(20, "Shot", "Owls", "Ada", shot("Goal"))], 60) for n in (1, 2)]
    log, video = (
        save(tmp_path, cup=football(*halves)) / "cup.json",
        write_video(tmp_path / "tv", steady(300, fps=1)),
    )

    def goals(**options):
        result = lpc.commentate(log, tmp_path / "out", video=video, **options)
        lines = result.lines and lines_of(tmp_path / f"out/{next(iter(result.lines))}.jsonl")
        return [round(n["start"]) for n in lines if n["evidence"][0]["type"] == "Shot"] or str(
            result
        )

    assert "Repeat --offset for each period" in goals(offset=10)
    assert goals(offset=[10, "3:00"]) == [30, 200]
    assert goals(offset=180, period=2) == [200]
    assert "more offsets than it has periods" in goals(offset=[10, 100, 200])


@pytest.mark.parametrize(("seconds", "status"), [(60, 1), (890, 0), (1000, 1)])
def test_only_a_video_as_long_as_its_game_needs_no_offset(tmp_path, command, game, seconds, status):
    write_video(game[0].with_suffix(""), steady(seconds, fps=1))
    ended_with, *printed = command("commentate", game[0].parent, tmp_path / "out")
    assert ended_with == status and "--offset" in "".join(printed)
    assert (tmp_path / "out/final.srt").exists() == (not status)


def test_an_offset_that_leaves_the_game_outside_the_video_is_refused(tmp_path, game):
    video = write_video(tmp_path / "tv", steady(40, fps=1))
    for offset in (300, -1000):
        result = lpc.commentate(game[0], tmp_path / "out", video=video, offset=offset)
        assert "none of the game is in its video" in str(result) and result.exit_status == 1


def test_a_run_that_takes_logs_does_not_complain_of_their_videos(tmp_path, capsys):
    from lpc.commands.commentate import _suited
    from lpc.sources.discovery import discover

    save(tmp_path, game=[{"time": 1, "type": "goal"}])
    touch(tmp_path, "manifest.csv", text="events,video,offset\ngame.json,tv.mp4,0")
    assert [source.kind for source in _suited(discover(tmp_path).sources, "narrator")] == ["events"]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("names.csv", "name,called,pronounced\nAAA Alder,Al,\nZZZ,,zed\n"),
        (
            "names.csv",
            "\ufeffOur cast\r\n\r\nPronunciation;Name ;Called;Note\r\n;AAA Alder; "
            "Al;x\r\n;;;\r\nzed;ZZZ\r\n",
        ),
        ("names.toml", '"AAA Alder" = "Al"\nZZZ = {pronounced = "zed"}'),
        ("names.json", '{"AAA Alder": "Al", "ZZZ": {"Pronounced": "zed", "called": null}}'),
    ],
)
def test_a_table_of_names_may_be_saved_in_any_usual_way(tmp_path, name, text):
    touch(tmp_path, name, text=text)
    assert read_names(str(tmp_path / name)) == [Naming("AAA Alder", "Al"), Naming("ZZZ", "", "zed")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Alder,Al", "no header row"),
        ("name,called\nA,B\na,C", "listed twice"),
        ("name,called\n,B", 'no "name"'),
        ("name,called,pronouced\nA,B,C", "did you mean 'pronounced'"),
    ],
)
def test_a_doubtful_table_of_names_is_refused(tmp_path, text, cause):
    touch(tmp_path, "names.csv", text=text)
    with pytest.raises(lpc.UsageError, match=cause):
        read_names(str(tmp_path / "names.csv"))


def test_players_and_teams_go_by_the_users_names(tmp_path, command, game):
    touch(tmp_path, "names.csv", text="name,called\nalder,{Al}\nAAA,the Owls\nada,Lady A")
    log, *flags = game
    command("commentate", log, tmp_path / "out", *flags, "--names", tmp_path / "names.csv")
    lines = lines_of(tmp_path / "out/final.jsonl")
    text = " ".join(line["text"] for line in lines)
    assert "{Al}" in text and "the Owls" in text and not re.search("Alder|AAA", text)
    assert line_about(lines, 100)["evidence"][0]["actor"] == "AAA Alder"
    narrator, events = (
        lpc.load("narrator", names=tmp_path / "names.csv"),
        [{"time": 1, "type": "goal", "actor": "Ada"}],
    )
    assert "Lady A" in narrator(events)[0].text and list(narrator.stream(events)) == narrator(
        events
    )


def test_a_generic_event_keeps_both_its_target_and_its_subject():
    event = {"time": 1, "type": "kill", "actor": "bo", "target": "ada", "subject": "headshot"}
    narrator = lpc.load("narrator")
    assert "ill by bo on ada, headshot" in narrator([event])[0].text
    assert "bo floors ada, headshot" in narrator([event | {"verb": "floors"}])[0].text


def test_two_casters_share_the_same_lines(tmp_path, command, game):
    log, *flags = game
    for casters in (1, 2):
        command("commentate", log, tmp_path / str(casters), *flags, "--casters", casters)
    alone, pair = (lines_of(tmp_path / f"{n}/final.jsonl") for n in (1, 2))
    assert line_about(pair, 100)["speaker"] == "Caster"
    assert {line.pop("speaker") for line in pair} == {"Caster", "Analyst"} and pair == alone
    assert "<v Analyst>" in (tmp_path / "2/final.vtt").read_text()
    for suffix in ("srt", "vtt"):
        words = (
            " ".join(n.text for n in read_lines(Location.of(tmp_path / f"{n}/final.{suffix}")))
            for n in (1, 2)
        )
        assert len(set(words)) == 1


@given(st.lists(st.integers(0, 900), min_size=1, max_size=60), st.integers(1, 1000))
def test_chapters_keep_youtubes_rules(clocks, end):
    starts = [
        start
        for start, _ in chapters_of(generic_match([Event(t, "goal") for t in sorted(clocks)]), end)
    ]
    assert starts[0] == 0 and all(
        b - a >= 10 for a, b in zip(starts, [*starts[1:], end], strict=True) if a or starts[1:]
    )


def test_ffmpeg_takes_the_chapters_and_their_titles_stay_text(tmp_path):
    actor = "a=b;#\\ <c>\n[CHAPTER]"
    save(tmp_path, game=[{"time": time, "type": "goal", "actor": actor} for time in (30, 60)])
    video = write_video(tmp_path / "tv", steady(90, fps=1))
    lpc.commentate(tmp_path / "game.json", tmp_path / "out", video=video, offset=0)
    inputs = "-i", video, "-i", tmp_path / "out/game.ffmetadata"
    subprocess.run(
        [
            "ffmpeg",
            "-v",
            "error",
            *inputs,
            "-map_chapters",
            "1",
            "-c",
            "copy",
            tmp_path / "marked.mkv",
        ],
        check=True,
    )
    with av.open(tmp_path / "marked.mkv") as container:
        titles = [chapter["metadata"]["title"] for chapter in container.chapters()]
    assert titles == ["Start", *["Goal: a=b;#\\ <c> [CHAPTER]"] * 2]
    assert (tmp_path / "out/game.chapters.txt").read_text().splitlines()[
        1
    ] == "0:20 Goal: a=b;#\\ c [CHAPTER]"
