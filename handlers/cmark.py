"""Markdown as HTML, by GitHub's own parser.

cmarkgfm's functions free neither the syntax tree nor the HTML, which together are twenty times the size of the text.
It has no Python name for freeing either, so that is done through ctypes.
"""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from cmarkgfm import _cmark, cmark
from cmarkgfm.cmark import Options

__all__ = ["Options", "to_html"]

_free = ctypes.CDLL(None).free
_free_tree = ctypes.CDLL(_cmark.__file__).cmark_node_free

# cmark would do this at its first use, and aborts the process if two threads get there together.
cmark.core_extensions_ensure_registered()


def to_html(text: str, options: int = Options.CMARK_OPT_DEFAULT, extensions: Sequence[str] = ()) -> str:
    with ExitStack() as cleanup:
        parser = cmark.parser_new(options)
        cleanup.callback(cmark.parser_free, parser)
        for name in extensions:
            cmark.parser_attach_syntax_extension(parser, cmark.find_syntax_extension(name))
        cmark.parser_feed(parser, text)
        tree = cmark.parser_finish(parser)
        cleanup.callback(_free_tree, _address(tree))
        html = _cmark.lib.cmark_render_html(tree, options, cmark.parser_get_syntax_extensions(parser))
        cleanup.callback(_free, _address(html))
        return str(_cmark.ffi.string(html), "utf-8")


def _address(pointer: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(int(_cmark.ffi.cast("size_t", pointer)))
