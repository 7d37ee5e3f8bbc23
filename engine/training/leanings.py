"""For each emotion and style, how much more than other songs it uses each character."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.attributes import EMOTIONS, STYLES
from engine.cues import CUES
from engine.model.vocabulary import vocabulary
from engine.training.corpus import Lyric

_FEWEST_CUES = 4
_PRIOR_COUNT = 20  # so that a rare character says little


def save_leanings(lyrics: Sequence[Lyric], path: Path) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for lyric in lyrics:
        text = "".join(set(lyric.lines))
        # The published genres go by artist or playlist, and say little about a song's words.
        styles = (s for s in STYLES if sum(cue in text for cue in CUES[s]) >= _FEWEST_CUES)
        for name in filter(None, ("all", lyric.emotion, *styles)):
            counts[name].update(text)

    used = {
        name: np.array([counts[name][character] for character in vocabulary().characters])
        for name in ("all", *EMOTIONS, *STYLES)
    }
    overall = used.pop("all")
    leanings = {}
    for name, own in used.items():
        expected = overall * (own.sum() / overall.sum())
        leanings[name] = np.log((own + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)).astype(np.float16)
    np.savez_compressed(path, allow_pickle=False, **leanings)
