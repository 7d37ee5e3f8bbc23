"""What a causal model is told, in Chinese: the brief, the source, and what each line needs."""

from engine.draft import Draft, Gap
from engine.job import Job
from engine.vowels import spelled

_NAMES = {
    "happy": "欢快", "sad": "悲伤", "tender": "温柔", "calm": "平静", "inspiring": "励志",
    "angry": "愤怒", "pop": "流行", "folk": "民谣", "rock": "摇滚", "rap": "说唱", "gufeng": "古风",
}  # fmt: skip
_SOURCE_CHARACTERS = 400


def instruction(job: Job) -> str:
    """The source comes last, so that it is what gets cut for a model with little room."""
    brief, theme = job.brief, job.theme
    use = "模仿它的意境" if theme.closeness else "只参考句式"
    told = {
        "主题": brief.subject,
        "关键词": "、".join(keyword.text for keyword in brief.keywords),
        "情绪": _NAMES.get(theme.emotion, ""),
        "风格": _NAMES.get(theme.style, ""),
        "不要用": "、".join(brief.avoid),
        f"原词（{use}，不要照抄）": "／".join(filter(None, dict.fromkeys(job.source)))[
            :_SOURCE_CHARACTERS
        ],
    }
    lines = (f"{name}：{value}" for name, value in told.items() if value)
    return "\n".join(["请填一首新歌词。每行一句；括号里是下一句的要求。", *lines])


def cue(gap: Gap) -> str:
    """Said just before the phrase, so that the model can aim at its rhyme and its keyword."""
    needs = [f"{len(gap.slots)}字"]
    if any(slot.kept for slot in gap.slots):
        needs.append("".join(slot.kept.text if slot.kept else "□" for slot in gap.slots))
    if word := "".join(syllable.text for syllable in gap.keyword) or gap.offered:
        needs.append(f"含{word}")
    if vowels := gap.slots[-1].vowels:
        needs.append(f"押{'/'.join(sorted(set(map(spelled, vowels))))}韵")
    return f"（{'，'.join(needs)}）"


def sung_before(draft: Draft, gap: Gap) -> str:
    """Everything that comes before the gap."""
    done = [draft.text(line) for line in range(gap.line)]
    begun = draft.text(gap.line, draft.syllables[gap.line][: gap.start]) if gap.start else ""
    return "".join(f"{text}\n" for text in filter(None, [*done, begun]))
