"""Finding each keyword a phrase with room for it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from engine.brief import HOOK, Keyword
from engine.form import Form, Place, Slot
from engine.known import KNOWN_RUNS, runs_of
from engine.repeats import hook_lines
from engine.vowels import vowel_of
from music.errors import UserError
from music.mandarin import to_simplified
from music.song import Syllable, syllables_to_text

_MOST_TRIES = 3_000
_ELBOW_ROOM = 5  # open slots beside a keyword, for a sentence to form around it


@dataclass(frozen=True)
class _Site:
    keyword: Keyword
    phrase: Place  # its first slot
    places: tuple[Place, ...]
    alone: bool  # the phrase is long enough to let the model choose the place


def starts_for(word: Sequence[Syllable], slots: Sequence[Slot]) -> list[int]:
    """Where among the slots the word can stand: on fresh ones, with vowels that they allow."""
    vowels = [vowel_of(syllable.pinyin) for syllable in word]
    return [
        start
        for start in range(len(slots) - len(word) + 1)
        if all(
            slot.is_fresh and (not slot.vowels or vowel in slot.vowels)
            for slot, vowel in zip(slots[start:], vowels, strict=False)
        )
    ]


def place_keywords(
    form: Form, keywords: Sequence[Keyword], rhymed: Collection[Place], random: Random
) -> tuple[Form, dict[Place, Keyword]]:
    """Keywords by the phrase that must hold them. Where room is tight, they become kept text."""
    wanted = [keyword for keyword in keywords if not _already_kept(form, keyword)]
    options = [_sites(form, keyword, rhymed, random) for keyword in wanted]
    tries = iter(range(_MOST_TRIES))
    options.sort(key=lambda sites: (sites[0].keyword.line is None, -len(sites[0].places)))
    chosen = _assigned(options, [], tries)
    if chosen is None:
        raise UserError("The keywords do not all fit. Use fewer, or rewrite more of the song.")
    sharing = Counter(site.phrase for site in chosen)
    floating, fixed = {}, {}
    for site in chosen:
        if site.alone and sharing[site.phrase] == 1:
            floating[site.phrase] = site.keyword
        else:
            for place, syllable in zip(site.places, site.keyword.syllables, strict=True):
                fixed[place] = replace(form[place], kept=syllable, vowels=frozenset())
    return form.with_slots(fixed), floating


def _already_kept(form: Form, keyword: Keyword) -> bool:
    lines = range(len(form.lines)) if keyword.line is None else _pinned_lines(form, keyword)[:1]
    kept = ([slot.kept or Syllable("_") for slot in form.lines[line]] for line in lines)
    wanted = to_simplified(syllables_to_text(keyword.syllables))
    return any(wanted in to_simplified(syllables_to_text(line)) for line in kept)


def _pinned_lines(form: Form, keyword: Keyword) -> list[int]:
    if keyword.line == HOOK:
        return hook_lines(form)
    if keyword.line is None or keyword.line > len(form.lines):
        raise UserError(
            f"“{keyword.text}” is pinned to line {keyword.line}, but there are {len(form.lines)}."
        )
    return [keyword.line - 1]


def _sites(form: Form, keyword: Keyword, rhymed: Collection[Place], random: Random) -> list[_Site]:
    """Every place for the keyword, the most natural first."""
    pinned = (
        {} if keyword.line is None else {n: i for i, n in enumerate(_pinned_lines(form, keyword))}
    )
    word = keyword.syllables
    phrases = {(n, span.start): [(n, i) for i in span] for n, span in form.phrases()}
    phrase_of = {place: first for first, places in phrases.items() for place in places}
    ranked = []
    for (line, _), own in phrases.items():
        if pinned and line not in pinned:
            continue
        # A pinned line may be a repeat, whose words are written where they are first sung.
        places = [form.origin(place) for place in own] if pinned else own
        whole = places == phrases.get(places[0])
        slots = [form[place] for place in places]
        room = sum(slot.is_fresh for slot in slots) - len(word)
        luck = random.random()
        for start in starts_for(word, slots):
            covered = tuple(places[start : start + len(word)])
            if len(set(covered)) < len(covered):
                continue
            on_rhyme = any(place in rhymed for place in covered)
            site = _Site(
                keyword, phrase_of[covered[0]], covered, whole and room > 0 and not on_rhyme
            )
            fit = (_misfits(word, slots, start), -min(room, _ELBOW_ROOM))
            ranked.append(((pinned.get(line, 0), on_rhyme, fit, luck), site))
    if not ranked:
        where = f" in line {keyword.line}" if keyword.line else ""
        raise UserError(
            f"The keyword “{keyword.text}” needs {len(word)} open syllables in a row{where}, with "
            "no breath or other rhyme in the way, and no gap has them."
        )
    return [site for _, site in sorted(ranked, key=lambda entry: entry[0])]


def _misfits(word: Sequence[Syllable], slots: Sequence[Slot], start: int) -> int:
    """How many runs that no song has the word would make, beside the kept characters."""
    if not any(slot.kept for slot in slots):
        return 0
    syllables = [slot.kept for slot in slots]
    syllables[start : start + len(word)] = word
    text = to_simplified("".join(syllable.text[0] if syllable else "_" for syllable in syllables))
    placed = text[start : start + len(word)]
    return sum(
        "_" not in run and run not in KNOWN_RUNS
        for run in runs_of(text)
        if placed[:2] in run or placed[-2:] in run
    )


def _assigned(
    options: Sequence[list[_Site]], chosen: list[_Site], tries: Iterator[int]
) -> list[_Site] | None:
    if len(chosen) == len(options):
        return chosen
    taken = {place for site in chosen for place in site.places}
    lines = Counter(site.phrase[0] for site in chosen)
    sites = options[len(chosen)]
    if sites[0].keyword.line is None:
        sites = sorted(sites, key=lambda site: lines[site.phrase[0]])
    for site in sites:
        if taken.isdisjoint(site.places):
            if next(tries, None) is None:
                return None
            if found := _assigned(options, [*chosen, site], tries):
                return found
    return None
