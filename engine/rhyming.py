"""Which slots rhyme with which, and on what vowel."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from engine.form import Form, Place, Slot
from engine.vowels import family_of, parse_rhyme, vowel_of
from music.errors import UserError
from music.mandarin import tone_of
from music.phrasing import word_ends

Group = list[Place]  # slots that share a vowel, not yet chosen

# About how often each vowel ends a line, leaving out those with few characters to end on.
_RICH_VOWELS = {
    "an": 20, "ang": 16, "i": 13, "ou": 9, "ai": 9, "ao": 7, "o": 6, "ong": 5, "ei": 4, "a": 4,
    "u": 3, "en": 3, "ing": 3,
}  # fmt: skip
_PATTERN = re.compile("(?=.*([A-W]).*\\1)[A-X]{2,}")
_STANZA = 8  # lines, about
_REACH = 2  # lines further apart are not heard to rhyme


def rhyme_scheme(form: Form, rhyme: str) -> tuple[Form, list[Group]]:
    """The form with the vowels that `rhyme` fixes, and the groups whose vowel is left to choose."""
    choice = rhyme.strip().lower()
    if is_automatic(rhyme):
        groups = [
            [end for end in group if _can_rhyme(form, end)] for group in _following_source(form)
        ]
        return form, _merged(form, groups)
    if choice == "none":
        return form, []
    if choice == "source":
        return _with_vowels(form, _source_vowels(form)), []
    if is_pattern(rhyme):
        return form, _merged(form, _patterned(form, choice.upper()))
    vowels = parse_rhyme(rhyme)
    return _with_vowels(form, ((end, vowels) for end in form.ends())), []


def is_automatic(rhyme: str) -> bool:
    return rhyme.strip().lower() in ("", "auto")


def is_pattern(rhyme: str) -> bool:
    return _PATTERN.fullmatch(rhyme.strip().upper()) is not None


def with_chosen_vowels(
    form: Form, groups: Sequence[Group], liked: Iterable[str], strict: bool, random: Random
) -> Form:
    """Gives each group a vowel: that of its kept or rhymed members, else one not used of late.

    Unless a pattern (`strict`) sets the groups apart, a vowel that ends a kept line comes first.
    """
    kept = {vowel_of(slot.pinyin) for *_, last in form.lines if (slot := last.kept) and not strict}
    weights = _RICH_VOWELS | {v: 2 * _RICH_VOWELS[v] for v in liked if v in _RICH_VOWELS}
    told = [_told_vowels(form, group, strict) for group in groups]
    used = [vowel for vowels in told for vowel in sorted(vowels)]
    chosen: list[tuple[Place, frozenset[str]]] = []
    for group, vowels in zip(groups, told, strict=True):
        if not vowels:
            unused = [vowel for vowel in weights if vowel not in used[-6:]]
            fitting = [vowel for vowel in weights if vowel in kept] if len(kept) > 1 else []
            options = fitting or unused
            used += random.choices(options, [weights[vowel] for vowel in options])
            vowels = frozenset(used[-1:])
        chosen += [(place, vowels) for place in group]
    return _with_vowels(form, chosen)


def _told_vowels(form: Form, group: Group, strict: bool) -> frozenset[str]:
    told = []
    for place in group:
        slot = form[form.origin(place)]
        vowels = frozenset({vowel_of(slot.kept.pinyin)} - {""}) if slot.kept else slot.vowels
        if vowels:
            told.append((place[0] + 1, vowels))
    if not told:
        return frozenset()
    families = [{family_of(vowel) for vowel in vowels} for _, vowels in told]
    odd = next((n for (n, _), own in zip(told, families, strict=True) if not own & families[0]), 0)
    if strict and odd and len(told) < len(group):
        raise UserError(
            f"The pattern makes lines {told[0][0]} and {odd} rhyme, but their given ends do not."
        )
    every = [vowels for _, vowels in told]
    commonest = max(every, key=every.count)
    return frozenset({min(commonest, key=lambda vowel: (-_RICH_VOWELS.get(vowel, 0), vowel))})


def _with_vowels(form: Form, asked: Iterable[tuple[Place, frozenset[str]]]) -> Form:
    """What a template says comes first. A repeat's vowel is asked of the slot that it copies."""
    changed: dict[Place, Slot] = {}
    for place, vowels in asked:
        if form[place].vowels:
            continue
        for target in form.lineage(place):
            slot = changed.get(target, form[target])
            if slot.kept is None and not slot.vowels:
                changed[target] = replace(slot, vowels=vowels)
    return form.with_slots(changed)


