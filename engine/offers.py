"""Words offered to single phrases. The model takes an offer only where the word fits well."""

from itertools import zip_longest
from random import Random

from engine.alphabet import alphabet
from engine.form import Place
from engine.planning import Plan
from engine.themes import Theme
from music.mandarin import to_simplified

_THEMED_SHARE = 0.3  # of phrases, which are offered a word that suits the brief
_EARLY_CHANCES = 3
_ELBOW_ROOM = 4


def offers_for(plan: Plan, theme: Theme) -> dict[Place, str]:
    free = {
        (line, span.start): len(span)
        for line, span in plan.form.phrases()
        if (line, span.start) not in plan.keywords
        and all(plan.form[line, i].is_fresh for i in span)
    }
    random = Random(plan.seed)
    words = _theme_words(theme, round(_THEMED_SHARE * len(free)), random)
    offers = _early_chances(plan, free)
    places = random.sample(list(free), len(free))
    for word in words[: max(1, len(free) // 2)]:
        roomy = (p for p in places if p not in offers and free[p] >= len(word) + _ELBOW_ROOM)
        if place := next(roomy, None):
            offers[place] = word
    return offers


def _early_chances(plan: Plan, free: dict[Place, int]) -> dict[Place, str]:
    """A keyword is forced into its planned phrase only if those just before have declined it."""
    offers: dict[Place, str] = {}
    for planned, keyword in sorted(plan.keywords.items()):
        word = alphabet().text(keyword.syllables)
        if keyword.line is None and word == to_simplified(keyword.text):
            earlier = (place for place in free if place < planned and place not in offers)
            roomy = [place for place in earlier if free[place] >= len(word) + _ELBOW_ROOM]
            offers |= dict.fromkeys(roomy[-_EARLY_CHANCES:], word)
    return offers


def _theme_words(theme: Theme, count: int, random: Random) -> list[str]:
    """The subject's words, those that go with them or mark the mood, and the source's."""
    related = sorted(
        theme.related, key=lambda word: theme.related.index(word) + 8 * random.random()
    )
    borrowed = random.sample(theme.borrowed, round(theme.closeness * len(theme.borrowed)))
    cues = random.sample(theme.cues, len(theme.cues))
    fillers = [word for pair in zip_longest(related, cues) for word in pair if word]
    spare = max(0, count - len(theme.from_subject) - len(borrowed))
    return list(dict.fromkeys([*theme.from_subject, *fillers[:spare], *borrowed]))
