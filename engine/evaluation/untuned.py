"""BERT as published: a baseline that fills the same masks, and a separate judge of fluency."""

import math
from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from engine.evaluation.tasks import Task
from engine.model.layout import FEATURE_COUNT
from engine.model.network import LAYERS, LyricNetwork
from engine.model.precision import made_fast
from engine.model.transformer import masked_attention, projections
from engine.model.vocabulary import vocabulary

_ROUNDS = 4
_WINDOW = 128


@cache
def _bert() -> LyricNetwork:
    network = LyricNetwork().requires_grad_(False)
    made_fast(network, projections(network), torch.device("cpu"))
    return network


@torch.inference_mode()
def _predicted(text: Sequence[str], masked: Sequence[int]) -> Tensor:
    hidden = set(masked)
    names = ["[CLS]", *("[MASK]" if i in hidden else c for i, c in enumerate(text)), "[SEP]"]
    tokens = [[vocabulary().token(name), at, *[0] * FEATURE_COUNT] for at, name in enumerate(names)]
    attend = masked_attention(torch.tensor(True))
    states = _bert()(torch.tensor([tokens]), [attend] * LAYERS)[0, 1:-1]
    return _bert().log_probabilities(states[list(masked)])


def filled(task: Task) -> list[str]:
    """In a few rounds, each settling the masks that BERT is surest of."""
    text: list[str] = []
    for line, mask in zip(task.request.song.lines, task.masked, strict=True):
        for syllable, masked in zip(line.syllables, mask, strict=True):
            text += ["" if masked else syllable.text, *"，" * syllable.breath]
        text.append("。")
    for start in range(0, len(text), _WINDOW):
        window = text[start : start + _WINDOW]
        for rounds_left in range(_ROUNDS, 0, -1):
            if masks := [index for index, character in enumerate(window) if not character]:
                best = _predicted(window, masks).max(1)
                for row in best.values.topk(math.ceil(len(masks) / rounds_left)).indices.tolist():
                    window[masks[row]] = vocabulary().characters[best.indices[row]]
        text[start : start + _WINDOW] = window
    return "".join(text).replace("，", " ").split("。")[:-1]


def masked_perplexity(lyrics: Sequence[Sequence[str]]) -> float:
    """PPL-Gen: of every fifth character of each lyric's opening, masked, under untuned BERT."""
    losses = []
    for lines in lyrics:
        text = "。".join(dict.fromkeys(lines)).replace(" ", "，")[:_WINDOW]
        masks = [i for i in range(2, len(text), 5) if text[i] in vocabulary().outputs]
        targets = [vocabulary().outputs[text[index]] for index in masks]
        losses += (-_predicted(text, masks)[range(len(masks)), targets]).tolist()
    return math.exp(sum(losses) / len(losses))
