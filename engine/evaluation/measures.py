"""Averages over a set of lyrics, with an encoder that takes no part in writing or ranking."""

from collections.abc import Sequence
from functools import cache
from statistics import mean
from typing import Any

import numpy as np
import torch

from engine import metrics
from engine.device import fastest_float
from engine.evaluation.tasks import Task
from engine.vowels import spelled, vowel_of
from music.song import text_to_syllables

JUDGE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Lines = Sequence[str]

_VECTORS: dict[str, np.ndarray] = {}


@cache
def _encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(JUDGE_ENCODER, device="cpu").to(fastest_float(torch.device("cpu")))


def line_vectors(lines: Lines) -> np.ndarray:
    if new := sorted(set(lines) - _VECTORS.keys()):
        vectors = _encoder().encode(new, batch_size=64)
        _VECTORS.update(zip(new, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True))
    return np.array([_VECTORS[line] for line in lines])


def song_vectors(lyrics: Sequence[Lines]) -> np.ndarray:
    vectors = np.array([line_vectors(sorted(set(lines))).mean(0) for lines in lyrics])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def craft(lyrics: Sequence[Lines]) -> dict[str, float]:
    return {
        "Rhyme-L": mean(map(metrics.rhyme_local, lyrics)),
        "Rhyme-G": mean(map(metrics.rhyme_global, lyrics)),
        "Dist-RW": mean(map(metrics.distinct_rhyme_words, lyrics)),
        "Diversity": mean(map(metrics.diversity, lyrics)),
        "Coherence": mean(metrics.coherence(line_vectors(lines)) for lines in lyrics),
    }


def guarantees(tasks: Sequence[Task], lyrics: Sequence[Lines]) -> dict[str, float]:
    """Shares of songs in the source's format, and of the keywords and vowels asked for."""
    formats, keywords, vowels = [], [], []
    for task, lines in zip(tasks, lyrics, strict=True):
        sung = [text_to_syllables(line) for line in lines]
        source = [line.syllables for line in task.request.song.lines]
        formats.append(
            list(map(len, sung)) == list(map(len, source))
            and all(
                new.breath == old.breath and (masked or new.text == old.text)
                for line in zip(sung, source, task.masked, strict=True)
                for new, old, masked in zip(*line, strict=True)
            )
        )
        keywords += [any(k.text in line for line in lines) for k in task.request.brief.keywords]
        vowels += [
            formats[-1] and spelled(vowel_of(sung[line][index].pinyin)) == vowel
            for (line, index), vowel in task.vowels.items()
        ]
    shares = {"Format": formats, "Keywords": keywords, "Vowels": vowels}
    return {name: sum(met) / len(met) for name, met in shares.items() if met}


def closer_to_own_source(sources: Sequence[Lines], imitations: Sequence[Lines]) -> float:
    """The share of (imitation, other song) pairs in which the imitation is nearer its source."""
    similarity = song_vectors(imitations) @ song_vectors(sources).T
    return float(
        (similarity < similarity.diagonal()[:, None]).sum() / (len(sources) * (len(sources) - 1))
    )
