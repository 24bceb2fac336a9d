"""How people say which plan a pull request implements."""

import pytest

from handlers.references import in_description, in_lines


def read(body, title="Refunds"):
    return in_description(title, body, "acme/shop")


@pytest.mark.parametrize(
    "body",
    [
        "Implements #4",
        "implements: #4.",
        "This PR implements the RFC in #4",
        "**Implements** [#4](https://github.com/acme/shop/pull/4)",
        "Implementation of PR #4",
        "Implements PR#4",
        "Impl. of #4",
        "Implements GH-4",
        "Implements Acme/Shop#4",
        "Implements pull request 4",
        "Builds #4",
        "Part 2 of #4",
        "Closes #4",
        "As designed in #4",
        "Plan: #4",
        "Per #4, refunds are keyed",
        "Implements #4 so that refunds are not paid twice",
        "Refunds were not keyed, so this implements #4",
        "## Implements\r\n\r\n- #4\r\n",
        "Implements:\n#4",
        "https://github.com/acme/shop/pull/4/files",
        "Реализует #4",
        "Implémente #4",
        "实现了#4的设计",
    ],
)
def test_h8_a_claim_names_its_number(body):
    assert read(body).numbers == (4,)


@pytest.mark.parametrize(
    "body",
    [
        "See #4",
        "Does not implement #4",
        "This doesn't implement #4 yet",
        "Reverts https://github.com/acme/shop/pull/4",
        "Unrelated to the plan in #4",
        "A later PR will implement #4",
        "Implements other/shop#4",
        "Implements https://github.com/other/shop/pull/4",
        "Implements caching. Found while reading #4",
        "Fixes the colour #4a90e2",
        "<!-- e.g. Implements #4 -->",
        "```\nImplements #4\n```",
        "> Implements #4",
        "- [ ] Implements #",
    ],
)
def test_h8_a_mere_mention_names_none(body):
    assert read(body).numbers == ()


def test_the_title_counts():
    assert read("", title="feat: refunds (implements #4)").numbers == (4,)


def test_code_cites_by_path_or_serial_number():
    cited = in_lines(["+// ../docs/rfc/My%20plan.md, ADR-0012, #4", "+import shop.refunds"])
    assert (cited.paths, cited.serials, cited.numbers) == (("docs/rfc/My plan.md",), (("adr", 12),), ())
