"""Which repositories may be shown text from another one."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from app.config import lists
from app.config.addresses import address_pattern
from app.config.errors import shown

PUBLIC = "public"
EVERY_ONE_THAT_IS = ("private", "internal")

_REPOSITORY = address_pattern(r"(?:^github\.com/)?@?((?:[\w-]+/)?(?!\.+$)[\w.*-]+?)")


@dataclass(frozen=True)
class Audience:
    """The repository on whose pull requests something would be shown."""

    name: str  # owner/repo
    visibility: str

    def may_see(self, source: str, visibility: str, share_with: Sequence[str]) -> bool:
        """Whether text from the repository `source` may be shown here.

        Any repository can have outside collaborators, so only the organisation can say who else may read a closed one.
        """
        if visibility == PUBLIC or source.lower() == self.name.lower():
            return True
        return self.is_among(share_with)

    def is_among(self, share_with: Sequence[str]) -> bool:
        """A `!` entry leaves out, wherever it stands in the list."""
        left_out = any(self._is_named_by(entry[1:]) for entry in share_with if entry.startswith("!"))
        return self.visibility in EVERY_ONE_THAT_IS and not left_out and any(map(self._is_named_by, share_with))

    def _is_named_by(self, entry: str) -> bool:
        if entry in EVERY_ONE_THAT_IS:
            return entry == self.visibility
        name = self.name.lower()
        return fnmatchcase(name if "/" in entry else name.partition("/")[2], entry)


def read_share_with(value: object) -> list[str]:
    entries = [
        f"!{_repository(word[1:])}" if word.startswith("!") else _repository(word) for word in lists.words(value)
    ]
    if entries and all(entry.startswith("!") for entry in entries):
        raise ValueError("it only leaves out. Also write `private`, `internal` or repositories' names")
    if PUBLIC in entries:
        raise ValueError("closed text is never shown in a public repository. Make its own repository public instead")
    if vague := {"all", "everyone", "true", "false", "none"}.intersection(entries):
        raise ValueError(f"{shown(min(vague))} says too little. Write `private`, `internal` or repositories' names")
    return entries


def read_repository(value: object) -> str:
    """Reads `decisions`, `acme/decisions` or the repository's address."""
    if not isinstance(value, str) or "*" in value:
        raise ValueError("it takes one repository's name, such as `decisions`")
    return _repository(value.strip())


def _repository(typed: str) -> str:
    match = _REPOSITORY.fullmatch(typed)
    if match is None:
        raise ValueError(f"{shown(typed)} is not a repository's name. Folders go under `paths`")
    return match[1].lower()
