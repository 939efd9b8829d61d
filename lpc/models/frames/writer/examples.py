"""The creator's lines from moments like the one at hand, as `frame-matcher` finds them."""

from itertools import islice
from threading import Lock

from lpc.commentary.moments import SceneMoment
from lpc.commentary.writer import Context
from lpc.models.frames.choosing import CANDIDATES
from lpc.models.frames.matcher import FrameMatcher

EXAMPLES = 3


class ExampleFinder:
    def __init__(self, matcher: FrameMatcher, context: Context) -> None:
        self.matcher, self.censor = matcher, context.settings.censor
        self.game = context.settings.game or context.timeline.game
        self._lock = Lock()

    def __call__(self, moment: SceneMoment) -> list[str]:
        with self._lock:
            vectors = self.matcher.predict([moment.picture.image])
            # A creator's manner is worth having for a game that is new to the archive, too.
            named = self.game if self.game in self.matcher.bank.games else None
            view = self.matcher.view(vectors, self.matcher.game_of(named, vectors))
            (best,) = view.bank.best(view.queries, CANDIDATES)
        lines = (view.bank.texts[place] for place in best)
        return list(islice(filter(self.censor.allows, lines), EXAMPLES))
