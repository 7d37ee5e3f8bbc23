import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.model.layout import WINDOW
from engine.training.corpus import (
    Lyric,
    clean_line,
    first_occurrences,
    is_dialect,
    load_corpus,
    prepare,
    save_corpus,
)
from engine.training.examples import _hint, random_example
from engine.training.schedule import learning_rate_share
from music.errors import UserError

LINES = (
    "清晨的风吹过山岗", "小路通向 远处村庄", "篱笆旁边豆花正香", "有人挑水走过池塘",
    "屋檐下面燕子成双", "孩子追着纸鸢奔跑", "奶奶坐在门前微笑",
)  # fmt: skip


@pytest.mark.parametrize(
    ("line", "clean"),
    [
        ("男: 白云,过山头!(和声)", "白云 过山头"),
        *((line, "") for line in ("作词:某人", "oh 白云过山头", "啦啦啦啦", "你他妈的走")),
    ],
)
def test_cleaning(line, clean):
    assert clean_line(line) == clean


def test_near_repeats_are_dropped():
    assert first_occurrences([*LINES, "清晨的风吹过山坡", LINES[3]]) == list(LINES)


def test_dialect():
    assert is_dialect(["我唔知佢去咗边", "你喺边度"])
    assert not is_dialect(LINES)


def test_a_song_in_two_sources_and_two_scripts_is_kept_once(tmp_path):
    songs = [
        {"title": "村庄", "lines": LINES},
        {"lines": ["清晨的風吹過山崗", *LINES[1:]], "labels": {"emotion": "happy"}},
    ]
    (tmp_path / "songs.jsonl").write_text("\n".join(map(json.dumps, songs)))
    save_corpus(prepare([tmp_path / "songs.jsonl"]), tmp_path / "corpus.jsonl")
    (lyric,) = load_corpus(tmp_path / "corpus.jsonl")
    assert (lyric.title, lyric.lines, lyric.labels) == ("村庄", LINES, {"emotion": "happy"})


def test_a_lyric_file_given_in_place_of_its_folder(tmp_path):
    (tmp_path / "song.txt").write_text("\n".join(LINES), encoding="gbk")
    with pytest.raises(UserError, match="give their folder"):
        prepare([tmp_path / "song.txt"])
    assert prepare([tmp_path])[0].lines == LINES


def test_the_learning_rate_rises_holds_and_falls():
    start, middle, end = (learning_rate_share(n, 1_000_000) for n in (0, 400_000, 999_000))
    assert start < 0.1 > end
    assert middle == 1


@pytest.mark.models
@given(st.integers(0, 9999), st.integers(32, WINDOW))
def test_examples_fit_and_ask_for_the_character_read_next(seed, room):
    from engine.model.vocabulary import vocabulary

    example = random_example(Lyric("村庄", LINES), "", room, Random(seed))
    assert len(example.tokens) == len(example.targets) == len(example.vowels) <= room
    assert max(example.targets[: example.prefix_length]) < 0
    for target, following in zip(example.targets, example.tokens[1:], strict=False):
        assert target < 0 or following[0] == vocabulary().token(vocabulary().characters[target])


def test_some_hints_do_not_come_true():
    hints = [_hint(LINES[0], ["清晨"], ["清晨", "池塘"], Random(seed)) for seed in range(300)]
    assert 70 < hints.count("池塘") < 130
    assert set(hints) == {"清晨", "池塘"}


@pytest.mark.models
def test_training_learns_and_resumes_on_a_users_own_lyrics(tmp_path):
    from engine.model.network import ADAPTER, adapted
    from engine.training.losses import perplexity
    from engine.training.train import Run, progress_of, train

    lyrics = [Lyric("村庄", LINES)]
    start = progress_of(ADAPTER).tokens
    first = train(lyrics, {}, Run(tmp_path, start + 300, ADAPTER, rows_per_step=1, deep_every=2))
    second = train(lyrics, {}, Run(tmp_path, first.tokens + 200, ADAPTER, rows_per_step=1))
    assert (
        start < first.tokens < second.tokens == progress_of(tmp_path / "adapter.safetensors").tokens
    )
    assert perplexity(adapted(tmp_path / "adapter.safetensors"), lyrics) < perplexity(
        adapted(), lyrics
    )
