"""The rules of the craft, each written once against the Form. Scores are in nats.

A slot rule scores every character for one slot. A tail rule scores the first character of a
phrase's tail, given those after it. A line rule accepts or refuses a line.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np

from engine.alphabet import alphabet, rhyming
from engine.classifiers import leaning, lexicon
from engine.draft import Draft, Gap
from engine.filters import UNWANTED
from engine.known import EDGE, KNOWN_RUNS, RUN_LENGTHS, bare, is_known_line
from engine.model.layout import OPEN
from engine.vowels import BUZZED_I, usual_vowel
from music.mandarin import segmenter, to_simplified
from music.song import Syllable, text_to_syllables
from music.tones import clash

FORBIDDEN = -1e4
# By length: a word in one song of 33 is worn, and an idiom much sooner.
_WORN_RARITY = {2: 3.5, 4: 8.0}
_FURTHEST_LEAN = 1.2
_PARTICLES = "的了着们吗呢么得"
_COMMON_PROPERTY = 3  # a phrase this short may come twice


class SlotRule(Protocol):
    def scores(self, draft: Draft, gap: Gap, index: int) -> np.ndarray | None: ...


class TailRule(Protocol):
    def score(self, draft: Draft, gap: Gap, tail: str) -> float: ...


@dataclass(frozen=True)
class Trial:
    """A line as it would stand with a proposal."""

    gap: Gap
    syllables: Sequence[Syllable | None]
    text: str
    phrase: str  # the proposal
    before: str  # the line without it, but with its keyword: what the user answers for


class LineRule(Protocol):
    def allows(self, draft: Draft, trial: Trial) -> bool: ...


class Vowel:
    def scores(self, draft: Draft, gap: Gap, index: int) -> np.ndarray | None:
        return _vowel_scores(gap.slots[index].vowels) if gap.slots[index].vowels else None


@cache
def _vowel_scores(vowels: frozenset[str]) -> np.ndarray:
    scores = np.where(rhyming(vowels), 0, FORBIDDEN).astype(np.float32)
    return scores - 3 * rhyming(frozenset({BUZZED_I})) if "i" in vowels else scores


@dataclass(frozen=True)
class RhymeFactors:
    """SongRewriter's: at a line's end, favour a vowel that ended a line, but not its character."""

    vowel: float = 1.4
    character: float = 0.3

    def scores(self, draft: Draft, gap: Gap, index: int) -> np.ndarray | None:
        if not gap.ends_line or index < len(gap.slots) - 1:
            return None
        heard = rhyming(frozenset(map(usual_vowel, draft.ends[-4:])))
        scores = heard * np.float32(math.log(self.vowel))
        for age, character in enumerate(reversed(draft.ends[-40:])):
            scores[alphabet().index[character]] += math.log(self.character) * (3 if age < 4 else 1)
        return scores


@dataclass(frozen=True)
class FewRhymes:
    """A line whose end is free leans to a vowel that ends another line, most of all a near one."""

    bonus_by_reach: tuple[tuple[int, float], ...] = ((2, 1.5), (40, 2.0))

    def scores(self, draft: Draft, gap: Gap, index: int) -> np.ndarray | None:
        if not gap.ends_line or index < len(gap.slots) - 1 or gap.slots[index].vowels:
            return None
        scores = np.zeros(len(alphabet().characters), dtype=np.float32)
        for reach, bonus in self.bonus_by_reach:
            lines = range(len(draft.syllables))[max(0, gap.line - reach) : gap.line + reach + 1]
            scores += bonus * rhyming(frozenset().union(*map(draft.end_vowels, lines)))
        return scores


@dataclass(frozen=True)
class FixedScores:
    """The same scores for every slot, such as against characters that must not be written."""

    by_character: np.ndarray

    def scores(self, draft: Draft, gap: Gap, index: int) -> np.ndarray | None:
        return self.by_character


def leaning_to(name: str, strength: float) -> FixedScores:
    """Towards the characters of an emotion or a style. A search would drift to plain pop."""
    return FixedScores(strength * leaning(name).clip(-_FURTHEST_LEAN, _FURTHEST_LEAN))


@dataclass(frozen=True)
class ToneFollowsMelody:
    in_word: float = 3.5
    between_words: float = 0.5

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        step = gap.slots[1 - len(tail)].step if len(tail) > 1 else None
        if step is None:
            return 0.0
        before, after = alphabet().tones[tail[0]], alphabet().tones[tail[1]]
        weight = self.in_word if tail[:2] in segmenter().dt.FREQ else self.between_words
        return -weight * clash(2 if before == after == 3 else before, after, step)


class WordsUncut:
    """No word runs across a rest, and no phrase starts with what belongs to the word before."""

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        is_word = len(tail) > 1 and tail[:2] in segmenter().dt.FREQ
        cut = is_word and gap.slots[-len(tail)].pause
        stranded = not is_word and len(tail) == len(gap.slots) and tail[0] in _PARTICLES
        return -4.0 * (cut or stranded)


class NoStutter:
    """A doubled character must be a word (慢慢), and a phrase does not say a thing twice."""

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        character, rest = tail[0], tail[1:]
        if character not in rest:
            return 0.0
        if character == rest[0]:
            is_word = segmenter().dt.FREQ.get(tail[:2], 0) >= 20 and rest[1:2] != character
            return -0.7 if is_word else -8.0
        return -6.0 if tail[:2] in rest else -1.5


@dataclass(frozen=True)
class NoLoop:
    """The song does not fall back on what it has said."""

    character: float = 0.12
    pair: float = 1.2
    triple: float = 2.5

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        runs = draft.runs
        cost = self.character * min(runs[tail[0]], 6)
        if len(tail) > 1 and (pairs := runs[tail[:2]]):
            cost += self.pair * min(pairs, 3) + self.triple * (len(tail) > 2 and tail[:3] in runs)
        return -cost


@dataclass(frozen=True)
class Idiomatic:
    """Where the model goes wrong, it mostly puts side by side what no song has."""

    costs: tuple[float, ...] = (1.5, 0.7)  # of an unknown run, by its length
    beside_kept: float = 1.6  # the model is less sure of itself there

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        texts = [tail + EDGE, *([EDGE + tail + EDGE] if len(tail) == len(gap.slots) else [])]
        weight = self.beside_kept if gap.given.strip(OPEN) else 1.0
        return -weight * sum(
            cost
            for text in texts
            for length, cost in zip(RUN_LENGTHS, self.costs, strict=True)
            if len(text) >= length and text[:length] not in KNOWN_RUNS
        )


class NoCopying:
    """An imitation takes its source's subject, and not its wording."""

    def __init__(self, source: Iterable[str]) -> None:
        lines = map(to_simplified, source)
        self._triples = {line[i : i + 3] for line in lines for i in range(len(line) - 2)}

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        return -2.0 * (tail[:3] in self._triples and not any(slot.kept for slot in gap.slots))


