"""The real network and adapter."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.alternatives import alternatives
from engine.brief import Brief, parse_keywords
from engine.classifiers import classify
from engine.encoder import embed
from engine.hub import SENTENCE_ENCODER
from engine.marks import clashes
from engine.model.decoder import Decoder
from engine.model.layout import Phrase, Prompt
from engine.model.network import adapted
from engine.model.search import _best
from engine.model.vocabulary import vocabulary
from engine.rules import FORBIDDEN
from engine.training.examples import to_batch, to_example
from engine.training.losses import predictions
from engine.writing import Request, load_writer, write, write_live, written
from music.library import load_song
from tests.engine.cases import song_of

pytestmark = pytest.mark.models
CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def network():
    return adapted()


def predicted(network, given, texts):
    """A row for each open slot, in the order written."""
    example = to_example(Prompt(popular=True), list(map(Phrase, given)), texts, [""] * len(texts))
    return predictions(network, to_batch([[example]], CPU))


def test_a_character_written_later_cannot_change_an_earlier_prediction(network):
    one = predicted(network, ["_____", "_____"], ["白云过山头", "小河向东流"])
    other = predicted(network, ["_____", "_____"], ["白云过山头", "小鱼向东流"])
    torch.testing.assert_close(one[:9], other[:9])
    assert not torch.allclose(one[9], other[9], atol=0.01)


@pytest.mark.parametrize(
    ("given", "character"),
    [("我看见一只蝴_", "蝶"), ("_蝶在花间飞舞", "蝴"), ("透明的玻_窗", "璃"), ("一杯_啡", "咖")],
)
def test_gaps_are_filled_from_both_sides(network, given, character):
    best = predicted(network, [given], [given.replace("_", "的")])[0].argmax()
    assert vocabulary().characters[best] == character


def test_a_kept_line_that_follows_shapes_the_one_before(network):
    ends = [
        predicted(network, ["_____", then], ["白云过山头", then])[0]
        for then in ("照在我身上", "等着你回来")
    ]
    for own, other, rhymes in ((*ends, "光阳方"), (*ends[::-1], "海在爱")):
        columns = [vocabulary().outputs[character] for character in rhymes]
        assert own[columns].logsumexp(0) > other[columns].logsumexp(0)


def test_the_cached_search_scores_as_the_plain_network_does(network, monkeypatch):
    from engine.job import job_for

    monkeypatch.setattr("engine.model.decoder.fastest_float", lambda device: torch.float32)
    monkeypatch.setattr("engine.model.writer.Decoder", lambda _, lanes: Decoder(network, lanes))
    given = ["_______", "窗外的__下_", "______"]
    song = song_of("一二三四五六七", "窗外的雨还下着", "白云飘过山头")
    job = job_for(song, Brief(rhyme="none", closeness=0, seed=3), given)
    for draft in written([job])[0]:
        lines = draft.lines()
        opened = (
            c
            for g, line in zip(given, lines, strict=True)
            for c, slot in zip(line[::-1], g[::-1], strict=True)
            if slot == "_"
        )
        targets = torch.tensor([[vocabulary().outputs[character]] for character in opened])
        plain = predicted(network, given, lines).gather(1, targets).sum()
        assert draft.log_probability == pytest.approx(plain.item(), abs=0.02)


def test_a_seed_gives_the_same_three_ranked_lyrics_live_or_not():
    request = Request(load_song("molihua"), Brief(parse_keywords("故乡 月光"), seed=5))
    candidates = write(request)
    *partial, final = write_live(request)
    assert final == candidates
    assert "○" in partial[0][0].lines[-1]
    assert len({candidate.lines for candidate in candidates}) == 3
    overall = [candidate.scores.overall for candidate in candidates]
    assert overall == sorted(overall, reverse=True)
    assert write(replace(request, brief=replace(request.brief, seed=6))) != candidates


def test_rivals_with_and_without_the_keyword_both_stay_in_the_beam():
    scores = -np.arange(20.0)
    scores[-1] = FORBIDDEN
    placed = np.arange(20) >= 17
    assert sorted(_best(scores, placed, 8)) == [0, 1, 2, 3, 4, 5, 17, 18]


def test_an_emotion_outranks_the_source_in_words_and_in_relevance():
    song = song_of("你离开以后的冬天", "眼泪流下心已碎", "只剩伤痛和寂寞", "再也回不到从前")
    best = write(Request(song, Brief(emotion="happy", seed=2)))[0]
    heard = classify(best.lines)["emotion"]
    assert heard["happy"] > heard["sad"]
    assert best.scores.relevance == pytest.approx(heard["happy"], abs=0.001)


def test_candidates_differ_even_when_one_character_is_open():
    song = song_of("窗前一片月光", "窗前一片月光")
    candidates = write(Request(song, Brief(seed=1), ["窗前一片_光"] * 2))
    assert len({candidate.lines for candidate in candidates}) == 3
    assert all(first == again for first, again in (candidate.lines for candidate in candidates))


def test_a_bare_melody_gets_words_that_follow_it():
    song = load_song("banbian")
    wordless = (
        tuple(replace(s, text="", pinyin="") for s in line.syllables) for line in song.lines
    )
    bare = replace(song, lines=tuple(map(type(song.lines[0]), wordless))[:8])
    sung = bare.with_words(write(Request(bare, Brief(seed=1)))[0].lines)
    assert sum(sum(clashes(line)) for line in sung.lines) <= 2


def test_alternatives_change_only_the_chosen_word():
    song = song_of("小河流向远方", "窗前一片月光", "照在我的身上")
    found = alternatives(song, [line.text for line in song.lines], 1, range(2, 4), Brief(seed=1))
    assert len(set(found)) == len(found) >= 3
    assert all(line[:2] + line[4:] == "窗前月光" and line[2:4] != "一片" for line in found)


def test_the_sentence_encoder_agrees_with_its_own_library():
    from sentence_transformers import SentenceTransformer

    texts = ["月光", "小河流向远方，窗前一片月光"]
    theirs = SentenceTransformer(SENTENCE_ENCODER).encode(texts, normalize_embeddings=True)
    assert (np.sum(embed(texts) * theirs, axis=1) > 0.98).all()


def test_running_out_of_memory_says_what_to_do(monkeypatch):
    from music.errors import UserError

    def fail(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(load_writer(""), "fill", fail)
    with pytest.raises(UserError, match="ran out of memory"):
        write(Request(song_of("白云过山头")))
