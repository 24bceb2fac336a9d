"""No part of a plan is hidden, cut or garbled without a refusal that says so."""

import base64
import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.plans import Document, Edit, Unreadable, place, revise
from app.plans.source import Source
from app.privacy import PrivacyFilter

FLAW = "Retries use a fresh key."
ENGLISH = "# Refunds\n\nWe retry the refund with the same key until the provider answers.\n"
RUSSIAN = "# Возвраты\n\nПовтор платежа использует тот же ключ, пока провайдер не ответит.\n"
JAPANESE = "# 返金\n\n返金は、決済会社が応答するまで同じキーで再試行されます。\n"
KOREAN = "# 환불\n\n환불은 결제사가 응답할 때까지 같은 키로 다시 시도합니다.\n"
PICTURE = base64.b64encode(random.Random(0).randbytes(330 * 1024)).decode()


def read(data, path="plan.md"):
    return Document.read(path, data if isinstance(data, bytes) else data.encode(), PrivacyFilter())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.txt", f"<!-- draft\n\n{FLAW}"),
        ("a.txt", f"<!-- {FLAW} -->"),
        ("a.txt", f"[//]: # ({FLAW})"),
        ("PLAN", f"<!-- draft\n\n{FLAW}"),
        ("a.rst", f"<!-- draft\n\n{FLAW}"),
        ("a.adoc", f"<!-- {FLAW} -->"),
        ("a.md", f"Open with <!-- like so.\n\n{FLAW}\n\nThen A --> B"),
        ("a.md", f"| <!-- | opens |\n|--|--|\n| a | {FLAW} |\n| --> | closes |"),
        ("a.md", f"![the <!-- sign](a.png)\n\n{FLAW}"),
        ("a.md", f"[1]: # of tries is open. {FLAW}"),
        ("a.md", f"A paragraph\n[//]: # ({FLAW})"),
        ("a.mdx", f"Route {{/* is matched.\n\n{FLAW}"),
        ("a.mdx", f"{{/* open\n\n{FLAW}\n\n{{/* another"),
        ("a.mdx", f"<A b={{/* why */ 1}} />\n\n{FLAW}\n\n<C d={{2 /* so */}} />"),
        ("a.rst", f"The range is 1\n.. 5 tries. {FLAW}"),
        ("a.rst", f".. warning: {FLAW}"),
        ("a.rst", f".. note::{FLAW}"),
        ("a.rst", f".. uml::\n\n   .. {FLAW}"),
        ("a.rst", f"==  ====\na   b\n\n..  {FLAW}\n==  ===="),
        ("a.adoc", f"[source,go]\n// {FLAW}\nretry()"),
        ("a.adoc", f"[source]\n--\na()\n\n// {FLAW}\n--"),
        ("a.adoc", f"Design\n------\n\n----\n// {FLAW}\n----"),
        ("a.adoc", f"----\n////\n----\n\n{FLAW}"),
    ],
)
def test_e1_what_a_reader_sees_is_reviewed(path, text):
    assert read(f"Before.\n\n{text}\n", path).text == f"Before.\n\n{text}\n"


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("a.md", f"<!-- draft\n\n{FLAW}", "comment"),
        ("a.md", f"- <!-- draft\n\n{FLAW}", "comment"),
        ("a.md", f"<!-- draft ->\n\n{FLAW}\n\n<!-- another -->", "comment"),
        ("a.md", f"<!-- draft\n\n{FLAW}\n\n```mermaid\nA-->B\n```", "comment"),
        ("a.mdx", f"<!-- draft\n\n{FLAW}", "comment"),
        ("a.adoc", f"////\ndraft\n/////\n\n{FLAW}", "comment"),
        ("a.md", f"<private>\nOur margin.\n\n{FLAW}", "<private> block"),
    ],
)
def test_e1_what_is_never_closed_is_refused_with_its_line(path, text, cause):
    with pytest.raises(Unreadable, match=f"{path} opens a {cause} on line 3 and never closes it"):
        read(f"Before.\n\n{text}\n", path)


@pytest.mark.parametrize("path", ["a.html", "a.py", "Makefile", ".gitignore"])
def test_e1_source_code_is_left_as_it_is(path):
    code = "<!-- a -->\nif a:\n\tb  =  1\n\n<!-- c\n// d\n"

    assert Document.of(path, code, PrivacyFilter()).text == code


@given(
    st.lists(st.sampled_from(["- ", "> ", "1. ", "\n", "\n\n", "    ", "|", "|-|\n", "```", "<a>", "==  ==", "# "])),
    st.sampled_from(["a.md", "a.mdx", "a.txt", "a.rst", "a.adoc"]),
)
def test_a_word_is_substance_wherever_it_stands(pieces, path):
    one, other = (Document.of(path, f"{''.join(pieces)} {word}", PrivacyFilter()) for word in ("may", "must"))

    assert one.digest != other.digest


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JAPANESE, "shift_jis"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "iso2022_jp"),
        (KOREAN, "euc_kr"),
        (RUSSIAN, "koi8_r"),
        (RUSSIAN, "cp866"),
        (RUSSIAN, "utf_16_le"),
        (ENGLISH, "utf_16_le"),
        (ENGLISH, "utf_16_be"),
    ],
)
def test_e8_other_encodings_are_read_right(text, encoding):
    assert read(text.encode(encoding)).text == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1b")))
