import pyarrow as pa
import pytest

from lpc.ingestion.duplicates.marks import MOST_BYTES, Marker, is_current, unpacked
from tests.material import Material, scenery, small_logs, talk


@pytest.fixture(scope="module")
def everything():
    (log,) = small_logs(1, lengths=(500, 500))
    return Material(scenery(600, 1).frames, talk(7200, 1).lines, log.events)


def test_marks_are_small_and_keep_some_of_each_kind(everything):
    marks = everything.marks()
    kept = unpacked(marks)
    assert is_current(marks) and len(marks) <= MOST_BYTES
    assert all(map(len, (kept.track, kept.pictures, kept.phrases, kept.events)))
    assert (kept.start, kept.end) == (0, 7200)


def test_how_the_rows_are_cut_into_parts_makes_no_difference(everything):
    marker = Marker()
    marker.add("windows", pa.table({"text": ["This table leaves no marks."]}))
    for table, rows in reversed(list(everything.tables())):
        for first in range(0, len(rows), 37):
            marker.add(table, rows.slice(first, 37))
    assert marker.marks() == everything.marks()


@pytest.mark.parametrize("marks", [b"", bytes(range(64))])
def test_marks_of_another_format_count_as_none(marks):
    kept = unpacked(marks)
    assert not is_current(marks)
    assert not any(map(len, (kept.track, kept.pictures, kept.phrases, kept.events)))
