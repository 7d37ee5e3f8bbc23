import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.brief import HOOK, Brief, Keyword, parse_keywords
from engine.form import form_of, read_template
from engine.planning import plans_for
from engine.vowels import parse_rhyme, vowel_of
from music.errors import UserError
from tests.engine.cases import song_of

SONG = song_of("窗外的小雨 还在下", "白云过山头")


@pytest.mark.parametrize(
    ("pinyin", "vowel"),
    [
        *[("guang1", "ang"), ("tian1", "an"), ("yuan3", "an"), ("wo3", "o"), ("jiu3", "ou")],
        *[("hui2", "ei"), ("wei4", "ei"), ("chun1", "en"), ("yun2", "vn"), ("jun1", "vn")],
        *[("yue4", "ve"), ("lve4", "ve"), ("ye4", "ie"), ("qu4", "v"), ("yu3", "v"), ("wu3", "u")],
        *[("yi1", "i"), ("shi4", "-i"), ("ri4", "-i"), ("yong3", "ong"), ("er2", "er")],
        *[("ying1", "ing"), ("you3", "ou"), ("wen4", "en"), ("en1", "en"), ("", "")],
    ],
)
def test_vowels(pinyin, vowel):
    assert vowel_of(pinyin) == vowel


def test_rhymes_have_several_names():
    assert {parse_rhyme(name) for name in ("ang", "IANG", "江陽辙", "光")} == {frozenset({"ang"})}
    assert parse_rhyme("中东") == {"eng", "ing", "ong"}


def test_keywords_take_any_separator_and_a_pin():
    assert parse_keywords(" 故乡，Amy@2、30岁　小雨＠副歌,故乡") == (
        Keyword("故乡"), Keyword("Amy", 2), Keyword("30岁"), Keyword("小雨", HOOK),
    )  # fmt: skip


def test_a_template_keeps_opens_and_rhymes():
    slots = form_of(SONG, ["窗外的＿＿ __{ang}", "_____"]).lines[0]
    assert [slot.kept and slot.kept.text for slot in slots] == [*"窗外的", *[None] * 5]
    assert [bool(slot.vowels) for slot in slots] == [False] * 7 + [True]
    assert [slot.breath for slot in slots].index(True) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("heading", ["", "《小雨》\r\n作词：某人\r\n\r\n"])
def test_a_template_as_people_save_it(tmp_path, encoding, heading):
    path = tmp_path / "TEMPLATE.TXT"
    path.write_bytes(f"{heading}窗外的__ __{{ang}}\r\n\r\n_____\r\n".encode(encoding))
    assert read_template(path, SONG) == ["窗外的__ __{ang}", "_____"]


@pytest.mark.parametrize(
    ("brief", "template", "cause"),
    [
        ({"keywords": parse_keywords("有情人终成眷属")}, None, "needs 7 open syllables"),
        ({"keywords": parse_keywords("故乡@3")}, None, "pinned to line 3"),
        ({"keywords": parse_keywords("一帆风顺 万事如意 心想事成")}, None, "do not all fit"),
        ({"keywords": parse_keywords("故乡"), "avoid": ("乡",)}, None, "to be avoided"),
        ({"rhyme": "xyz"}, None, "not a rhyme"),
        ({"acrostic": "生日快乐"}, None, "4 characters for 2 lines"),
        ({}, ["________", "____"], "line 2 has 4 syllables"),
        ({}, ["________", "____{oo}"], "line 2: “oo” is not a rhyme"),
        ({}, ["________", "____{ang"], "line 2 has a brace"),
        ({}, ["________"], "the template has 1"),
        ({}, [line.text for line in SONG.lines], "Nothing is left"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(brief, template, cause):
    with pytest.raises(UserError, match=cause):
        plans_for(SONG, Brief(**brief), template)


@given(st.text("_{}ang窗A1 ，@\t江阳", max_size=12), st.text("故A1 ，@hook！٣", max_size=8))
def test_any_text_is_understood_or_refused(line, keywords):
    try:
        plans = plans_for(SONG, Brief(parse_keywords(keywords)), ["________", line])
    except UserError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert [len(slots) for slots in plans[0].form.lines] == [8, 5]


@pytest.mark.parametrize("seed", range(5))
def test_a_keyword_goes_where_it_suits_the_kept_characters(seed):
    song = song_of("一二三四五六", "六五四三二一")
    brief = Brief(parse_keywords("眼睛"), rhyme="none", seed=seed)
    for plan in plans_for(song, brief, ["我们一起__", "看着你的__"]):
        assert [slot.kept and slot.kept.text for slot in plan.form.lines[1][4:]] == ["眼", "睛"]
