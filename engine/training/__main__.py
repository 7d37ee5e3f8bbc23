"""`python -m engine.training`: each step from a corpus of lyrics to the files in assets/lyrics."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.training.corpus import load_corpus, prepare, raw_lines, records, save_corpus
from music.errors import UserError


def _prepare(options: Namespace) -> None:
    from engine.classifiers import CLASSIFIERS, LEANINGS
    from engine.known import KNOWN_LINES, KNOWN_RUNS, SHORTEST_LINE, bare, runs_of
    from engine.themes import RELATED_WORDS
    from engine.training.classify import fit_classifiers, labelled
    from engine.training.leanings import save_leanings
    from engine.training.related import save_related_words

    lyrics = prepare(options.sources)
    if options.rebuild_assets:
        print(json.dumps(fit_classifiers(lyrics, CLASSIFIERS), indent=2))
        training = [lyric for lyric in lyrics if lyric.split == "train"]
        save_related_words(training, RELATED_WORDS)
        phrases = {phrase for lyric in training for line in lyric.lines for phrase in line.split()}
        KNOWN_RUNS.save({run for phrase in phrases for run in runs_of(phrase)})
        lines = (
            line for path in options.sources for song in records(path) for line in raw_lines(song)
        )
        parts = {bare(part) for line in lines for part in (line, *line.split())}
        KNOWN_LINES.save({part for part in parts if len(part) >= SHORTEST_LINE})
    lyrics = labelled(lyrics)
    if options.rebuild_assets:
        save_leanings([lyric for lyric in lyrics if lyric.split == "train"], LEANINGS)
    save_corpus(lyrics, options.run / "corpus.jsonl")
    print(f"{len(lyrics):,} clean songs", file=sys.stderr)


def _train(options: Namespace) -> None:
    from engine.model.network import ADAPTER
    from engine.training.pairs import load_pairs
    from engine.training.train import Run, train

    pairs = options.run / "pairs.json"
    run = Run(
        options.run,
        int(options.tokens),
        None if options.from_scratch else ADAPTER,
        options.learning_rate,
        options.rows,
        options.compile,
        options.deep_every,
    )
    train(
        load_corpus(options.run / "corpus.jsonl"), load_pairs(pairs) if pairs.exists() else {}, run
    )


def _pairs(options: Namespace) -> None:
    from engine.model.network import ADAPTER
    from engine.model.writer import BuiltInWriter
    from engine.training.pairs import write_pairs

    trained = options.run / "adapter.safetensors"
    network = BuiltInWriter(trained if trained.exists() else ADAPTER).network
    unseen = [
        lyric for lyric in load_corpus(options.run / "corpus.jsonl") if lyric.split == "pairs"
    ]
    write_pairs(network, unseen[: options.songs], options.run / "pairs.json")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m engine.training", description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs/lyrics"), help="the working folder")
    steps = parser.add_subparsers(required=True)

    step = steps.add_parser("prepare", help="clean, split and label the lyrics")
    step.set_defaults(step=_prepare)
    step.add_argument("sources", nargs="+", type=Path, help="JSON lines, or a folder of lyrics")
    step.add_argument(
        "--rebuild-assets",
        action="store_true",
        help="also replace the files in assets/lyrics, all but the adapter",
    )

    step = steps.add_parser("train", help="train the adapter, or go on where it stopped")
    step.set_defaults(step=_train)
    step.add_argument(
        "--tokens", type=float, required=True, help="the total to reach, such as 25e6"
    )
    step.add_argument("--from-scratch", action="store_true", help="not from the built-in adapter")
    step.add_argument("--learning-rate", type=float, default=1e-3)
    step.add_argument("--rows", type=int, default=16, help="of 256 tokens, in each step")
    step.add_argument("--compile", action="store_true", help="faster; needs a C++ compiler")
    step.add_argument(
        "--deep-every", type=int, default=1, help="faster: train the lower layers every Nth step"
    )

    step = steps.add_parser("pairs", help="write the sources that teach imitation")
    step.set_defaults(step=_pairs)
    step.add_argument("--songs", type=int, help="all that were kept for this, unless given")
    return parser


if __name__ == "__main__":
    chosen = _parser().parse_args()
    try:
        chosen.step(chosen)
    except (UserError, FileNotFoundError) as error:
        sys.exit(str(error))
