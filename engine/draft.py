"""One lyric as it is written, phrase by phrase, whichever model writes it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from engine.alphabet import alphabet
from engine.brief import Keyword
from engine.form import Form, Place, Slot
from engine.model.layout import OPEN
from engine.placing import starts_for
from engine.vowels import usual_vowel, vowel_of
from music.mandarin import to_traditional, words
from music.song import Syllable, syllables_to_text, text_to_syllables

UNWRITTEN = "○"
_SMALLEST_CHANGE = 3


@dataclass(frozen=True)
class Gap:
    """A phrase with something to write. What it repeats is already there, as kept text."""

    line: int
    start: int
    slots: tuple[Slot, ...]
    ends_line: bool
    keyword: tuple[Syllable, ...] = ()  # must stand somewhere in it
    offered: str = ""  # a word that would suit it
    varies: int | None = None  # the line that it repeats with a small change

    @cached_property
    def given(self) -> str:
        return alphabet().text(slot.kept for slot in self.slots)

    @cached_property
    def keyword_text(self) -> str:
        return alphabet().text(self.keyword)

    @cached_property
    def keyword_starts(self) -> list[int]:
        return starts_for(self.keyword, self.slots) if self.keyword else []


@dataclass(frozen=True)
class Proposal:
    """A model's text for a gap, in the characters of `Gap.given`."""

    text: str
    log_probability: float
    keyword_start: int | None = None


@dataclass(frozen=True)
class Choice:
    gap: Gap
    chosen: Proposal
    runners_up: Sequence[Proposal]  # best first, and not yet judged


