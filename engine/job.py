"""A request made ready to write: its theme, its plans and the rules that judge it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine import rules
from engine.alphabet import alphabet, rhyming
from engine.brief import Brief
from engine.draft import Draft
from engine.filters import UNWANTED
from engine.form import Form
from engine.judge import Judge
from engine.offers import offers_for
from engine.planning import Plan, plans_for
from engine.rhyming import is_automatic
from engine.themes import Theme, theme_of
from music.errors import UserError
from music.mandarin import to_simplified
from music.song import Song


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
        return Draft(plan.form, plan.keywords, offers_for(plan, self.theme))


def job_for(song: Song, brief: Brief, template: Sequence[str] | None = None) -> Job:
    plans = plans_for(song, brief, template)
    source = [line.text for line in song.lines]
    theme = theme_of(brief, source)
    banned = alphabet().mask([*UNWANTED, *map(to_simplified, brief.avoid)])
    _check_rhymes_remain(plans[0].form, banned)
    leanings = ((theme.emotion, 1.0 if brief.emotion else 0.4), (brief.style, 1.2))
    judge = Judge(
        (
            rules.Vowel(),
            rules.RhymeFactors(),
            rules.FixedScores(np.float32(rules.FORBIDDEN) * banned),
            *(rules.leaning_to(name, strength) for name, strength in leanings if name),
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
            rules.NoWedging(),
            rules.OnTheme(theme.welcome, theme.jarring),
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
