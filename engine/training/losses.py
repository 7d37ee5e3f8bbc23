"""What training minimises, and perplexity."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.alphabet import rhyming
from engine.model.network import LAYERS, LyricNetwork
from engine.model.transformer import masked_attention
from engine.training.corpus import Lyric, first_occurrences
from engine.training.examples import NO_TARGET, Batch, plain_examples, to_batch
from engine.vowels import VOWELS


@cache
def vowel_members(device: torch.device) -> Tensor:
    """For each vowel, which of the model's characters have it."""
    return torch.tensor(np.array([rhyming(frozenset({vowel})) for vowel in VOWELS]), device=device)


def predictions(network: LyricNetwork, batch: Batch) -> Tensor:
    """Log probabilities wherever the batch has a target."""
    hidden = network(batch.tokens, [masked_attention(batch.visible)] * LAYERS)
    asked = hidden[batch.targets != NO_TARGET]
    padded = functional.pad(asked, (0, 0, 0, -len(asked) % 32))  # few shapes, so few kernels
    return network.log_probabilities(padded)[: len(asked)]


def summed_losses(network: LyricNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The characters' loss, and SongRewriter's loss for missing a vowel that was given."""
    predicted = predictions(network, batch)
    trained = batch.targets != NO_TARGET
    character_loss = -predicted.gather(1, batch.targets[trained, None]).sum()
    vowels = batch.vowels[trained]
    told = vowels != NO_TARGET
    with_vowel = predicted[told].masked_fill(~vowel_members(vowels.device)[vowels[told]], -1e4)
    return character_loss, -with_vowel.logsumexp(1).sum()


@torch.no_grad()
def perplexity(network: LyricNetwork, lyrics: Sequence[Lyric]) -> float:
    """Per character, on lines' first occurrences, given only the lengths of their phrases."""
    loss, count = 0.0, 0
    for lyric in lyrics:
        for example in plain_examples(first_occurrences(lyric.lines)):
            batch = to_batch([[example]], network.features.device)
            loss += summed_losses(network, batch)[0].item()
            count += int((batch.targets != NO_TARGET).sum())
    return math.exp(loss / count)
