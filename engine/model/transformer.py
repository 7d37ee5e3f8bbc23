"""BERT's layers, with the attention and the matrix products left open to the caller."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 768
HEADS = 12
HEAD_WIDTH = WIDTH // HEADS
PROJECTIONS = ("qkv", "out", "up", "down")

# From queries, keys and values side by side, (rows, tokens, 3 * WIDTH), to (rows, tokens, WIDTH).
Attention = Callable[[Tensor], Tensor]


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    module = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    module.weight, module.bias = nn.Parameter(weight), nn.Parameter(bias)
    return module


def layer_norm(weights: Mapping[str, Tensor], name: str) -> nn.LayerNorm:
    module = nn.LayerNorm(WIDTH, eps=1e-12)
    module.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return module


class Layer(nn.Module):
    """`names` are the checkpoint's for query, key, value, out, norm, up, down and norm."""

    def __init__(self, weights: Mapping[str, Tensor], names: list[str]) -> None:
        super().__init__()

        def joined(*parts: str) -> nn.Module:
            weight, bias = (
                torch.cat([weights[f"{part}.{kind}"] for part in parts])
                if len(parts) > 1
                else weights[f"{parts[0]}.{kind}"]
                for kind in ("weight", "bias")
            )
            return linear(weight, bias)

        self.qkv, self.out = joined(*names[:3]), joined(names[3])
        self.up, self.down = joined(names[5]), joined(names[6])
        self.attention_norm = layer_norm(weights, names[4])
        self.output_norm = layer_norm(weights, names[7])

    def forward(self, hidden: Tensor, attend: Attention) -> Tensor:
        hidden = self.attention_norm(hidden + self.out(attend(self.qkv(hidden))))
        return self.output_norm(hidden + self.down(functional.gelu(self.up(hidden))))


def projections(module: nn.Module) -> Iterator[tuple[Layer, str]]:
    """Where the large matrix products sit, for those who replace them."""
    layers = [layer for layer in module.modules() if isinstance(layer, Layer)]
    return ((layer, name) for layer in layers for name in PROJECTIONS)


def split_heads(qkv: Tensor) -> Tensor:
    """Queries, keys and values: (3, rows, heads, tokens, head width)."""
    return qkv.unflatten(-1, (3, HEADS, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)


def visible_to_mask(visible: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.where(visible, 0.0, -1e4).to(dtype)


def attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    # Spelled out: on a CPU, in bf16, this is two or three times as fast as torch's fused attention.
    scores = torch.add(mask, query @ key.mT, alpha=HEAD_WIDTH**-0.5)
    return (scores.softmax(-1).to(value.dtype) @ value).transpose(1, 2).flatten(2)


def masked_attention(visible: Tensor) -> Attention:
    """Among tokens read together. The mask is built once: compiled into each layer, it is slow."""
    return partial(_attend_together, visible_to_mask(visible, torch.float32))


def _attend_together(mask: Tensor, qkv: Tensor) -> Tensor:
    query, key, value = split_heads(qkv)
    return attention(query, key, value, mask)
