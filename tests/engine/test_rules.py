from dataclasses import replace

import numpy as np
import pytest

from engine import metrics, rules
from engine.alphabet import alphabet
from engine.bloom import BloomFilter
from engine.brief import Brief, parse_keywords
from engine.classifiers import classify
from engine.draft import Proposal
from engine.job import job_for
from engine.known import is_known_line, runs_of
from engine.marks import marks_of
from engine.themes import theme_of
from music.song import Line, Note
from tests.engine.cases import song_of


def tuned(text, pitches):
    song = song_of(text)
    pairs = enumerate(zip(song.syllables, pitches, strict=True))
    line = Line(tuple(replace(s, notes=(Note(pitch, n, n + 1),)) for n, (s, pitch) in pairs))
    return replace(song, lines=(line,))


def first_gap(song, template=None, **brief):
    job = job_for(song, Brief(closeness=0, seed=0, **{"rhyme": "none"} | brief), template)
    draft = job.draft(job.plans[0])
    return job.judge, draft, next(draft.gaps())


def test_metrics_by_their_definitions():
    lines = ["远方", "月光", "山头", "远方"]
    assert metrics.rhyme_local(lines) == pytest.approx((2 + 3 + 3 + 3) / 16)
    assert metrics.rhyme_global(lines) == 0.5
    assert metrics.distinct_rhyme_words(lines) == 0.75
    assert metrics.diversity(lines) == pytest.approx((6 / 8 + 6 / 7 + 1 + 1) / 4)
    assert metrics.coherence(np.array([[1, 0], [1, 0], [0, 1]])) == pytest.approx(
        (1 / 2 + 1 / 3) / 2
    )


def test_known_lines_are_never_missed_and_new_ones_seldom_taken_for_them(tmp_path):
    lines = ["白云过山头的" + chr(0x4E00 + n) for n in range(4000)]
    known = BloomFilter(tmp_path / "known.npy", bits_per_text=9, probes=6)
    known.save(lines[:2000])
    assert all(line in known for line in lines[:2000])
    assert sum(line in known for line in lines[2000:]) < 60


def test_a_known_line_is_known_however_it_is_broken():
    assert is_known_line("一江春水 向东流！")
    assert not is_known_line("一江春水")


def test_runs_include_the_edges_of_a_phrase():
    assert set(runs_of("明月光")) == {" 明月", "明月光", "月光 ", " 明月光", "明月光 "}


def test_marks():
    (marks,) = marks_of(tuned("花朵 和故乡", [60, 67, 65, 64, 65]), parse_keywords("故鄉"))
    assert [mark.clash for mark in marks] == [False, True, False, False, False]
    assert [mark.keyword for mark in marks] == [False, False, False, True, True]


def test_classifiers_tell_plain_cases():
    sad = classify(["眼泪流下 心已碎", "你离开以后 只剩伤痛和寂寞"])["emotion"]
    old = classify(["江湖一剑 红尘几许", "烟雨长安 明月照故人"])["style"]
    assert (max(sad, key=sad.get), max(old, key=old.get)) == ("sad", "gufeng")


@pytest.mark.models
@pytest.mark.parametrize(
    ("refused", "brief"),
    [
        ("你他妈的走", {}),  # profanity
        ("快来加微信", {}),  # an advert
        ("白云过山头", {}),  # the source
        ("想念那月光", {"avoid": ("想念",)}),
        ("我们爱音乐", {"rhyme": "e"}),  # 乐 is le alone, but yue here
    ],
)
def test_line_rules(refused, brief):
    judge, draft, gap = first_gap(song_of("白云过山头"), **brief)
    proposals = [Proposal(refused, 0), Proposal("我们很快乐", -9)]
    assert judge.choose(draft, gap, proposals) == proposals[1]


@pytest.mark.models
def test_a_line_of_the_corpus_is_refused():
    judge, draft, gap = first_gap(song_of("一二三四五六七"))
    assert judge.choose(draft, gap, [Proposal("一江春水向东流", 0)]) is None


