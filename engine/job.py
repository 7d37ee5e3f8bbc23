"""A request made ready to write: its theme, its plans and the rules that judge it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random

import numpy as np

from engine import rules
from engine.alphabet import alphabet, rhyming
from engine.brief import Brief
from engine.classifiers import word_weights
from engine.draft import Draft
from engine.filters import UNWANTED
from engine.form import Form, Place
from engine.judge import Judge
from engine.planning import Plan, plans_for
from engine.rhyming import is_automatic
from engine.themes import Theme, theme_of
from music.errors import UserError
from music.mandarin import to_simplified
from music.song import Song

_THEMED_SHARE = 0.3  # of phrases, which are offered a word that suits the brief
_ROOM_FOR_THEME = 4


@dataclass(frozen=True)
class Job:
    brief: Brief
    theme: Theme
    plans: tuple[Plan, ...]
    judge: Judge

    @property
    def source(self) -> list[str]:
        return [line.text for line in self.plans[0].form.source]

    def draft(self, plan: Plan) -> Draft:
        keywords = {place: keyword.syllables for place, keyword in plan.keywords.items()}
        return Draft(plan.form, keywords, _theme_words(plan, self.theme))


def job_for(song: Song, brief: Brief, template: Sequence[str] | None = None) -> Job:
    plans = plans_for(song, brief, template)
    source = [line.text for line in song.lines]
    theme = theme_of(brief, source)
    banned = alphabet().mask([*UNWANTED, *map(to_simplified, brief.avoid)])
    _check_rhymes_remain(plans[0].form, banned)
    asked = (("emotion", theme.emotion), ("style", brief.style))
    judge = Judge(
        (
            rules.Vowel(),
            rules.RhymeFactors(),
            rules.Banned(np.float32(rules.FORBIDDEN) * banned),
            *([rules.FewRhymes()] if is_automatic(brief.rhyme) else []),
        ),
        (
            rules.ToneFollowsMelody(),
            rules.WordsUncut(),
            rules.NoStutter(),
            rules.NoLoop(),
            rules.Idiomatic(),
            rules.NoCopying(source if theme.closeness else ()),
            rules.NoCliche(),
            *(rules.Mood(word_weights(head, name), 2.0) for head, name in asked if name),
        ),
        (
            rules.Avoids(brief.avoid),
            rules.Original(source),
            rules.KeepsLength(),
            rules.RhymesAsRead(),
        ),
    )
    return Job(brief, theme, plans, judge)


def _check_rhymes_remain(form: Form, banned: np.ndarray) -> None:
    for number, line in enumerate(form.lines, start=1):
        if any(slot.vowels and not (rhyming(slot.vowels) & ~banned).any() for slot in line):
            raise UserError(f"Every character with line {number}'s rhyme is to be avoided.")


def _theme_words(plan: Plan, theme: Theme) -> dict[Place, str]:
    """Spreads the subject's words, and words that go with them, through the song."""
    random = Random(plan.seed)
    free = [
        ((line, span.start), len(span))
        for line, span in plan.form.phrases()
        if (line, span.start) not in plan.keywords
        and all(plan.form[line, i].is_fresh for i in span)
    ]
    count = round(_THEMED_SHARE * len(free))
    related = sorted(
        theme.related, key=lambda word: theme.related.index(word) + 8 * random.random()
    )
    unsaid = theme.from_subject
    borrowed = random.sample(theme.borrowed, round(theme.closeness * len(theme.borrowed)))
    cues = random.sample(theme.cues, len(theme.cues))
    fillers = [word for pair in zip_longest(related, cues) for word in pair if word]
    spare = max(0, count - len(unsaid) - len(borrowed))
    offered = dict.fromkeys([*unsaid, *fillers[:spare], *borrowed])
    random.shuffle(free)
    chosen: dict[Place, str] = {}
    for word in list(offered)[: max(1, len(free) // 2)]:
        roomy = (p for p, size in free if p not in chosen and size >= len(word) + _ROOM_FOR_THEME)
        if place := next(roomy, None):
            chosen[place] = word
    return chosen
