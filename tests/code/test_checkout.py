import pytest

from app.code.checkout import Checkout
from app.code.tree import LARGEST_FILE

FILES = ["a.py", "a.log", "keep.log", "build/out.py", "src/build", "src/a.log", "src/gen/x.py", "src/gen/keep.py"]
FILES += ["docs/[draft].md", "docs/#1.md", "docs/é t.md", ".github/workflows/ci.yml", "logs/deep/keep.log"]


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Checkout(root)


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": "*.log\n!keep.log\nlogs/\n"},
        {".gitignore": "build/\n/a.py\n"},
        {".gitignore": "\ufeff*.log\r\nbuild\r\n"},
        {".gitignore": "*.log\n", "src/.gitignore": "!a.log\n/gen/*\n!gen/keep.py\n"},
        {".gitignore": "src/gen\n!src/gen/keep.py\n"},
        {".gitignore": "*\n!*/\n!*.py\n"},
        {".gitignore": "src/**\n!src/gen/\n!src/gen/keep.py\n"},
        {".gitignore": "*.log\n!src/\n"},
        {".gitignore": "# note\n\\#1.md\n\\[draft\\].md\né*  \n**/gen/**\n"},
        {".gitignore": "/src[!a]*\n*[!b].log\n"},
        {".gitignore": "!\nbroken\\\n[z-a]\n[\n*.log\n"},
    ],
)
def test_e17_a_plain_folder_ignores_what_git_would(tmp_path, rules):
    files = dict.fromkeys(FILES, "x\n") | rules
    plain, checkout = write(tmp_path / "plain", files), write(tmp_path / "checkout", files)
    checkout.git("init", "-q")
    assert plain.sizes == checkout.sizes != dict.fromkeys(files, 2)


async def test_f8_a_link_in_a_checkout_is_not_followed(tmp_path):
    write(tmp_path, {"outside/a.py": "OUTSIDE\n"})
    checkout = write(tmp_path / "project", {"src/a.py": "inside\n", "b.py": "inside\n"})
    checkout.git("init", "-q")
    checkout.git("add", ".")
    (checkout.root / "src").rename(tmp_path / "moved")
    (checkout.root / "src").symlink_to(tmp_path / "outside")
    (checkout.root / "link.py").symlink_to(tmp_path / "outside/a.py")
    assert await checkout.files_matching(["OUTSIDE", "inside"]) == [[], ["b.py"]]
    assert await checkout.read_many(["b.py", "link.py", "src/a.py", "../outside/a.py"]) == {"b.py": b"inside\n"}


@pytest.mark.parametrize(
    ("content", "pattern", "matches"),
    [
        ("a\nsave()\nb", r"^save\(\)$", True),
        ("a\r\nsave()\r\n", r"save\(\)$", True),
        ("\ufeffimport os", "^import", True),
        ("CREATE TABLE t".encode("utf-16"), "CREATE TABLE", True),
        (b"caf\xe9 = total", "total", True),
        ("ВОЗВРАТ", "(?i)возврат", True),
        ("git --help", "--help", True),
        ("x\n" * 40_000 + "last", "^last$", True),
        ("x" * 32_765 + "needle" + "x" * 90_000, "needle", True),
        ("a\nb", r"a\s+b", False),
        ("a\nb", "a[^x]b", False),
        ("a\n", "^$", False),
        (b"\x89PNG\0total", "total", False),
        ("total" + "x" * LARGEST_FILE, "total", False),
    ],
    ids=lambda value: ascii(value)[:20],
)
async def test_a_pattern_matches_within_a_line_of_text(tmp_path, content, pattern, matches):
    found = await write(tmp_path, {"file": content}).files_matching([pattern, "NOWHERE"])
    assert found == [["file"] if matches else [], []]


async def test_f7_a_hard_pattern_is_bounded_and_spoils_no_other(tmp_path):
    noise = "".join(f"{number * number * 2654435761 % 2**64:064b}" for number in range(15_000))
    checkout = write(tmp_path, {"a": "a" * 100_000 + "!", "b": noise, "c": noise, "d": "Refund\n"})
    explosive, vast = "1[01]{900}2", r"\pL{900}\pN{900}"
    found = await checkout.files_matching(["(?i)REFUND", "^(a+)+$", explosive, ".", vast, "REFUND"])
    assert found == [["d"], [], None, ["a", "b", "c", "d"], None, []]


@pytest.mark.parametrize("edited", [b"", b"short", b"a text that is longer than it was"])
async def test_a_file_that_was_edited_since_it_was_listed_is_read_whole(tmp_path, edited):
    checkout = write(tmp_path, {"a.py": "first text"})
    assert checkout.sizes == {"a.py": 10}
    write(tmp_path, {"a.py": edited})
    assert await checkout.read_many(["a.py"]) == {"a.py": edited}
