"""Which songs are taught when, and how fast the model learns, both by the count of tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from engine.model.layout import WINDOW
from engine.training.corpus import Lyric
from engine.training.examples import POPULAR_COPIES, Example, random_example
from music.errors import UserError

_WARM_UP_TOKENS = 60_000
_DECAY_SHARE = 0.5
_PAIR_SHARE = 0.035
_SHORTEST_EXAMPLE = 24


@dataclass
class Progress:
    """Saved with the weights, so that a run resumes anywhere."""

    tokens: int = 0  # read by the model, padding aside
    predicted: int = 0  # of those, characters that it had to predict
    ordinary: int = 0  # songs drawn so far, of each kind
    popular: int = 0
    pairs: int = 0


def learning_rate_share(tokens: int, total: int) -> float:
    """Up, level, then straight down to nearly nothing."""
    return max(0.02, min(1, (tokens + 1) / _WARM_UP_TOKENS, (1 - tokens / total) / _DECAY_SHARE))


class Curriculum:
    """Every song once before any twice; popular songs more and more towards the end."""

    def __init__(self, lyrics: Sequence[Lyric], sources: Mapping[int, Sequence[str]]) -> None:
        training = [lyric for lyric in lyrics if lyric.split == "train"]
        self._songs = {
            "ordinary": [(lyric, "") for lyric in training if lyric.copies < POPULAR_COPIES],
            "popular": [(lyric, "") for lyric in training if lyric.copies >= POPULAR_COPIES],
            "pairs": [(lyric, source) for lyric in lyrics for source in sources.get(lyric.key, ())],
        }
        if not training:
            raise UserError("Every song was held out, so none is left to train on: add more.")
        for songs in self._songs.values():
            Random(0).shuffle(songs)

    def rows(self, count: int, progress: Progress, total: int) -> list[list[Example]]:
        """The next rows, the same in every process. Advances `progress` past them."""
        random = Random(progress.tokens)
        popular = 0.15 + 0.75 * (progress.tokens / total) ** 2
        shares = {"ordinary": 1.001 - popular, "popular": popular, "pairs": _PAIR_SHARE}
        kinds = [kind for kind, songs in self._songs.items() if songs]
        rows: list[list[Example]] = [[] for _ in range(count)]
        for row in rows:
            room = WINDOW
            while room >= _SHORTEST_EXAMPLE:
                kind = random.choices(kinds, [shares[kind] for kind in kinds])[0]
                drawn = getattr(progress, kind)
                setattr(progress, kind, drawn + 1)
                lyric, source = self._songs[kind][drawn % len(self._songs[kind])]
                if example := random_example(lyric, source, room, random):
                    row.append(example)
                    room -= len(example.tokens)
                    progress.predicted += sum(target >= 0 for target in example.targets)
            progress.tokens += WINDOW - room
        return rows
