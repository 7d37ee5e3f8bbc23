"""What the training corpus has said, without its text: whole lines, and runs of characters."""

import re
from collections.abc import Iterator

from assets import ASSETS
from engine.bloom import BloomFilter
from music.mandarin import HAN

# One new line in seventy is taken for a known one, and one new run in ten.
KNOWN_LINES = BloomFilter(ASSETS / "lyrics" / "known_lines.npy", bits_per_text=9, probes=6)
KNOWN_RUNS = BloomFilter(ASSETS / "lyrics" / "known_runs.npy", bits_per_text=5, probes=3)
SHORTEST_LINE = 7  # shorter lines are common property
RUN_LENGTHS = (3, 4)
EDGE = " "  # in a run, the start or the end of a phrase

_NOT_HAN = re.compile(f"[^{HAN}]")


def bare(simplified: str) -> str:
    return _NOT_HAN.sub("", simplified)


def is_known_line(simplified: str) -> bool:
    line = bare(simplified)
    return len(line) >= SHORTEST_LINE and line in KNOWN_LINES


def runs_of(phrase: str) -> Iterator[str]:
    text = EDGE + phrase + EDGE
    return (text[i : i + length] for length in RUN_LENGTHS for i in range(len(text) - length + 1))
