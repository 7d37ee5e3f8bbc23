"""Does the model do as it is told, before any rule makes it?"""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from engine.attributes import STYLES
from engine.brief import Brief, Keyword
from engine.evaluation.measures import song_vectors
from engine.evaluation.tasks import lines_to_song
from engine.keywords import content_words
from engine.model.layout import OPEN, Phrase, Prompt
from engine.model.network import LyricNetwork
from engine.model.sampling import Order, sampled
from engine.training.corpus import Lyric, first_occurrences
from engine.training.labels import published_emotion, published_style
from engine.vowels import usual_vowel
from engine.writing import Request, write

_LINES = 10
_JUDGE_SONGS = 200  # for each class


def obedience(network: LyricNetwork, lyrics: Sequence[Lyric]) -> dict[str, float]:
    """Plain samples of ten phrases, told a fifth of their vowels and two keywords."""
    shares: dict[str, list[bool]] = {
        "vowels": [],
        "keywords, hinted": [],
        "keywords, prompt only": [],
    }
    orders, asked = [], []
    for lyric in lyrics:
        random = Random(lyric.key)
        texts = [text for line in first_occurrences(lyric.lines) for text in line.split()][:_LINES]
        vowels = [tuple(usual_vowel(c) if random.random() < 0.2 else "" for c in t) for t in texts]
        found = sorted(set(content_words(" ".join(texts))))
        hints = tuple(random.sample(found, min(2, len(found))))
        phrases = [
            Phrase(OPEN * len(text), True, own) for text, own in zip(texts, vowels, strict=True)
        ]
        prompt = Prompt(hints, popular=True)
        orders += [Order(prompt, phrases, hints), Order(prompt, phrases)]
        asked += [(vowels, hints, "keywords, hinted"), (vowels, hints, "keywords, prompt only")]
    for lines, (vowels, hints, name) in zip(
        sampled(network, orders, Random(0)), asked, strict=True
    ):
        shares[name] += [any(word in line for line in lines) for word in hints]
        pairs = zip("".join(lines), (vowel for own in vowels for vowel in own), strict=True)
        shares["vowels"] += [usual_vowel(character) == vowel for character, vowel in pairs if vowel]
    return {name: sum(met) / len(met) for name, met in shares.items()}


def recognition(
    corpus: Sequence[Lyric], sources: Sequence[Lyric], model: str
) -> dict[str, dict[str, float]]:
    """How often a classifier of its own, fitted to published labels, hears what was asked.

    Beside it is how often it hears the label of a human lyric that it was not fitted to.
    """
    results = {}
    for field, label_of, names in (
        ("emotion", published_emotion, ("happy", "sad")),
        ("style", published_style, STYLES),
    ):
        examples = [
            lyric
            for name in names
            for lyric in [lyric for lyric in corpus if label_of(lyric) == name][:_JUDGE_SONGS]
        ]
        vectors = song_vectors([first_occurrences(lyric.lines)[:_LINES] for lyric in examples])
        labels = np.array(list(map(label_of, examples)))
        judge = LogisticRegression(C=30, class_weight="balanced", max_iter=500)
        heard_in_human = cross_val_predict(judge, vectors, labels)
        judge.fit(vectors, labels)
        for name in names:
            requests = [_asking(lyric, {field: name}, n % 2 > 0) for n, lyric in enumerate(sources)]
            heard = judge.predict(song_vectors([write(r, model)[0].lines for r in requests]))
            results[name] = {
                "recognised": float(np.mean(heard == name)),
                "human": float(np.mean(heard_in_human[labels == name] == name)),
                "chance": 1 / len(names),
            }
    return results


def _asking(lyric: Lyric, attribute: dict[str, Any], with_keyword: bool) -> Request:
    """The keyword is the source's, whatever its mood, and so may pull the other way."""
    lines = first_occurrences(lyric.lines)[:_LINES]
    found = content_words(" ".join(lines)) if with_keyword else []
    keywords = tuple(map(Keyword, Random(lyric.key).sample(found, min(1, len(found)))))
    return Request(lines_to_song(lines), Brief(keywords, seed=lyric.key, **attribute))
