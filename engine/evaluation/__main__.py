"""`python -m engine.evaluation`: the model card's figures, a line for each setting."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from engine.device import fastest_float
from engine.evaluation import controls, measures, untuned
from engine.evaluation.tasks import Task, held_out, task_for
from engine.job import job_for
from engine.model.network import ADAPTER, adapted
from engine.model.writer import BuiltInWriter
from engine.ranking import ranked
from engine.rules import RhymeFactors
from engine.training.corpus import Lyric, load_corpus
from engine.training.losses import perplexity
from engine.writing import written

PARTS = ("perplexity", "song", "lines", "characters", "ablations", "controls")
Row = tuple[str, Mapping[str, float]]


def _best(task: Task, model: str, rhyme_factors: bool = True) -> Sequence[str]:
    request = task.request
    job = job_for(request.song, request.brief, request.template)
    if not rhyme_factors:
        rules = [rule for rule in job.judge.slot_rules if not isinstance(rule, RhymeFactors)]
        job = replace(job, judge=replace(job.judge, slot_rules=rules))
    return ranked(request.song, job, written([job], model)[0])[0].lines


def _row(name: str, tasks: Sequence[Task], lyrics: Sequence[Sequence[str]], folder: Path) -> Row:
    """Also saves the lyrics, which are there to be read."""
    keywords = ([keyword.text for keyword in task.request.brief.keywords] for task in tasks)
    saved = [
        {"template": task.request.template, "keywords": words, "lines": lines}
        for task, words, lines in zip(tasks, keywords, lyrics, strict=True)
    ]
    (folder / f"{name}.json").write_text(json.dumps(saved, ensure_ascii=False), encoding="utf-8")
    figures = measures.craft(lyrics) | {"PPL-Gen": untuned.masked_perplexity(lyrics)}
    return name, figures | measures.guarantees(tasks, lyrics)


def _rows(part: str, corpus: Sequence[Lyric], options: Namespace) -> Iterator[Row]:
    songs = held_out(corpus, options.split, options.songs)
    model, folder = str(options.adapter), options.run
    sources = [lyric.lines for lyric in songs]
    if part == "perplexity":
        dtype = fastest_float(torch.device("cpu"))
        with torch.autocast("cpu", dtype, dtype != torch.float32):
            yield "held-out", {"PPL-Test": perplexity(adapted(options.adapter), songs)}
        yield "human", measures.craft(sources) | {"PPL-Gen": untuned.masked_perplexity(sources)}
    elif part == "ablations":
        tasks = [task_for(lyric, "song", asking=False) for lyric in songs]
        lyrics = [_best(task, model) for task in tasks]
        name, figures = _row("song, L2L", tasks, lyrics, folder)
        yield name, {**figures, "Closer to source": measures.closer_to_own_source(sources, lyrics)}
        tasks = [task_for(lyric, "song") for lyric in songs]
        lyrics = [_best(task, model, rhyme_factors=False) for task in tasks]
        yield _row("song, no rhyme factors", tasks, lyrics, folder)
    elif part == "controls":
        yield "unconstrained", controls.obedience(BuiltInWriter(options.adapter).network, songs)
        yield from controls.recognition(corpus, songs[: max(1, len(songs) // 4)], model).items()
    else:
        for ratio in (1.0,) if part == "song" else options.ratios:
            name = "song, K2L" if part == "song" else f"{part} {ratio}"
            tasks = [task_for(lyric, part, ratio) for lyric in songs]
            lyrics = [_best(task, model) for task in tasks]
            closer = measures.closer_to_own_source(sources, lyrics) if part == "song" else None
            name, figures = _row(name, tasks, lyrics, folder)
            yield name, {**figures, **({"Closer to source": closer} if closer else {})}
            yield _row(f"{name}, untuned BERT", tasks, list(map(untuned.filled, tasks)), folder)


def main() -> None:
    parser = ArgumentParser(prog="python -m engine.evaluation", description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs/lyrics"), help="holds corpus.jsonl")
    parser.add_argument("--adapter", type=Path, default=ADAPTER)
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="tune on dev only")
    parser.add_argument("--songs", type=int, default=100)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--ratios", nargs="+", type=float, default=(0.25, 0.5, 0.75))
    options = parser.parse_args()
    corpus = load_corpus(options.run / "corpus.jsonl")
    for part in options.parts:
        for name, figures in _rows(part, corpus, options):
            print(
                f"{name}:",
                ", ".join(f"{key} {value:.3f}" for key, value in figures.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