@pytest.mark.models
def test_tail_rules():
    _, draft, gap = first_gap(tuned("一二", [60, 67]))
    tone, stutter = rules.ToneFollowsMelody(), rules.NoStutter()
    assert tone.score(draft, gap, "花朵") < tone.score(draft, gap, "海风") == 0
    assert stutter.score(draft, gap, "已已") < stutter.score(draft, gap, "慢慢") < 0


@pytest.mark.models
def test_a_phrase_does_not_start_with_a_stranded_particle_or_keyword():
    _, draft, gap = first_gap(song_of("白云过山头"), keywords=parse_keywords("月光"))
    uncut, wedging = rules.WordsUncut(), rules.NoWedging()
    assert uncut.score(draft, gap, "的那个地方") < uncut.score(draft, gap, "的确很漂亮") == 0
    assert wedging.score(draft, gap, "月光你的脸") < wedging.score(draft, gap, "月光下的") == 0


@pytest.mark.models
@pytest.mark.parametrize(("keyword", "asked_again"), [("月光", False), ("月光@2", True)])
def test_a_keyword_taken_early_is_not_forced_again_unless_pinned(keyword, asked_again):
    song = song_of("白云飘过山头", "小河流向远方")
    job = job_for(song, Brief(parse_keywords(keyword), rhyme="none", seed=0))
    draft = job.draft(next(plan for plan in job.plans if (1, 0) in plan.keywords))
    gaps = draft.gaps()
    first = next(gaps)
    assert (first.offered == "月光") != asked_again
    job.judge.choose(draft, first, [Proposal("窗前一片月光", 0)])
    assert bool(next(gaps).keyword) == asked_again


@pytest.mark.models
def test_an_order_of_words_that_no_song_has_costs_more():
    _, draft, gap = first_gap(song_of("白云过山头"))

    def score(text):
        return sum(rules.Idiomatic().score(draft, gap, text[start:]) for start in range(len(text)))

    assert score("睛眼的你看") < score("眼睛你看的") < score("看你的眼睛") == 0


@pytest.mark.models
def test_a_free_line_end_leans_to_the_rhymes_around_it():
    _, draft, gap = first_gap(song_of("白云过山头", "床前明月光"), ["_____", "床前明月光"])
    scores = rules.FewRhymes().scores(draft, gap, 4)
    assert scores[alphabet().index["乡"]] > scores[alphabet().index["天"]]
    assert rules.FewRhymes().scores(draft, gap, 3) is None


@pytest.mark.models
def test_the_brief_outranks_the_source():
    source = ["你离开以后", "眼泪流下心已碎", "只剩伤痛和寂寞"]
    imitating = theme_of(Brief(), source)
    assert imitating.emotion == "sad"
    assert "眼泪" in imitating.borrowed
    asked = theme_of(Brief(parse_keywords("新年")), source)
    assert (asked.emotion, asked.borrowed, asked.closeness) == ("happy", (), 0)
    mood = theme_of(Brief(emotion="happy"), source)
    assert (mood.borrowed, mood.closeness) == ((), 0)
    assert "快乐" in mood.cues
    assert "眼泪" in asked.jarring - imitating.jarring
    assert "眼泪" not in theme_of(Brief(parse_keywords("眼泪"), emotion="happy"), source).jarring


@pytest.mark.models
def test_a_word_of_the_theme_is_welcome_once():
    judge, draft, gap = first_gap(song_of("白云过山头"))
    rule = rules.OnTheme(frozenset({"蛋糕"}), frozenset({"分手"}))
    assert rule.score(draft, gap, "分手了") < 0 < rule.score(draft, gap, "蛋糕上")
    judge.choose(draft, gap, [Proposal("一块小蛋糕", 0)])
    assert rule.score(draft, gap, "蛋糕上") == 0
