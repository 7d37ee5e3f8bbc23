"""Scoring finished drafts, and choosing the best three that differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from engine.alphabet import alphabet
from engine.classifiers import classify
from engine.draft import Draft
from engine.encoder import as_prose, embed
from engine.job import Job
from engine.known import KNOWN_RUNS, runs_of
from engine.marks import clashes
from engine.themes import relevance_target
from music.mandarin import to_simplified
from music.song import Song

SHOWN = 3
_ALIKE = 0.5  # of their new pairs of characters
_SIDE_WEIGHT = 0.5  # of fluency and of singability, beside Sudowoodo's sum
_IDIOM_WEIGHT = 2  # candidates differ in it by a few hundredths only
_KEYWORD_WEIGHT = 3  # the user looks at those phrases first


@dataclass(frozen=True)
class Scores:
    """Each from 0 to 1, and higher is better."""

    overall: float
    quality: float  # how like a much-covered song its words are
    relevance: float  # to the brief's words or the imitated source, and to its emotion and style
    fluency: float  # 1 for a perplexity of 1 under the model that wrote it, 0 from 400 up
    singability: float  # falls as tones clash with the melody; 0 when one syllable in five does
    idiom: float  # the share of its new runs of three and four characters that songs use


@dataclass(frozen=True)
class Candidate:
    lines: tuple[str, ...]
    scores: Scores | None = None  # none while it is being written


def ranked(song: Song, job: Job, drafts: Sequence[Draft]) -> list[Candidate]:
    lyrics: list[tuple[str, ...]] = []
    for draft in drafts:
        # Where little is open, every lane finds the same words.
        rivals = job.judge.runners_up(draft)
        while draft.lines() in lyrics and (rival := next(rivals, None)):
            draft.swap_last(rival[0])
        lyrics.append(draft.lines())
    relevances = _relevances(job, lyrics)
    scores = [
        _scores(song, draft, job.theme.keywords, relevance)
        for draft, relevance in zip(drafts, relevances, strict=True)
    ]
    order = sorted(range(len(drafts)), key=lambda number: -scores[number].overall)
    pairs = [_new_pairs(draft) for draft in drafts]
    distinct: list[int] = []
    for number in order:
        if all(len(pairs[number] & pairs[n]) <= _ALIKE * len(pairs[number]) for n in distinct):
            distinct.append(number)
    shown = [*distinct, *(number for number in order if number not in distinct)][:SHOWN]
    return [Candidate(lyrics[number], scores[number]) for number in order if number in shown]


def _relevances(job: Job, lyrics: Sequence[Sequence[str]]) -> list[float]:
    """The mean over what was asked: a cosine for the words, a probability for emotion or style."""
    parts = [
        [classify(lines)[head][name] for lines in lyrics]
        for head, name in (("emotion", job.brief.emotion), ("style", job.brief.style))
        if name
    ]
    if (target := relevance_target(job.brief, job.theme, job.source)) is not None:
        cosines = embed([to_simplified(as_prose(lines)) for lines in lyrics]) @ target
        parts.append(cosines.clip(0).tolist())
    return [fmean(own) for own in zip(*parts, strict=True)] or [0.0] * len(lyrics)


def _scores(song: Song, draft: Draft, keywords: Sequence[str], relevance: float) -> Scores:
    lines = draft.lines()
    quality = classify(lines)["quality"]["popular"]
    fluency = max(0.0, 1 + draft.log_probability / max(1, draft.written_count) / math.log(400))
    idiom = _known_share(draft, keywords)
    sung = song.with_words(lines).lines if song.has_melody else ()
    clashing = sum(sum(clashes(line)) for line in sung)
    singability = max(0.0, 1 - 5 * clashing / len(song.syllables))
    total = 0.7 * quality + 0.3 * relevance + _SIDE_WEIGHT * (fluency + singability)
    overall = (total + _IDIOM_WEIGHT * idiom) / (1 + 2 * _SIDE_WEIGHT + _IDIOM_WEIGHT)
    parts = (overall, quality, relevance, fluency, singability, idiom)
    return Scores(*(round(part, 3) for part in parts))


def _known_share(draft: Draft, keywords: Sequence[str]) -> float:
    phrases = {
        alphabet().text(draft.syllables[line][span.start : span.stop])
        for line, span in draft.form.phrases()
        if not all(draft.form[line, i].kept for i in span)
    }
    known: list[bool] = []
    for phrase in phrases:
        weight = _KEYWORD_WEIGHT if any(word in phrase for word in keywords) else 1
        known += weight * [run in KNOWN_RUNS for run in runs_of(phrase)]
    return fmean(known)


def _new_pairs(draft: Draft) -> set[tuple[str, str]]:
    return {
        pair
        for slots, line in zip(draft.form.lines, draft.syllables, strict=True)
        for pair in pairwise(
            ["", *(s.text for slot, s in zip(slots, line, strict=True) if s and not slot.kept)]
        )
    }
