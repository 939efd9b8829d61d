"""Writes cues, each a start, an end and a text, in several forms of subtitles."""

import json

from lpc.sources.subtitles import parse_lines


def clock(seconds, digits=3):
    return (
        f"{seconds // 3600:.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:0{digits + 3}.{digits}f}"
    )


def each(cues, template):
    return "".join(template(*cue) for cue in cues)


def srt(cues):
    return "".join(
        f"{number}\n{clock(a)} --> {clock(b)}\n{text}\n\n"
        for number, (a, b, text) in enumerate(cues, 1)
    )


def vtt(cues):
    return "WEBVTT\n\n" + each(cues, lambda a, b, text: f"{clock(a)} --> {clock(b)}\n{text}\n\n")


def sbv(cues):
    return each(cues, lambda a, b, text: f"{clock(a)},{clock(b)}\n{text}\n\n")


def ass(cues):
    rows = [(clock(a, 2), clock(b, 2), text.replace("\n", "\\N")) for a, b, text in cues]
    return "[Script Info]\nScriptType: v4.00+\n[Events]\n" + each(
        rows, lambda a, b, text: f"Dialogue: 0,{a},{b},Default,,0,0,0,,{text}\n"
    )


def ttml(cues):
    body = each(cues, lambda a, b, text: f'<p begin="{a:.3f}s" end="{b:.3f}s">{text}</p>')
    return "<tt><body><div>" + body.replace("\n", "<br/>") + "</div></body></tt>"


def segments(cues):
    return json.dumps({"segments": [{"start": a, "end": b, "text": text} for a, b, text in cues]})


def paced(texts, step=2.0, length=None):
    """A cue for each text. Unless they are given a length, each lasts until the next."""
    return [(n * step, n * step + (length or step), text) for n, text in enumerate(texts)]


def said(subtitles):
    return [line.text for line in parse_lines(subtitles)]
