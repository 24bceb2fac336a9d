"""Set phrases that follow a mention of the App, each with the command that it stands for."""

import re

_PHRASES = {
    "review": (
        r"(?:review|check|verify) (?:this|the|my) (?:plan|rfc)\b",
        r"проверь(?:те)? (?:этот )?план\b",
        r"собери(?:те)? панель\b",
        r"(?:审查|评审|审核|检查)(?:一下)?(?:这个|这份)?(?:计划|方案)",
    ),
    "draft": (r"plan and verify\b", r"спланируй(?:те)? и проверь(?:те)?\b", r"(?:规划|计划)并验证"),
    "challenge": (
        r"challenge (?:this|the|my) (?:plan|rfc)\b",
        r"оспорь(?:те)? (?:этот )?план\b",
        r"挑战(?:一下)?(?:这个|这份)?(?:计划|方案)",
    ),
}
_ANY_PHRASE = "|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in _PHRASES.items()).replace(" ", r"\s++")

# The last group that matched names the command.
PHRASE = re.compile(_ANY_PHRASE, re.I)
