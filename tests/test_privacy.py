import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.privacy import Filtered, PrivacyFilter, Withheld, has_placeholder

privacy = PrivacyFilter(names=["Acme Corp", "Иван", "张伟", "email"])

NOISE = "q7Zp" + "2LmX9" + "vB4kT8wRn"
GITHUB_TOKEN = "ghp_" + NOISE * 2
ADDRESS = "dana@" + "shop.io"
KEY_BLOCK = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", NOISE * 3, "Ab==", "-----END RSA " + "PRIVATE KEY-----"])

SENSITIVE = [
    ("credential", "use {} here", GITHUB_TOKEN),
    ("credential", "密钥是{}。", "sk-" + "ant-api03-" + NOISE * 2),
    ("credential", "id {}", "AKIA" + "Q7ZP2LMX9VB4KT8W"),
    ("credential", "cookie={};", ".".join(["eyJ" + NOISE, "eyJ" + NOISE, NOISE])),
    ("credential", "{}", KEY_BLOCK),
    ("credential", "postgres://app:{}@db.shop.io/main", "p@" + NOISE),
    ("credential", "password = {}", "hunter" + "2"),
    ("credential", 'password: "{}"', "correct" + "horse"),
    ("credential", "DB_PASSWORD={}", "correct" + "horse"),
    ("credential", '{{"api_key": "{}"}}', NOISE),
    ("credential", "Authorization: Bearer {}", NOISE),
    ("email", "Ask <{}>.", ADDRESS),
    ("tax_id", "SSN {}", "078-05-" + "1120"),
    ("tax_id", "EIN: {}", "12-" + "3456789"),
    ("tax_id", "ИНН {}", "77070" + "83893"),
    ("tax_id", "VAT number {}", "DE" + "123456789"),
    ("tax_id", "身份证号：{}", "11010519491231" + "002X"),
    ("host", "https://{}/wiki", "wiki.shop.internal"),
    ("host", "http://{}:8080", "10.2.3.4"),
    ("name", "for {}.", "ACME\ncorp"),
    ("name", "Спросите: {}", "Иван"),
    ("name", "请问{}是谁", "张伟"),
    ("private", "a {} b", "<private>one\n<private>two</private>\nthree</private>"),
]


@pytest.mark.parametrize(("kind", "sentence", "secret"), SENSITIVE, ids=[case[1] for case in SENSITIVE])
def test_a_sensitive_value_gives_way_to_a_placeholder_at_its_line(kind, sentence, secret):
    scan = privacy.scan("First line.\n" + sentence.format(secret))

    assert scan.withheld == (Withheld(kind, 2, 2 + secret.count("\n")),)
    placeholder = scan.text[scan.text.index("[withheld-") :][: len(f"[withheld-{kind}-0000]")]
    assert scan.text == "First line.\n" + sentence.format(placeholder + "\n" * secret.count("\n"))
    assert isinstance(scan.text, Filtered)
    assert has_placeholder(scan.text)


@pytest.mark.parametrize(("kind", "sentence", "secret"), SENSITIVE, ids=[case[1] for case in SENSITIVE])
def test_json_stays_valid_and_loses_the_secret(kind, sentence, secret):
    prompt = json.dumps({"plan": "First line.\n" + sentence.format(secret)}, ensure_ascii=False)

    assert f"[withheld-{kind}-" in json.loads(privacy(prompt))["plan"]


@pytest.mark.parametrize(
    "text",
    [
        "password: required, and hashed with argon2id",
        "password = os.environ['DB_PASSWORD']",
        "password = new_password1",
        'password = "changeme"',
        "token = settings.github_token",
        "secret: payments-webhook-secret-v2",
        "api_key: ${OPENAI_API_KEY}",
        "Authorization: Bearer <token>, or Bearer authentication",
        "postgres://user:password@localhost:5432/app",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "risk-" + "a" * 40,
        "git@github.com:org/repo.git, bob@example.com, logo@2x.png, rsc.io/quote@v1.5.2.zip",
        "http://127.0.0.1:8000 and https://api.example.internal and http://redis:6379",
        "Released 2024-05-01 in 1234567890 ns",
        "Acmeist Corporation",
        "Wrap it in `<private>` to hide it.",
        "```\n<private>\n```\nstill here",
        "👩‍💻 ❤️ 1️⃣ می‌خواهم",
    ],
)
def test_ordinary_text_and_dummy_values_are_left_alone(text):
    assert privacy(text) == text


def test_an_unclosed_private_block_withholds_to_the_end():
    scan = privacy.scan("shown\n<PRIVATE>\nsalary\n\n# More\n")

    assert scan.withheld == (Withheld("private", 2, 5),)
    assert scan.text.split() == ["shown", scan.text.split("\n")[1]]


def test_a_private_block_that_is_closed_within_code_is_withheld():
    assert "salary" not in privacy("```\n<private>salary</private>\n```")


def test_invisible_characters_do_not_disguise_a_key():
    disguised = "\x1b[31m" + "\u200b\u200d\u202e\U000e0041".join(GITHUB_TOKEN)

    assert privacy(disguised) == privacy(GITHUB_TOKEN) != GITHUB_TOKEN


def test_keys_glued_together_are_withheld_as_one():
    assert NOISE not in privacy("0sk-" + "ant-" + NOISE + GITHUB_TOKEN * 6)


def test_a_placeholder_depends_on_the_value_alone():
    assert privacy(f"Now ask {ADDRESS}") == "Now ask " + PrivacyFilter()(ADDRESS)
    assert privacy(ADDRESS) != privacy("x" + ADDRESS)


PIECES = [secret for _, _, secret in SENSITIVE] + [
    *(
        "<private>",
        "</private>",
        "`",
        "```",
        "\n",
        "\n\n",
        " ",
        '"',
        "\\n",
        "://",
        "@",
        ":",
        "-",
        "password=",
        "token: ",
    ),
    *("Bearer ", "\u200d", "\u200b", "👩", "İ", "word", "[withheld-email-0000]"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


@given(texts)
def test_filtering_keeps_line_numbers_and_is_idempotent(text):
    once = privacy(text)

    assert once.count("\n") == text.count("\n")
    assert privacy(once) == once


@given(texts, st.sampled_from([GITHUB_TOKEN, ADDRESS]), texts)
def test_no_surroundings_let_a_secret_through(before, secret, after):
    assert secret not in privacy(f"{before} {secret} {after}")
