"""A stochastic beam search for each phrase, from its last character to its first."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.alphabet import alphabet
from engine.draft import Draft, Gap, Proposal
from engine.judge import ATTEMPTS, Judge, no_words_for
from engine.model.context import Window, open_window
from engine.model.decoder import BEAM, SHORTLIST, Ask, Reply
from engine.model.layout import OPEN, WINDOW, Prompt, Token
from engine.rules import FORBIDDEN

NOISE = 0.8
_VARIATION_REACH = 56
_JUDGED = 2 * BEAM  # rivals that the tail rules see
_JUDGED_BESIDE_KEPT = 6 * BEAM
# Rivals that have placed the keyword and rivals that have yet to pay for it cannot be compared,
# so each kind is sure of this share of the beam.
_RESERVED_SHARE = 3 / 8


class _Row(NamedTuple):
    tail: str
    score: float
    log_probability: float
    keyword_start: int | None
    visible: np.ndarray
    unread: Sequence[Token]


@dataclass(frozen=True)
class Search:
    draft: Draft
    judge: Judge
    prompt: Prompt
    imitate: bool
    random: np.random.Generator

    def run(self) -> Generator[Ask, Reply, None]:
        """Fills the draft. Yields whenever it needs the network, so that lanes can be batched."""
        main: Window | None = None
        for gap in self.draft.gaps():
            if gap.varies is not None:
                window = open_window(self.draft, gap, Prompt(popular=True), False, _VARIATION_REACH)
            elif main and main.has_room(gap):
                window = main
            else:
                window = main = open_window(self.draft, gap, self.prompt, self.imitate, WINDOW)
            yield from self._fill(gap, window, (main or window).visible)

    def _fill(self, gap: Gap, window: Window, reserved: np.ndarray) -> Generator[Ask, Reply, None]:
        refused = np.zeros((len(gap.slots), len(alphabet().characters)), dtype=np.float32)
        for attempt in range(ATTEMPTS):
            rows = yield from self._beam(gap, window, reserved, refused, NOISE + attempt / 4)
            found = {
                Proposal(row.tail, row.log_probability, row.keyword_start): row
                for row in sorted(rows, key=lambda row: -row.score)
            }
            if chosen := self.judge.choose(self.draft, gap, found):
                window.visible, window.unread = found[chosen].visible, list(found[chosen].unread)
                window.two_way = 0
                return
            for row in rows:
                refused[range(len(row.tail)), [alphabet().index[c] for c in row.tail]] -= 1
        raise no_words_for(gap)

    def _beam(
        self, gap: Gap, window: Window, reserved: np.ndarray, refused: np.ndarray, noise: float
    ) -> Generator[Ask, Reply, list[_Row]]:
        layout, phrase = window.layout, window.indices[gap.line, gap.start]
        hint = gap.keyword_text or gap.offered
        opening = [*window.unread, *layout.hint(hint), layout.step(phrase, "", hint)]
        rows, two_way = [_Row("", 0.0, 0.0, None, window.visible, opening)], window.two_way
        for index in reversed(range(len(gap.slots))):
            if (kept := gap.given[index]) != OPEN:
                rows = [row._replace(tail=kept + row.tail) for row in rows]
            else:
                scores = self.judge.slot_scores(self.draft, gap, index) + refused[index]
                wanted = [self._keyword_character(gap, index, row) for row in rows]
                ask, rows = _read(rows, reserved, two_way, wanted, scores)
                rows, two_way = self._extended(gap, index, rows, (yield ask), scores, noise), 0
            rows = [
                row._replace(unread=[*row.unread, layout.step(phrase, row.tail, hint)])
                for row in rows
            ]
        return rows

    def _tail_score(self, gap: Gap, tail: str) -> float:
        """For the new character, and at once for the kept ones that it must follow."""
        kept = gap.given[: -len(tail)].rpartition(OPEN)[2]
        tails = (kept[start:] + tail for start in range(len(kept) + 1))
        return sum(self.judge.tail_score(self.draft, gap, text) for text in tails)

    def _keyword_character(self, gap: Gap, index: int, row: _Row) -> int:
        """The character that would go on with the keyword here, or begin it."""
        if not gap.keyword:
            return 0
        begun = row.keyword_start is not None and index >= row.keyword_start
        offset = index - (row.keyword_start or 0) if begun else -1
        return alphabet().index[gap.keyword_text[offset]]

    def _extended(
        self,
        gap: Gap,
        index: int,
        rows: Sequence[_Row],
        reply: Reply,
        scores: np.ndarray,
        noise: float,
    ) -> list[_Row]:
        gains = reply.log_probabilities + scores[reply.characters]
        gains[:, SHORTLIST] = FORBIDDEN
        start = index + 1 - len(gap.keyword)  # where the keyword would start if it ended here
        for number, row in enumerate(rows if gap.keyword else ()):
            begun = row.keyword_start is not None and index >= row.keyword_start
            may_begin = row.keyword_start is None and start in gap.keyword_starts
            if begun or may_begin:
                last_chance = begun or start == gap.keyword_starts[0]
                twins = reply.characters[number] == reply.characters[number, SHORTLIST]
                gains[number, slice(None) if last_chance else twins] = FORBIDDEN
                gains[number, SHORTLIST] = reply.log_probabilities[number, SHORTLIST]
        totals = gains + np.array([row.score for row in rows])[:, None]
        luck = noise * self.random.gumbel(size=totals.shape)
        placed = np.array([[row.keyword_start is not None] * SHORTLIST + [True] for row in rows])
        extended = []
        judged = _JUDGED_BESIDE_KEPT if gap.given.strip(OPEN) else _JUDGED
        for best in _best((totals + luck).ravel(), placed.ravel(), judged):
            number, column = choice = divmod(best, SHORTLIST + 1)
            row = rows[number]
            tail = alphabet().characters[reply.characters[choice]] + row.tail
            keyword = column == SHORTLIST
            score = totals[choice] + self._tail_score(gap, tail)
            begins = start if keyword and row.keyword_start is None else row.keyword_start
            likelihood = row.log_probability + float(reply.log_probabilities[choice])
            extended.append(
                (score + luck[choice], _Row(tail, score, likelihood, begins, row.visible, ()))
            )
        if not extended:
            raise no_words_for(gap)
        scored = np.array([score for score, _ in extended])
        placed = np.array([row.keyword_start is not None for _, row in extended])
        return [extended[best][1] for best in _best(scored, placed, BEAM)]


def _best(scores: np.ndarray, placed: np.ndarray, count: int) -> list[int]:
    """Up to `count` of those allowed: the best of each kind, then the best of the rest."""
    order = np.argsort(-scores)[: np.count_nonzero(scores > FORBIDDEN / 2)]
    share = int(_RESERVED_SHARE * count)
    reserved = [*order[placed[order]][:share].tolist(), *order[~placed[order]][:share].tolist()]
    return list(dict.fromkeys([*reserved, *order[:count].tolist()]))[:count]


def _read(
    rows: Sequence[_Row], reserved: np.ndarray, two_way: int, wanted: list[int], scores: np.ndarray
) -> tuple[Ask, list[_Row]]:
    """Gives the rows' unread tokens free cells. All have as many, so they go level by level."""
    depth = len(rows[0].unread)
    seen = np.array([row.visible for row in rows])
    cells = np.flatnonzero(~(seen.any(0) | reserved))[: depth * len(rows)].reshape(depth, len(rows))
    own = np.zeros((depth, *seen.shape), dtype=bool)
    own[np.arange(depth)[:, None], np.arange(len(rows)), cells] = True
    visible = seen | np.logical_or.accumulate(own)
    visible[:two_way] = visible[max(two_way - 1, 0)]
    tokens = [row.unread[level] for level in range(depth) for row in rows]
    ask = Ask(tokens, cells.ravel(), visible.reshape(cells.size, -1), wanted, scores)
    return ask, [row._replace(visible=now) for row, now in zip(rows, visible[-1], strict=True)]
