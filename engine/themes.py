"""What a song is about, or should be: its keywords and mood, and words that go with them."""

import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from assets import ASSETS
from engine.alphabet import alphabet
from engine.brief import Brief
from engine.classifiers import classify, emotion_weight
from engine.cues import CUES, PARTING
from engine.encoder import as_prose, embed
from engine.filters import is_unwanted
from engine.keywords import content_words
from music.mandarin import segmenter, to_simplified

RELATED_WORDS = ASSETS / "lyrics" / "related_words.json.xz"

_SURE = 0.5
_STANZA_LINES = 6
_STANZA_KEYWORDS = 5
_MOST_CANDIDATES = 48
_RELATED_KEPT = 10
_RELATED_WELCOME = 24
_LIKENESS_WEIGHT = 5.0
_DEFAULT_CLOSENESS = 0.5
_HARDLY_SAD = 0.3


@dataclass(frozen=True)
class Attributes:
    keywords: tuple[str, ...] = ()
    emotion: str = ""
    style: str = ""


@dataclass(frozen=True)
class Theme:
    """The brief, completed from the source where it is silent."""

    keywords: tuple[str, ...]  # as the model reads them
    from_subject: tuple[str, ...]
    related: tuple[str, ...]  # words that songs use beside those, the closest first
    borrowed: tuple[str, ...]  # the source's keywords
    cues: tuple[str, ...]  # words that mark the emotion and style asked for
    welcome: frozenset[str]  # all that would suit, though only the above are offered
    jarring: frozenset[str]
    emotion: str
    style: str
    closeness: float

    @property
    def asked(self) -> tuple[str, ...]:
        return self.keywords + self.from_subject


@cache
def _related_words() -> dict[str, list[str]]:
    return json.loads(lzma.decompress(RELATED_WORDS.read_bytes()))


@lru_cache(maxsize=64)
def attributes_of(lines: tuple[str, ...]) -> Attributes:
    """Sudowoodo's attributes: the words most like their stanza and song, an emotion and a style."""
    fresh = list(dict.fromkeys(to_simplified(line) for line in lines if line))
    counts = Counter(word for line in lines for word in content_words(line))
    # Embedding costs time, so a long song offers only its most used words.
    candidates = [word for word, _ in counts.most_common() if word in _related_words()]
    candidates = candidates[:_MOST_CANDIDATES]
    heads = classify(fresh)
    emotion, style = (_sure(heads[head]) for head in ("emotion", "style"))
    if not candidates:
        return Attributes((), emotion, style)
    vectors = dict(zip(candidates, embed(candidates), strict=True))
    stanzas = [as_prose(fresh[n : n + _STANZA_LINES]) for n in range(0, len(fresh), _STANZA_LINES)]
    stanza_vectors = embed(stanzas)
    best: list[str] = []
    for stanza, vector in zip(stanzas, stanza_vectors, strict=True):
        own = [word for word in candidates if word in stanza]
        best += sorted(own, key=lambda word: -vectors[word] @ vector)[:_STANZA_KEYWORDS]
    whole = stanza_vectors.mean(0)
    ranked = sorted(dict.fromkeys(best), key=lambda word: -vectors[word] @ whole)
    return Attributes(tuple(ranked[: max(_STANZA_KEYWORDS, len(counts) // 10)]), emotion, style)


def _sure(probabilities: dict[str, float]) -> str:
    return next((name for name, probability in probabilities.items() if probability >= _SURE), "")


def theme_of(brief: Brief, source: Sequence[str]) -> Theme:
    """What the user asks for outranks the source, which counts only as far as `closeness` says."""
    keywords = tuple(alphabet().text(word.syllables) for word in brief.keywords)
    from_subject = [w for w in dict.fromkeys(content_words(brief.subject)) if w not in keywords]
    asked = [*keywords, *from_subject]
    closeness = brief.closeness
    if closeness is None:
        told = asked or brief.subject.strip() or brief.emotion or brief.style
        closeness = 0.0 if told else _DEFAULT_CLOSENESS
    closeness *= any(source)
    own = attributes_of(tuple(source)) if closeness else Attributes()
    related = _related_to(asked)
    implied = classify([*asked, *related[:_RELATED_KEPT]])["emotion"] if asked else {}
    emotion = brief.emotion or (_sure(implied) if asked else own.emotion)
    jarring = _jarring(brief.emotion or _sure(implied), implied).difference(asked)
    cues = [word for name in (brief.emotion, brief.style) if name for word in CUES[name]]
    avoided = [to_simplified(word) for word in brief.avoid]

    def suits(word: str) -> bool:
        opposite = "happy" if emotion == "sad" else "sad"
        jars = emotion and emotion_weight(word, opposite) - emotion_weight(word, emotion) > 0.8
        unwanted = word in jarring or is_unwanted(word) or any(part in word for part in avoided)
        return not (jars or unwanted)

    return Theme(
        keywords,
        tuple(
            word for word in from_subject if set(word) <= alphabet().index.keys() and suits(word)
        ),
        tuple(filter(suits, related))[:_RELATED_KEPT],
        tuple(filter(suits, own.keywords)),
        tuple(filter(suits, content_words(" ".join(cues)))),
        frozenset(filter(suits, [*related[:_RELATED_WELCOME], *cues, *CUES.get(emotion, ())])),
        jarring,
        emotion,
        brief.style or own.style,
        closeness,
    )


def _jarring(emotion: str, implied: dict[str, float]) -> frozenset[str]:
    """Words against the brief's mood. Left alone, the model drifts to a break-up."""
    if emotion == "sad":
        return frozenset(CUES["happy"])
    unhurt = emotion in ("happy", "tender") if emotion else implied.get("sad", 1) < _HARDLY_SAD
    return frozenset(CUES["sad"] + PARTING if unhurt else ())


def _related_to(asked: Sequence[str]) -> list[str]:
    """Words that songs use beside the brief's. The encoder weeds out those that merely rhyme."""
    parts = (
        part for word in asked for part in (word, *segmenter().cut_for_search(word, HMM=False))
    )
    shared: dict[str, float] = defaultdict(float)
    for part in dict.fromkeys(parts):
        for rank, word in enumerate(_related_words().get(part, ())):
            shared[word] += 1 / (rank + 8)
    candidates = sorted(shared.keys() - set(asked), key=lambda word: (-shared[word], word))
    del candidates[_MOST_CANDIDATES:]
    if not candidates:
        return []
    vectors = embed([*candidates, as_prose(asked)])
    likeness = vectors[:-1] @ vectors[-1]
    merit = np.log([shared[word] for word in candidates]) + _LIKENESS_WEIGHT * likeness
    return [candidates[number] for number in np.argsort(-merit, kind="stable")]


def relevance_target(brief: Brief, theme: Theme, source: Sequence[str]) -> np.ndarray | None:
    """The direction that a relevant lyric points in, if anything was asked or is imitated."""
    asked = as_prose([*filter(None, [brief.subject.strip()]), *theme.asked, *theme.related[:6]])
    share = theme.closeness / 2 if asked else float(theme.closeness > 0)
    parts = [(asked, 1 - share), (to_simplified(as_prose(source)), share)]
    vectors = [weight * embed([text])[0] for text, weight in parts if text and weight]
    return sum(vectors) / np.linalg.norm(sum(vectors)) if vectors else None