@dataclass(frozen=True)
class NoCliche:
    """A search for likely lines ends at the words that every song has. This leans the other way."""

    strength: float = 0.6

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        cost = 0.0
        for length, worn in _WORN_RARITY.items():
            if len(tail) >= length and (column := lexicon().columns.get(tail[:length])) is not None:
                cost += max(0.0, worn - float(lexicon().rarity[column]))
        return -self.strength * cost


class NoWedging:
    """A phrase is written from its end, so a word that fitted nowhere is stranded at its start."""

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        word = gap.keyword_text or gap.offered
        return -2.5 * bool(word and tail.startswith(word) and len(tail) == len(gap.slots))


@dataclass(frozen=True)
class OnTheme:
    """Welcomes, once each, the words that go with the brief, and resists those that jar."""

    welcome: frozenset[str]
    jarring: frozenset[str]
    bonus: float = 2.0
    cost: float = 3.0

    def score(self, draft: Draft, gap: Gap, tail: str) -> float:
        starts = {tail[:2], tail[:3]}
        is_new = any(word not in draft.runs for word in (starts - {gap.offered}) & self.welcome)
        return self.bonus * is_new - self.cost * bool(starts & self.jarring)


class RhymesAsRead:
    def allows(self, draft: Draft, trial: Trial) -> bool:
        return not draft.misses(trial.gap.line, trial.syllables)


class KeepsLength:
    """Digits side by side are read as one number, of another length."""

    def allows(self, draft: Draft, trial: Trial) -> bool:
        return len(text_to_syllables(trial.text)) == sum(s is not None for s in trial.syllables)


class Avoids:
    """Profanity, adverts and the user's list, unless it is in the user's own kept text."""

    def __init__(self, avoided: Iterable[str]) -> None:
        self._words = (*UNWANTED, *map(to_simplified, avoided))

    def allows(self, draft: Draft, trial: Trial) -> bool:
        text, before = (to_simplified(t).replace(" ", "") for t in (trial.text, trial.before))
        return all(text.count(word) <= before.count(word) for word in self._words if word in text)


class Original:
    """Not a line of the source or the corpus, nor an echo that the source does not have."""

    def __init__(self, source: Iterable[str]) -> None:
        self._source = {bare(to_simplified(line)) for line in source} - {""}

    def allows(self, draft: Draft, trial: Trial) -> bool:
        gap, phrase = trial.gap, trial.phrase
        if len(phrase) > _COMMON_PROPERTY and phrase in draft.phrases:
            return False
        if not any(slot.kept for slot in gap.slots) and self._is_taken(phrase):
            return False
        syllables = draft.with_repeats_ahead(gap.line, trial.syllables)
        if not all(syllables):
            return True
        text = draft.text(gap.line, syllables)
        if gap.varies not in (None, gap.line) and text == draft.text(gap.varies or 0):
            return False
        pairs = zip(draft.form.lines[gap.line], draft.form.source[gap.line].syllables, strict=True)
        kept = sum(bool(slot.kept and slot.kept.text == source.text) for slot, source in pairs)
        # With only a little rewritten, the source's own word may be the only one that fits.
        return kept > len(syllables) / 2 or not self._is_taken(bare(to_simplified(text)))

    def _is_taken(self, text: str) -> bool:
        return text in self._source or is_known_line(text)
