"""What every trained event model takes from its training matches, beside its weights."""

from collections.abc import Iterator

from lpc.commentary.writer import Spec
from lpc.errors import SourceError
from lpc.games.glossary import learn_glossary
from lpc.records import Match, SourceRow, Window
from lpc.storage.dataset import Dataset
from lpc.storage.matches import in_fair_order, read_match


def matches_of(dataset: Dataset, sources: list[SourceRow]) -> Iterator[tuple[Match, list[Window]]]:
    return (read_match(dataset, source) for source in in_fair_order(sources))


def learn_from(dataset: Dataset, train: list[SourceRow]) -> Spec:
    return learn_glossary(matches_of(dataset, train))


def require_learned_game(match: Match, spec: Spec) -> None:
    if match.game not in spec["games"]:
        raise SourceError(f"it is a {match.game} log, and the run learned only {spec['games']}")
