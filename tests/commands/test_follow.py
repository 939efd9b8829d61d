"""Live casts. Each waits for a line before the game goes on. `benchmarks.live` times them."""

import json
import signal
import time

import pytest

import lpc
from lpc.files.location import Location
from lpc.sources.subtitles import read_lines
from tests.live import certificates, following, mock_client
from tests.logs import NAMES, kill, save, timeline


def row(clock, kind="goal", actor="Ada"):
    return json.dumps({"time": clock, "type": kind, "actor": actor}, ensure_ascii=False) + "\n"


def written(file):
    return list(map(json.loads, file.read_text().splitlines()))


def test_a_growing_file_with_half_written_late_and_broken_lines(tmp_path):
    log, out = tmp_path / "game.jsonl", tmp_path / "out"
    with following(log, out) as cast:
        assert "does not exist yet" in cast.stderr.readline()
        with log.open("ab", buffering=0) as file:
            second = row(20, actor="Zoë").encode()
            file.write(row(10).encode() + second[:-4])  # it stops inside the ë
            cast.hear("Ada")
            assert len(written(out / "game.jsonl")) == 1
            file.write(second[-4:])
            cast.hear("Zoë")
            file.write(
                ('{"time": 25, "ty\n\n' + row(15, actor="Late") + row(40, "game_end")).encode()
            )
        assert cast.wait(60) == 3 and "line 3 is not JSON" in cast.hear("damaged")
    lines = written(out / "game.jsonl")
    assert [line["evidence"][0]["actor"] for line in lines] == ["Ada", "Zoë", "Late", "Ada"]
    assert len(read_lines(Location.of(out / "game.srt"))) >= 4
    assert (out / "game.vtt").read_text().count("WEBVTT") == 1


def test_standard_input_gives_the_lines_of_the_whole_file_and_replaces_no_earlier_game(tmp_path):
    rows = [row(n, actor=f"P{n % 7}") for n in range(0, 300, 9)]
    for name in ("live", "live-2"):
        with following("-", tmp_path / "out") as cast:
            cast.stdin.write("".join(rows).rstrip())
            cast.stdin.close()
            assert cast.wait(60) == 0 and (tmp_path / f"out/{name}.srt").exists()
    (tmp_path / "game.jsonl").write_text("".join(rows))
    lpc.commentate(tmp_path / "game.jsonl", tmp_path / "out")
    for suffix in (".srt", ".vtt", ".jsonl"):
        assert (
            len({(tmp_path / "out" / (name + suffix)).read_text() for name in ("live", "game")})
            == 1
        )


def test_ctrl_c_keeps_the_cast_and_it_can_be_made_again(tmp_path):
    (log := tmp_path / "game.jsonl").write_text(row(10), "utf-16")
    with following(log, tmp_path / "out") as cast:
        cast.hear("Ada")
        cast.send_signal(signal.SIGINT)
        assert cast.wait(60) == 0
    assert lpc.commentate(log, tmp_path / "out", follow=True, follow_timeout=0.2).lines == {
        "game": 1
    }


def test_a_log_that_is_started_again_ends_its_cast_and_the_next_one_keeps_it(tmp_path):
    (log := tmp_path / "game.jsonl").write_text(row(10) + row(20, "over") + row(30, actor="Cy"))
    with following(log, tmp_path / "out") as cast:
        cast.hear("Cy")
        log.write_text(row(5, actor="Bo") * 5 + row(9, "Game Over"), newline="\r")
        assert cast.wait(60) == 3 and "started again" in cast.hear("damaged")
    assert not lpc.commentate(log, tmp_path / "out", follow=True).problems
    (earlier,) = tmp_path.glob("out/earlier/*.srt")
    assert "Cy" in earlier.read_text() and "Cy" not in (tmp_path / "out/game.srt").read_text()


def test_another_kind_of_log_is_refused(tmp_path):
    save(tmp_path, game=timeline([kill(10, 1, 6)]))
    with pytest.raises(lpc.LpcError, match="takes a log in the generic form"):
        lpc.commentate(tmp_path / "game.json", tmp_path / "out", follow=True)


def test_a_live_client_that_loads_goes_away_and_comes_back(tmp_path):
    root, key = certificates(tmp_path)
    with mock_client(key) as game:
        game.state = "loading"
        with following(game.url, tmp_path, "--certificate", root) as cast:
            assert "404" in cast.stderr.readline()
            game.happen("GameStart")
            game.state = "up"
            cast.hear("AAA")
            for state, killer in (("gone", 1), ("cut off", 2)):
                game.state = state
                assert "Waiting for" in cast.stderr.readline()
                game.happen("ChampionKill", 200, KillerName=NAMES[killer], VictimName=NAMES[7])
                game.state = "up"
                while "Poplar" not in (line := cast.hear(NAMES[killer][4:])) or "line up" in line:
                    pass
            game.happen("GameEnd", 100)
            assert cast.wait(60) == 0
    told = [line["evidence"][0]["type"] for line in written(tmp_path / "live.jsonl")]
    assert told.count("CHAMPION_KILL") == 2 and told[-1] == "GAME_END"


def test_a_client_that_never_comes_back_ends_the_cast_with_no_result(tmp_path):
    with mock_client() as game:
        game.happen("GameStart")

        def leave(_):
            game.state = "gone"

        result = lpc.commentate(game.url, tmp_path, follow=True, follow_timeout=1, on_line=leave)
    assert "went away" in str(result) and result.exit_status == 3
    assert "GAME_END" not in (tmp_path / "live.jsonl").read_text()


def test_a_game_that_is_remade_with_the_same_players_ends_the_cast(tmp_path):
    with mock_client() as game:
        game.happen("GameStart", 200)

        def remake(_):
            game.started, game.events = time.monotonic() - 5, []

        assert "another game" in str(
            lpc.commentate(game.url, tmp_path, follow=True, on_line=remake)
        )


def test_a_client_under_an_unknown_root_is_not_trusted(tmp_path):
    _, key = certificates(tmp_path)
    with mock_client(key) as game, pytest.raises(lpc.UsageError, match="as --certificate"):
        lpc.commentate(game.url, tmp_path, follow=True)
