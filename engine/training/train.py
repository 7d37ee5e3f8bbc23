"""The training loop: resumable, on a CPU or on any number of GPUs through accelerate."""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from engine.device import fastest_float, has_vnni
from engine.model.network import LyricNetwork
from engine.training.corpus import Lyric
from engine.training.examples import NO_TARGET, to_batch
from engine.training.lora import trainable
from engine.training.losses import perplexity, summed_losses
from engine.training.schedule import Curriculum, Progress, learning_rate_share

_REPORT_STEPS = 20
_SAVE_STEPS = 20
_CHECK_STEPS = 200
_CHECKED_SONGS = 40
_UPPER_LAYERS = 4
_VOWEL_WEIGHT = 3


@dataclass(frozen=True)
class Run:
    folder: Path
    tokens: int  # the total to reach, counting what the starting adapter has seen
    start_from: Path | None = None
    learning_rate: float = 1e-3
    rows_per_step: int = 16
    compiled: bool = False  # a third faster on a CPU; needs a C++ compiler
    deep_every: int = 1  # steps; those between train the upper layers alone

    @property
    def adapter(self) -> Path:
        return self.folder / "adapter.safetensors"

    @property
    def optimiser_state(self) -> Path:
        return self.folder / "optimisers.pt"


def train(lyrics: Sequence[Lyric], sources: Mapping[int, Sequence[str]], run: Run) -> Progress:
    accelerator = Accelerator()
    device = accelerator.device
    torch.manual_seed(0)  # every process starts from the same weights
    dtype = fastest_float(device)
    network = trainable(device, dtype, has_vnni(device))
    optimisers = _optimisers(network, run)
    progress = _resume(network, optimisers, run)
    if run.compiled:
        for layer in network.layers:
            layer.compile(dynamic=False)
    curriculum = Curriculum(lyrics, sources)
    costly = _costly_parameters(network)
    held_out = [lyric for lyric in lyrics if lyric.split == "dev"][:_CHECKED_SONGS]
    rows_at_once = 2 if device.type == "cpu" else run.rows_per_step  # a CPU's cache is small
    precision = torch.autocast(device.type, dtype, dtype != torch.float32, cache_enabled=False)
    step, loss, count, since = 0, 0.0, 0, (time.monotonic(), progress.tokens)
    while progress.tokens < run.tokens:
        rows = curriculum.rows(run.rows_per_step, progress, run.tokens)
        rows = rows[accelerator.process_index :: accelerator.num_processes]
        for parameter in costly:
            parameter.requires_grad_(step % run.deep_every == 0)
        for start in range(0, len(rows), rows_at_once):
            batch = to_batch(rows[start : start + rows_at_once], device)
            with precision:
                character_loss, vowel_loss = summed_losses(network, batch)
            ((character_loss + _VOWEL_WEIGHT * vowel_loss) / (200 * run.rows_per_step)).backward()
            loss, count = (
                loss + character_loss.item(),
                count + int((batch.targets != NO_TARGET).sum()),
            )
        _update(network, optimisers, accelerator, learning_rate_share(progress.tokens, run.tokens))
        for parameter in costly:
            parameter.requires_grad_()
        step += 1
        finished = progress.tokens >= run.tokens
        if not accelerator.is_main_process:
            continue
        if step % _REPORT_STEPS == 0:
            rate = (progress.tokens - since[1]) / (time.monotonic() - since[0])
            print(
                f"{progress.tokens:,} tokens: loss {loss / count:.3f}, {rate:.0f}/s",
                file=sys.stderr,
            )
            loss, count, since = 0.0, 0, (time.monotonic(), progress.tokens)
        if step % _SAVE_STEPS == 0 or finished:
            _save(network, optimisers, progress, run)
        if held_out and (step % _CHECK_STEPS == 0 or finished):
            with precision, torch.compiler.set_stance("force_eager"):
                print(f"held-out perplexity {perplexity(network, held_out):.1f}", file=sys.stderr)
    return progress


def _trained(network: LyricNetwork) -> dict[str, nn.Parameter]:
    return {name: value for name, value in network.named_parameters() if value.requires_grad}


def _costly_parameters(network: LyricNetwork) -> list[nn.Parameter]:
    """All that lies below the upper layers, and the large output matrix."""
    modules = nn.ModuleList([network.input_norm, *network.layers[:-_UPPER_LAYERS], network.output])
    return [network.features, *modules.parameters()]


def _optimisers(network: LyricNetwork, run: Run) -> list[torch.optim.Optimizer]:
    trained = _trained(network)
    low_rank = [trained.pop(name) for name in list(trained) if name.endswith(("narrow", "widen"))]
    output = [trained.pop("output.weight"), trained.pop("head.weight")]
    rate = run.learning_rate
    groups: list[dict] = [{"params": list(trained.values())}, {"params": output, "lr": 0.3 * rate}]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Muon(low_rank, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(groups, rate, (0.9, 0.99), fused=True),
    ]
    for group in (group for optimiser in optimisers for group in optimiser.param_groups):
        group["peak_lr"] = group["lr"]
    return optimisers


def _update(
    network: LyricNetwork,
    optimisers: Sequence[torch.optim.Optimizer],
    accelerator: Accelerator,
    rate_share: float,
) -> None:
    parameters = list(_trained(network).values())
    if accelerator.num_processes > 1:
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        summed = accelerator.reduce(nn.utils.parameters_to_vector(gradients), "sum")
        nn.utils.vector_to_parameters(summed, gradients)
    nn.utils.clip_grad_norm_(parameters, 1.0)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak_lr"] * rate_share
        optimiser.step()
        optimiser.zero_grad()


def progress_of(adapter: Path) -> Progress:
    with safe_open(adapter, "pt") as file:
        return Progress(**json.loads(file.metadata()["progress"]))


def _resume(
    network: LyricNetwork, optimisers: Sequence[torch.optim.Optimizer], run: Run
) -> Progress:
    adapter = run.adapter if run.adapter.exists() else run.start_from
    if adapter is None:
        return Progress()
    network.load_state_dict(load_file(adapter), strict=False)
    if run.optimiser_state.exists():
        states = torch.load(run.optimiser_state, map_location="cpu")
        for optimiser, state in zip(optimisers, states, strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return progress_of(adapter)


def _save(
    network: LyricNetwork, optimisers: Sequence[torch.optim.Optimizer], progress: Progress, run: Run
) -> None:
    """Each file is renamed into place, so that a run killed while saving can still resume."""
    run.folder.mkdir(parents=True, exist_ok=True)
    partial = run.folder / "partial"
    torch.save([optimiser.state_dict()["state"] for optimiser in optimisers], partial)
    partial.replace(run.optimiser_state)
    weights = {name: value.detach().half().cpu() for name, value in _trained(network).items()}
    save_file(weights, partial, {"progress": json.dumps(asdict(progress))})
    partial.replace(run.adapter)
