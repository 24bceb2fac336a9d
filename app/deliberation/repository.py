"""Read-only access to one tree of the project, with credential files left out."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import Protocol

from app.plans import Document, Unreadable
from app.privacy import PrivacyFilter

CREDENTIAL_FILE = re.compile(
    r"(?:^|/)(?:"
    r"\.env(?:\.[^/]*)?|\.envrc|\.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg)|kubeconfig"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.?(?:secrets?|credentials?)"
    r"|(?:\.ssh|\.aws|\.gnupg|\.kube|\.docker|\.git|\.plan-panel|\.?secrets)/.*"
    r")$"
    r"|\.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|gpg|tfstate|tfvars)(?:\.json|\.backup)?$"
    r"|(?:secret|credential|service.account)[^/]{0,40}\.(?:json|ya?ml|toml|ini|txt|xml|properties|cfg|conf|enc)$",
    re.IGNORECASE,
)
FACTS_SHOWN = 12


class Tree(Protocol):
    @property
    def sizes(self) -> Mapping[str, int]:
        """Bytes of each regular file, by path. Symlinks are not listed."""

    async def read(self, path: str) -> bytes: ...


class Repository:
    def __init__(self, tree: Tree, privacy: PrivacyFilter) -> None:
        self.sizes = tree.sizes
        self._tree, self._privacy = tree, privacy

    def readable(self, path: str) -> bool:
        return path in self.sizes and not CREDENTIAL_FILE.search(path)

    async def document(self, path: str) -> Document | None:
        """The file as a model may see it, or None if it is missing, secret, binary or too large."""
        if not self.readable(path):
            return None
        try:
            return Document.read(path, await self._tree.read(path), self._privacy)
        except Unreadable:
            return None

    @cached_property
    def facts(self) -> str:
        """Languages and layout. No counts, so that most pushes leave it, and the saved answers, as they are."""
        kinds = Counter(PurePosixPath(path).suffix.lower() for path in list(self.sizes)[:5000])
        folders = Counter(path.partition("/")[0] for path in self.sizes if "/" in path)
        lines = {
            "File types": [kind for kind, _ in kinds.most_common(FACTS_SHOWN) if kind],
            "Top folders": [folder for folder, _ in folders.most_common(FACTS_SHOWN)],
            "Top files": [path for path in self.sizes if "/" not in path and self.readable(path)][:FACTS_SHOWN],
        }
        return "\n".join(f"{name}: {', '.join(sorted(values))}" for name, values in lines.items() if values)
