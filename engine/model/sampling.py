"""Plain top-k samples, with no search and no rule: the model's own behaviour, and quickly."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from engine.model.decoder import CELLS, Ask, Decoder, Reply
from engine.model.layout import Layout, Phrase, Prompt
from engine.model.network import LyricNetwork
from engine.model.vocabulary import vocabulary

LANES = 48
_TOP_K = 10
_TEMPERATURE = 0.8
_REPETITION_PENALTY = 0.7  # nats, for each time that a character has been written


@dataclass(frozen=True)
class Order:
    prompt: Prompt
    phrases: Sequence[Phrase]  # wholly open, and within one window
    hints: Sequence[str] = ()  # each phrase is offered the first that has yet to appear


def sampled(network: LyricNetwork, orders: Sequence[Order], random: Random) -> list[list[str]]:
    lyrics: list[list[str]] = [[] for _ in orders]
    lanes = [_lane(order, lines, random) for order, lines in zip(orders, lyrics, strict=True)]
    for start in range(0, len(lanes), LANES):
        batch = lanes[start : start + LANES]
        for _ in Decoder(network, len(batch)).run(batch):
            pass
    return lyrics


def _lane(order: Order, lines: list[str], random: Random) -> Generator[Ask, Reply, None]:
    layout, characters = Layout(order.prompt, order.phrases), vocabulary().characters
    penalties = np.zeros(len(characters), dtype=np.float32)
    unread, read = list(layout.prefix), 0
    for index, phrase in enumerate(order.phrases):
        tail, hint = "", next((word for word in order.hints if word not in " ".join(lines)), "")
        unread += [*layout.hint(hint), layout.step(index, tail, hint)]
        for _ in phrase.given:
            cells = read + np.arange(len(unread))
            last_seen = np.maximum(cells, len(layout.prefix) - 1)
            reply = yield Ask(unread, cells, np.arange(CELLS) <= last_seen[:, None], [0], penalties)
            likely = reply.characters[0, :_TOP_K]
            scores = reply.log_probabilities[0, :_TOP_K] + penalties[likely]
            chosen = random.choices(likely.tolist(), np.exp(scores / _TEMPERATURE).tolist())[0]
            penalties[chosen] -= _REPETITION_PENALTY
            tail = characters[chosen] + tail
            unread, read = [layout.step(index, tail, hint)], read + len(unread)
        lines.append(tail)
