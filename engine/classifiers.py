"""Linear classifiers over a lyric's words: its emotion, its style, and how like a hit it reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from assets import ASSETS
from engine.attributes import EMOTIONS, STYLES
from music.mandarin import words

CLASSIFIERS = ASSETS / "lyrics" / "classifiers.npz"
LEANINGS = ASSETS / "lyrics" / "leanings.npz"
HEADS = {"emotion": EMOTIONS, "style": STYLES, "quality": ("obscure", "popular")}


@dataclass(frozen=True)
class Lexicon:
    columns: dict[str, int]
    rarity: np.ndarray  # inverse document frequency

    def features(self, found: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The columns of the words present, and their weights, of unit length."""
        columns = np.array(sorted({self.columns[w] for w in found if w in self.columns}), dtype=int)
        weights = self.rarity[columns]
        return columns, weights / (np.linalg.norm(weights) or 1.0)


@cache
def _stored() -> dict[str, np.ndarray]:
    with np.load(CLASSIFIERS) as arrays:
        return dict(arrays)


@cache
def lexicon() -> Lexicon:
    columns = {word: column for column, word in enumerate(_stored()["words"].tolist())}
    return Lexicon(columns, _stored()["rarity"])


def classify(lines: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each head, the probability of each of its classes."""
    columns, weights = lexicon().features(words(" ".join(lines)))
    result = {}
    for head, classes in HEADS.items():
        odds = np.exp(_stored()[head][:, columns] @ weights + _stored()[f"{head}_bias"])
        result[head] = dict(zip(classes, (odds / odds.sum()).tolist(), strict=True))
    return result


def emotion_weight(word: str, emotion: str) -> float:
    """How far the word alone speaks for the emotion, in nats. Nothing for a word never seen."""
    column = lexicon().columns.get(word)
    return 0.0 if column is None else float(_stored()["emotion"][EMOTIONS.index(emotion), column])


@cache
def leaning(name: str) -> np.ndarray:
    """For each of the model's characters, the log of its share in the emotion or style over all."""
    with np.load(LEANINGS) as arrays:
        return arrays[name].astype(np.float32)
