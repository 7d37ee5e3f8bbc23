"""The built-in model as a writer: every lane of every job goes through the network together."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from engine.device import best_device
from engine.draft import Draft
from engine.job import Job
from engine.model.decoder import Decoder
from engine.model.layout import Prompt
from engine.model.network import ADAPTER, adapted
from engine.model.precision import made_fast
from engine.model.search import Search
from engine.model.transformer import projections
from engine.model.vocabulary import vocabulary
from music.mandarin import to_simplified

_PROMPT_KEYWORDS = 5
# It learned subjects from titles, and would copy scraps of a longer sentence.
_TITLE_CHARACTERS = 6
_GPU_SONGS = 16


class BuiltInWriter:
    def __init__(self, adapter: Path = ADAPTER) -> None:
        device = best_device()
        self.network = adapted(adapter)
        head = [(self.network, "head"), (self.network, "output")]
        made_fast(self.network, [*projections(self.network), *head], device)
        # A CPU is already busy with one song; and alone, a song's seed gives one result.
        self.songs_at_once = 1 if device.type == "cpu" else _GPU_SONGS

    def fill(self, jobs: Sequence[Job], drafts: Sequence[Sequence[Draft]]) -> Iterator[None]:
        """Writes the drafts of each job, pausing after every step."""
        lanes = [
            Search(
                draft,
                job.judge,
                _prompt(job),
                job.theme.closeness > 0,
                np.random.default_rng(plan.seed),
            ).run()
            for job, own in zip(jobs, drafts, strict=True)
            for plan, draft in zip(job.plans, own, strict=True)
        ]
        return Decoder(self.network, len(lanes)).run(lanes)


def _prompt(job: Job) -> Prompt:
    theme = job.theme
    subject = "".join(c for c in to_simplified(job.brief.subject) if c in vocabulary().outputs)
    return Prompt(
        keywords=(theme.asked + theme.borrowed + theme.related)[:_PROMPT_KEYWORDS],
        subject=subject * (len(subject) <= _TITLE_CHARACTERS),
        emotion=theme.emotion,
        style=theme.style,
        popular=True,
    )
