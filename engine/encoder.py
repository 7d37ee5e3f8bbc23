"""Sentence embeddings from distiluse, for relevance and for a source's keywords.

It is run on our own layers: sentence-transformers takes longer to import than a song to write.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from engine.hub import SENTENCE_ENCODER, hub_file
from engine.model.precision import made_fast
from engine.model.transformer import Layer, layer_norm, linear, masked_attention, projections

_MOST_TOKENS = 128
_BATCH = 64
_LAYER_PARTS = (
    "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
    "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm",
)  # fmt: skip


class SentenceEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._tokenizer = Tokenizer.from_file(str(hub_file(SENTENCE_ENCODER, "tokenizer.json")))
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.enable_padding()
        weights = load_file(hub_file(SENTENCE_ENCODER, "model.safetensors"))
        dense = load_file(hub_file(SENTENCE_ENCODER, "2_Dense/model.safetensors"))
        self._words = weights["embeddings.word_embeddings.weight"]
        self._positions = weights["embeddings.position_embeddings.weight"]
        self.input_norm = layer_norm(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(
            Layer(weights, [f"transformer.layer.{index}.{part}" for part in _LAYER_PARTS])
            for index in range(6)
        )
        self.dense = linear(dense["linear.weight"], dense["linear.bias"])

    @torch.inference_mode()
    def forward(self, texts: Sequence[str]) -> Tensor:
        encoded = self._tokenizer.encode_batch(list(texts))
        ids = torch.tensor([text.ids for text in encoded])
        real = torch.tensor([text.attention_mask for text in encoded], dtype=torch.bool)
        hidden = self.input_norm(self._words[ids] + self._positions[: ids.shape[1]])
        attend = masked_attention(real[:, None, None])
        for layer in self.layers:
            hidden = layer(hidden, attend)
        pooled = (hidden * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        return nn.functional.normalize(self.dense(pooled).tanh())


@cache
def sentence_encoder() -> SentenceEncoder:
    """On the CPU wherever the lyric model runs: it reads little, and a shared GPU is scarce."""
    encoder = SentenceEncoder()
    made_fast(encoder, projections(encoder), torch.device("cpu"))
    return encoder


def embed(texts: Sequence[str]) -> np.ndarray:
    """A unit vector for each text, from its first 128 tokens."""
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    return torch.cat([sentence_encoder()(batch) for batch in batches]).numpy()


def as_prose(lines: Sequence[str]) -> str:
    return "，".join(dict.fromkeys(lines))
