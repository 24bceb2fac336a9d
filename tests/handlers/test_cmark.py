"""The wrapper that frees what cmark allocates."""

import cmarkgfm
import pytest

from handlers.cmark import Options, to_html

TEXTS = ["", "a\0b", "# Größe 日本語 🎉\r\n", "<!-- hidden -->\n<b>raw</b>", "| a | `b |\n|---|---|\n| c` | d |\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("options", [Options.CMARK_OPT_DEFAULT, Options.CMARK_OPT_UNSAFE])
def test_the_html_is_cmarkgfms_own(text, options):
    assert to_html(text, options) == cmarkgfm.markdown_to_html(text, options)
    assert to_html(text, options, ["table"]) == cmarkgfm.markdown_to_html_with_extensions(text, options, ["table"])
