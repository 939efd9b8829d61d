"""How long speech takes."""

SHORTEST_LINE_SECONDS = 1.2
BREATH_SECONDS = 0.3


def speaking_seconds(text: str, words_per_minute: float) -> float:
    return round(max(SHORTEST_LINE_SECONDS, len(text.split()) * 60 / words_per_minute), 3)
