from lpc.files.location import Location
from lpc.outputs.commentary import write_commentary
from lpc.records import Comment
from lpc.storage.receipts import Subject

MARKUP = '</script><img src=x onerror="document.title=1"> & <b>bold</b>'
NAME = "<i>ep #1 & 100%"


def write_system(archive, system, ending="last words"):
    comments = [
        Comment(2, 5, f"{MARKUP} {system}", [{"time": 2.5, "score": 3.25}]),
        Comment(30, 33, f"The {system} one's {ending}."),
    ]
    subject = Subject(str(archive / f"in/{NAME}.mp4"))
    write_commentary(Location.of(archive / system), NAME, comments, subject)