def test_valid_utf8_is_always_utf8(text):
    content = f"Plan ~{{ab~}} +AGEAYg- {text}"

    assert read(content, "a.txt").source.content == content


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"{ENGLISH}Tries — five.\n".encode() + b"It\x92s so.", "line 5 .* save it as UTF-8"),
        (RUSSIAN.encode() + b"\x92", "line 4 .* save it as UTF-8"),
        (JAPANESE.encode()[:-2], "line 3 .* save it as UTF-8"),
        (f"{ENGLISH * 20}Owner: 田中.".encode("cp932"), "line 61 .* save it as UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"4d" * 32 + b"\nsize 99\n", "Git LFS pointer"),
    ],
    ids=["stray byte", "stray byte in Russian", "cut short", "a Japanese name", "lfs"],
)
def test_e8_what_would_be_gibberish_is_refused(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("İadeler bazen başarısız olur", "cp1254"),
        ("Erdoğan", "cp1254"),
        ("Łukasz Dvořák", "cp1250"),
        ("Większe kwoty są sprawdzane", "iso8859_2"),
        ("Иван", "koi8_r"),
        ("Νίκος", "cp1253"),
        ("渡辺", "cp932"),
        ("王伟", "gb2312"),
        ("김민수", "euc_kr"),
        ("Größere Beträge", "mac_roman"),
        ("Повтор платежа использует тот же ключ", "cp1251"),
        ("重试使用相同的幂等键，直到支付服务商返回结果。", "gb2312"),
    ],
)
def test_e8_a_few_foreign_words_are_read_right_or_refused(words, encoding):
    text = f"{ENGLISH * 20}The note says {words} and no more.\n"
    source = Source.decode(text.encode(encoding))

    assert source is None or source.text == text


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("José’s “naïve” résumé — and Jürgen’s", "cp1252"),
        ("one – two … £5 ± 3 °C", "cp1252"),
        ("François in São Paulo", "cp1252"),
    ],
)
def test_e8_the_western_code_page_is_read_in_an_english_plan(words, encoding):
    text = f"{ENGLISH * 20}{words}\n"

    assert read(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "# Refunds\n<private>\n{}</private>"),
        ("a.md", "# How we will pay refunds out\n\n## Design\n\nTBD\n\n## Risks\n\nTBD\n\n<!--\n{}-->"),
        ("a.md", "---\ntitle: Refunds for all\nauthor: Dana Lee\n---\nSee below.\n\n<private>{}</private>"),
        ("a.md", "# Refunds\n\n- [Why we do it](#why)\n- [How it works](#how)\n\n<private>{}</private>"),
        ("a.rst", "=====================\nHow we pay refunds out\n=====================\n\n<private>\n{}</private>"),
        ("a.adoc", "= Refunds\n\n////\n{}////"),
    ],
)
def test_e1_headings_around_hidden_text_are_refused(path, text):
    with pytest.raises(Unreadable, match="next to nothing visible left once comments and private text"):
        read(text.format(ENGLISH), path)


@pytest.mark.parametrize("plan", [FLAW, "- Add an index\n- Drop the column", "重试使用新的键。"])
@pytest.mark.parametrize("hidden", ["<!--\n{}-->", "<private>\n{}</private>"])
def test_a_short_plan_beside_much_hidden_text_is_read(plan, hidden):
    assert plan in read(f"# Refunds\n\n{plan}\n\n{hidden.format(ENGLISH * 50)}").text


def test_e8_cr_alone_ends_a_line():
    plan = read(ENGLISH.replace("\n", "\r"))

    assert (plan.text, plan.find("with the same key").line) == (ENGLISH, 3)
    assert place(plan, [Edit("the same key", "a key")])[0] == []


@pytest.mark.parametrize("encoding", ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"])
def test_an_edit_keeps_the_byte_order(encoding):
    plan = read(f"\ufeff{ENGLISH}".encode(encoding))
    placed, _ = place(plan, [Edit("the same key", "a key")])

    assert revise(plan, placed) == f"\ufeff{ENGLISH}".replace("the same key", "a key").encode(encoding)


@pytest.mark.parametrize(
    "embedding",
    [
        "![flow](data:image/png;base64,{})",
        "![][image1]\n\n[image1]: <data:image/png;base64,{}>",
        "[image1]: data:image/svg+xml;charset=utf-8;base64,{}",
        '<img alt="flow" src="data:image/jpeg;base64,{}">',
    ],
)
@pytest.mark.parametrize("payload", [PICTURE, "\r\n".join(textwrap.wrap(PICTURE[:7600], 76) * 60)], ids=["flat", "cut"])
def test_e9_a_picture_counts_toward_no_limit(embedding, payload):
    text = f"{ENGLISH}\n{embedding.format(payload)}\n{FLAW}\n"
    plan = read(text)

    assert plan.text.replace("\n", "") == f"{ENGLISH}{embedding.format('...')}{FLAW}".replace("\n", "")
    assert (plan.find(FLAW).line, plan.withheld) == (text.count("\n"), ())


def test_e9_the_text_and_the_whole_file_still_have_limits():
    picture = f"![](data:image/png;base64,{PICTURE})\n"
    with pytest.raises(Unreadable, match="410,031 bytes of text, over the plan size limit of 400 KiB"):
        read(picture + "word " * 82_000)
    with pytest.raises(Unreadable, match="10 MiB with embedded pictures"):
        read(ENGLISH + picture * 24)
