from lpc.files.text import clock


def test_a_clock_starts_at_zero():
    assert list(map(clock, [-5, 0, 65.9, 3605])) == ["0:00", "0:00", "1:05", "1:00:05"]