def _can_rhyme(form: Form, end: Place) -> bool:
    """A last character alone must finish its kept word, and a rhyme forced on it is nonsense."""
    *others, last = form.lines[end[0]]
    return bool(last.kept or not others or not others[-1].kept)


def _following_source(form: Form) -> list[Group]:
    """Lines rhyme where the source's do, and no two loose lines follow each other.

    A long run is cut into stanzas: on one vowel throughout, the good words run out.
    """
    families = [family_of(vowel_of(line.syllables[-1].pinyin)) for line in form.source]
    heard = [
        family * (family in families[max(0, n - _REACH) : n] + families[n + 1 : n + 1 + _REACH])
        for n, family in enumerate(families)
    ]
    for number in range(len(heard) - 1):
        if not heard[number] and not heard[number + 1]:
            heard[number] = heard[number + 1] = (number and heard[number - 1]) or str(number)
    runs: list[Group] = []
    latest: dict[str, Group] = {}
    for name, end in zip(heard, form.ends(), strict=True):
        if name and (name not in latest or end[0] - latest[name][-1][0] > _REACH):
            latest[name] = []
            runs.append(latest[name])
        if name:
            latest[name].append(end)
    return [stanza for run in runs for stanza in _stanzas(form, run)]


def _stanzas(form: Form, run: Group) -> list[Group]:
    """Equal parts of a run, each of an even number of lines."""
    fresh = [end for end in run if form[end].repeats is None]
    size = 2 * math.ceil(len(fresh) / max(1, round(len(fresh) / _STANZA)) / 2)
    stanzas = [fresh[start : start + size] for start in range(0, len(fresh), size or 1)]
    if 0 < len(fresh) < min(len(run), _STANZA / 2):  # a line or two among repeats takes their rhyme
        nearest = min(set(run) - set(fresh), key=lambda end: (abs(end[0] - fresh[0][0]), end))
        return [[*fresh, nearest]]
    return stanzas


def _patterned(form: Form, pattern: str) -> list[Group]:
    letters = ((divmod(number, len(pattern)), end) for number, end in enumerate(form.ends()))
    return _grouped(
        ("" if pattern[index] == "X" else f"{stanza}{pattern[index]}", end)
        for (stanza, index), end in letters
    )


def _grouped(named: Iterable[tuple[str, Place]]) -> list[Group]:
    groups: dict[str, Group] = defaultdict(list)
    for name, place in named:
        groups[name].append(place)
    return [group for name, group in groups.items() if name and len(group) > 1]


def _merged(form: Form, groups: Sequence[Group]) -> list[Group]:
    """Groups that share a repeated line share its vowel."""
    merged: list[tuple[set[Place], Group]] = []
    for group in groups:
        origins = {form.origin(place) for place in group}
        for other in [other for other in merged if other[0] & origins]:
            merged.remove(other)
            origins, group = origins | other[0], other[1] + group
        merged.append((origins, sorted(group)))
    return sorted(group for _, group in merged)


def _source_vowels(form: Form) -> Iterable[tuple[Place, frozenset[str]]]:
    """Every line's last vowel, and the ends of words inside a line that rhyme with it."""
    if not any(line.text for line in form.source):
        raise UserError("This melody has no words, so it has no rhyme scheme to keep.")
    for number, line in enumerate(form.source):
        vowels = [vowel_of(syllable.pinyin) for syllable in line.syllables]
        ends = word_ends(line.syllables)
        longer_word_ends = {i for i in range(1, len(ends)) if ends[i] and not ends[i - 1]}
        for index, (syllable, vowel) in enumerate(zip(line.syllables, vowels, strict=True)):
            stressed = syllable.breath or (
                index in longer_word_ends and tone_of(syllable.pinyin) < 5
            )
            rhymes = stressed and family_of(vowel) == family_of(vowels[-1])
            if vowel and (rhymes or index == len(vowels) - 1):
                yield (number, index), frozenset({vowel})
