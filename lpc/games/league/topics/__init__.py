"""What the analyst talks about. Each topic is a function from the board to points to make."""

from lpc.games.league.topics import (
    economy,
    form,
    lanes,
    line_ups,
    movement,
    objectives,
    power,
    vision,
)

TOPICS = [
    topic
    for module in (line_ups, lanes, economy, power, movement, vision, form, objectives)
    for topic in module.TOPICS
]
