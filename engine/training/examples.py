"""Songs as training examples: what is hidden, what is told, and rows of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import torch
from torch import Tensor

from engine.keywords import content_words
from engine.model.layout import OPEN, WINDOW, Layout, Phrase, Prompt, Token
from engine.model.vocabulary import vocabulary
from engine.training.corpus import Lyric, first_occurrences
from engine.vowels import VOWELS, usual_vowel
from music.mandarin import segmenter

NO_TARGET = -1
POPULAR_COPIES = 2
_FALSE_HINTS = 0.33


@dataclass
class Example:
    prefix_length: int
    tokens: list[Token]
    targets: list[int] = field(default_factory=list)
    vowels: list[int] = field(default_factory=list)  # the vowel that the token reveals


def to_example(
    prompt: Prompt, phrases: Sequence[Phrase], texts: Sequence[str], hints: Sequence[str]
) -> Example:
    layout = Layout(prompt, phrases)
    untrained = [NO_TARGET] * len(layout.prefix)
    example = Example(len(layout.prefix), list(layout.prefix), untrained, list(untrained))
    for index, (phrase, text, hint) in enumerate(zip(phrases, texts, hints, strict=True)):
        if OPEN not in phrase.given:
            continue
        example.tokens += layout.whole(index, text, hint)
        targets = [
            vocabulary().outputs.get(character, NO_TARGET) if given == OPEN else NO_TARGET
            for character, given in zip(text, phrase.given, strict=True)
        ]
        vowels = [VOWELS.index(v) if v else NO_TARGET for v in phrase.vowels or [""] * len(text)]
        hinted = [NO_TARGET] * len(layout.hint(hint))
        example.targets += [*hinted, *reversed(targets), NO_TARGET]
        example.vowels += [*hinted, *reversed(vowels), NO_TARGET]
    return example


def plain_examples(lines: Sequence[str]) -> list[Example]:
    """The lines with nothing told but their lengths, in as many windows as they need."""
    examples, start = [], 0
    while start < len(lines):
        window = _fitting(lines[start:], WINDOW - 2)
        start += len(window)
        split = [(text, n == len(line.split())) for line in window
                 for n, text in enumerate(line.split(), start=1)]  # fmt: skip
        phrases = [Phrase(OPEN * len(text), ends_line) for text, ends_line in split]
        texts = [text for text, _ in split]
        examples.append(to_example(Prompt(popular=True), phrases, texts, [""] * len(texts)))
    return examples


def random_example(lyric: Lyric, source: str, room: int, random: Random) -> Example | None:
    """A stretch of the song in at most `room` tokens, hidden at a random level.

    Repeats are left out, so that no hidden line is given away by its twin.
    """
    lines: Sequence[str] = first_occurrences(lyric.lines)
    level = "song" if source else random.choices(("song", "lines", "characters"), (62, 10, 28))[0]
    # Kept text costs tokens and teaches nothing, so filling is taught on shorter stretches.
    budget = room if level == "song" else min(room, random.randint(60, 180))
    spare = len(lines) - len(_fitting(lines[::-1], budget))
    lines = _fitting(lines[0 if source else random.randint(0, spare) :], budget)
    if not lines:
        return None
    texts = [text for line in lines for text in line.split()]
    line_ratio = random.random()
    phrases = [phrase for line in lines for phrase in _hidden(line, level, line_ratio**0.5, random)]
    gaps = [
        content_words("".join(c if g == OPEN else " " for c, g in zip(text, p.given, strict=True)))
        for text, p in zip(texts, phrases, strict=True)
    ]
    hidden_words = [word for found in gaps for word in found]
    hint_rate = random.choice((0, 0, 0.35, 0.7))
    hints = [
        _hint(text, found, hidden_words, random) if random.random() < hint_rate else ""
        for text, found in zip(texts, gaps, strict=True)
    ]
    prompt = _prompt(lyric, hidden_words, source, random)
    while phrases:
        example = to_example(prompt, phrases, texts, hints)
        if len(example.tokens) <= room:
            return example
        del phrases[-1], texts[-1], hints[-1]
    return None


def _hint(text: str, own: Sequence[str], in_song: Sequence[str], random: Random) -> str:
    """A word of the phrase or, at times, of another.

    A model whose hints always came true would rate the word certain wherever room ran out, and
    so could not tell a search where it does not fit.
    """
    words = [w for w in in_song if w not in text] if random.random() < _FALSE_HINTS else own
    rarity = [segmenter().dt.FREQ[word] ** -0.3 for word in words]  # users ask for telling words
    return random.choices(words, rarity)[0] if words else ""


def _fitting(lines: Sequence[str], room: int) -> Sequence[str]:
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return lines[:count]
    return lines


def _hidden(line: str, level: str, line_ratio: float, random: Random) -> list[Phrase]:
    ratio = 1.0
    if level == "lines":
        ratio = float(random.random() < line_ratio)
    elif level == "characters":
        ratio = random.random()
    texts = line.split()
    phrases = []
    for number, text in enumerate(texts, start=1):
        hidden = [random.random() < ratio for _ in text]
        if level == "characters" and random.random() < 0.5:  # people mostly rewrite one stretch
            count = sum(hidden)
            start = random.choice((0, 1, len(text), random.randint(0, len(text))))
            start = min(start, len(text) - count)
            hidden = [start <= i < start + count for i in range(len(text))]
        # A line's last vowel is the one that users ask for most.
        told = [0.1] * (len(text) - 1) + [0.35]
        vowels = tuple(
            usual_vowel(c) if is_hidden and random.random() < rate else ""
            for c, is_hidden, rate in zip(text, hidden, told, strict=True)
        )
        given = "".join(OPEN if h else c for c, h in zip(text, hidden, strict=True))
        phrases.append(Phrase(given, number == len(texts), vowels))
    return phrases


def _prompt(lyric: Lyric, hidden_words: list[str], source: str, random: Random) -> Prompt:
    count = min(random.choice((0, 0, 1, 2, 3, 4, 5)), len(hidden_words))
    return Prompt(
        keywords=tuple(dict.fromkeys(random.sample(hidden_words, count))),
        subject=lyric.title[:12] if random.random() < 0.25 else "",
        source=source,
        emotion=lyric.emotion if random.random() < 0.7 else "",
        style=lyric.style if random.random() < 0.7 else "",
        popular=lyric.copies >= POPULAR_COPIES or random.random() < 0.1,
    )


@dataclass(frozen=True)
class Batch:
    tokens: Tensor
    visible: Tensor
    targets: Tensor
    vowels: Tensor


def to_batch(rows: Sequence[Sequence[Example]], device: torch.device) -> Batch:
    """Rows of WINDOW tokens. Examples that share a row do not see each other."""
    tokens = torch.zeros(len(rows), WINDOW, len(rows[0][0].tokens[0]), dtype=torch.long)
    visible = torch.eye(WINDOW, dtype=torch.bool).repeat(len(rows), 1, 1, 1)
    targets, vowels = torch.full((2, len(rows), WINDOW), NO_TARGET)
    for row, examples in enumerate(rows):
        start = 0
        for example in examples:
            length = len(example.tokens)
            span = slice(start, start + length)
            tokens[row, span] = torch.tensor(example.tokens)
            targets[row, span] = torch.tensor(example.targets)
            vowels[row, span] = torch.tensor(example.vowels)
            sees = torch.ones(length, length, dtype=torch.bool).tril()
            sees[:, : example.prefix_length] = True
            visible[row, 0, span, span] = sees
            start += length
    return Batch(*(tensor.to(device) for tensor in (tokens, visible, targets, vowels)))