class Draft:
    def __init__(
        self, form: Form, keywords: Mapping[Place, Keyword], offers: Mapping[Place, str]
    ) -> None:
        self.form = form
        self._keywords, self._offers = dict(keywords), dict(offers)
        self.syllables: list[list[Syllable | None]] = [
            [slot.kept for slot in line] for line in form.lines
        ]
        self.ends: list[str] = []  # the last character of each line so far, repeats aside
        self.runs = Counter[str]()  # how often each run of one to three characters was written
        self.phrases: set[str] = set()
        self.log_probability, self.written_count = 0.0, 0
        self.last: Choice | None = None
        for keyword in keywords.values():  # it has its line, and counts as said in the others
            self._count(alphabet().text(keyword.syllables))
        for line in self.syllables:
            if kept := [syllable for syllable in line if syllable]:
                self._count(alphabet().text(line))
                self.ends += [alphabet().stand_in(kept[-1])] if line[-1] else []

    def gaps(self) -> Iterator[Gap]:
        """The phrases to write, in order. Each must be accepted before the next is taken."""
        for line, span in self.form.phrases():
            slots = self._with_copies(line, span)
            self.syllables[line][span.start : span.stop] = [slot.kept for slot in slots]
            if all(slot.kept for slot in slots):
                continue
            copied = [self.form[line, i].repeats for i in span]
            keyword = self._keywords.get((line, span.start))
            yield Gap(
                line,
                span.start,
                slots,
                span.stop == len(self.form.lines[line]),
                keyword.syllables if keyword else (),
                self._offers.get((line, span.start), ""),
                next((place[0] for place in copied if place), None),
            )

    def line_with(self, gap: Gap, proposal: Proposal) -> list[Syllable | None]:
        """The gap's line as it would stand, in the source's script."""
        text = to_traditional(proposal.text) if self.form.traditional else proposal.text
        phrase = [slot.kept or Syllable(new) for slot, new in zip(gap.slots, text, strict=True)]
        if (start := proposal.keyword_start) is not None:
            phrase[start : start + len(gap.keyword)] = gap.keyword
        line = list(self.syllables[gap.line])
        line[gap.start : gap.start + len(phrase)] = phrase
        return line

    def with_repeats_ahead(
        self, line: int, syllables: Sequence[Syllable | None]
    ) -> list[Syllable | None]:
        """The line, with the characters that its later phrases will copy."""
        known = [*self.syllables[:line], syllables]
        return [
            syllable or (known[slot.repeats[0]][slot.repeats[1]] if slot.repeats else None)
            for syllable, slot in zip(syllables, self.form.lines[line], strict=True)
        ]

    def accept(self, choice: Choice) -> None:
        gap, proposal = choice.gap, choice.chosen
        self.syllables[gap.line] = self.line_with(gap, proposal)
        self._count(proposal.text)
        self.ends += [proposal.text[-1]] if gap.ends_line and gap.given[-1] == OPEN else []
        self.log_probability += proposal.log_probability
        self.written_count += gap.given.count(OPEN)
        self.last = choice
        self._release_keywords(self.text(gap.line))

    def swap_last(self, rival: Proposal) -> None:
        """In a finished draft, puts a runner-up for its last phrase, there and in its repeats."""
        assert self.last
        gap = self.last.gap
        self.syllables[gap.line] = self.line_with(gap, rival)
        for line, slots in enumerate(self.form.lines):
            for index, slot in enumerate(slots):
                if slot.repeats and (line, index) >= (gap.line, gap.start + len(gap.slots)):
                    self.syllables[line][index] = self.syllables[slot.repeats[0]][slot.repeats[1]]
        self.log_probability += rival.log_probability - self.last.chosen.log_probability
        self.last = replace(self.last, chosen=rival)

    def text(self, line: int, syllables: Sequence[Syllable | None] | None = None) -> str:
        pairs = zip(syllables or self.syllables[line], self.form.lines[line], strict=False)
        return syllables_to_text(
            replace(syllable or Syllable(UNWRITTEN), breath=slot.breath) for syllable, slot in pairs
        )

    def lines(self) -> tuple[str, ...]:
        return tuple(self.text(line) for line in range(len(self.syllables)))

    def end_vowels(self, line: int) -> frozenset[str]:
        """The vowel that the line ends on, or those that it must; none while that is open."""
        if last := self.syllables[line][-1]:
            return frozenset({usual_vowel(alphabet().stand_in(last))})
        return self.form.lines[line][-1].vowels

    def misses(self, line: int, syllables: Sequence[Syllable | None]) -> list[int]:
        """Written slots whose vowel, as read in its word, is not one that they allow."""
        slots = self.form.lines[line]
        written = [index for index, syllable in enumerate(syllables) if syllable]
        if not any(slots[index].vowels for index in written):
            return []
        read = text_to_syllables(self.text(line, syllables))
        return [
            index
            for index, syllable in zip(written, read, strict=False)
            if slots[index].vowels and vowel_of(syllable.pinyin) not in slots[index].vowels
        ]

    def _release_keywords(self, line: str) -> None:
        """A keyword that has found its own place is not asked for again, unless it is pinned."""
        for place, keyword in list(self._keywords.items()):
            if keyword.line is None and keyword.text in line:
                del self._keywords[place]
                word = alphabet().text(keyword.syllables)
                self._offers = {at: other for at, other in self._offers.items() if other != word}

    def _count(self, text: str) -> None:
        self.phrases.add(text)
        self.runs.update(text[i : i + n] for n in (1, 2, 3) for i in range(len(text) - n + 1))

    def _with_copies(self, line: int, span: range) -> tuple[Slot, ...]:
        origins = {i: place for i in span if (place := self.form[line, i].repeats)}
        trial = list(self.syllables[line])
        for index, (other, at) in origins.items():
            trial[index] = self.syllables[other][at]
        if origins and not all(trial[index] for index in span):
            for index in self._reopened(origins, span):
                trial[index] = None
        # Beside other neighbours, a copied character may be read another way.
        for index in set(self.misses(line, trial) if origins else ()) & origins.keys():
            trial[index] = None
        return tuple(replace(self.form[line, i], kept=trial[i], repeats=None) for i in span)

    def _reopened(self, origins: Mapping[int, Place], span: range) -> list[int]:
        """In a line repeated with a change, the copied slots that are better written afresh.

        Those are parts of words, and then neighbours: one character alone seldom changes well.
        """
        copy_of = {place: index for index, place in origins.items()}
        copied: list[list[int]] = []
        reopened, optional = [], []
        for other in sorted({line for line, _ in origins.values()}):
            syllables = self.syllables[other]
            text = alphabet().text(syllables)
            stops = set(accumulate(map(len, words(text))))
            stops -= {at for at, s in enumerate(syllables) if s and s.continues}
            for start, stop in pairwise([0, *sorted(stops)]):
                word = [copy_of[other, at] for at in range(start, stop) if (other, at) in copy_of]
                whole = len(word) == stop - start and word[-1] - word[0] < len(word)
                if not whole and any(s and s.continues for s in syllables[start:stop]):
                    reopened += word  # half of `Amy` cannot be sung
                elif any(self.form[self.form.origin(origins[index])].kept for index in word):
                    continue  # a keyword, which may be pinned to this line
                elif whole:
                    copied.append(word)
                else:
                    optional += word
        spare = len(origins) - len(reopened) - (len(span) + 1) // 2  # half the phrase stays
        if len(optional) <= spare:
            reopened += optional
            spare -= len(optional)
        for word in sorted(copied, key=len, reverse=True):
            still = origins.keys() - reopened
            beside = any(at in span and at not in still for at in (word[0] - 1, word[-1] + 1))
            if len(span) - len(still) < _SMALLEST_CHANGE and len(word) <= spare and beside:
                reopened += word
                spare -= len(word)
        return reopened
