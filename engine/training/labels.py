"""Emotion and style labels: the corpus's published ones, and cue words where it lacks a class."""

from collections.abc import Set

from engine.attributes import EMOTIONS
from engine.cues import CUES
from engine.training.corpus import Lyric

_PUBLISHED_EMOTIONS = {
    "happy": "happy", "excited": "happy", "sad": "sad", "angry": "angry",
    "serene": "calm", "relaxed": "calm",
}  # fmt: skip
_PUBLISHED_STYLES = {
    "ancient": "gufeng", "ballad": "folk", "rock": "rock", "rap": "rap", "hiphop": "rap",
    "mandopop": "pop",
}  # fmt: skip
_EMOTION_CUES = {emotion: frozenset(CUES[emotion]) for emotion in EMOTIONS}


def published_emotion(lyric: Lyric) -> str:
    named = (str(lyric.labels.get(field, "")).lower() for field in ("emotion", "mood7"))
    return next((_PUBLISHED_EMOTIONS[name] for name in named if name in _PUBLISHED_EMOTIONS), "")


def published_style(lyric: Lyric) -> str:
    for field in ("netease_genre", "genre", "artist_genre"):
        value = lyric.labels.get(field, [])
        names = value if isinstance(value, list) else [value]
        styles = {_PUBLISHED_STYLES[name] for name in names if name in _PUBLISHED_STYLES}
        if len(styles) == 1:
            return styles.pop()
    return ""


def cued_emotion(words: Set[str]) -> str:
    """The emotion whose cue words clearly outnumber every other's, if there is one."""
    counts = sorted((len(words & cues), emotion) for emotion, cues in _EMOTION_CUES.items())
    (second, _), (first, emotion) = counts[-2:]
    return emotion if first >= second + 3 else ""
