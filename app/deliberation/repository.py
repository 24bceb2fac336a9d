"""One tree of the project as models may see it: filtered, and without credential files or what config hides."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from app.code.records import TreeWithRecords
from app.code.tree import LARGEST_DIAGRAM, LARGEST_FILE, SearchableTree, Tree
from app.config import RepoConfig
from app.config.paths import SUFFIXES
from app.deliberation.looking.places import place
from app.diagrams.drawings import drawing_text
from app.diagrams.kinds import UnreadableDiagram, is_diagram, is_drawing, is_picture
from app.plans import Document, Unreadable
from app.plans.encodings import detect_encoding
from app.privacy import PrivacyFilter, has_placeholder

CREDENTIAL_FILE = re.compile(
    r"(?:^|/)(?:"
    r"\.env(?:[-._~][^/]*)?|\.(?:envrc|flaskenv|dev\.vars)|kubeconfig\.ya?ml|_netrc|pgpass\.conf"
    r"|\.(?:npmrc|pypirc|netrc|pgpass|git-credentials|dockercfg|s3cfg|boto|my\.cnf|vault-token)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.?(?:secrets?|credentials?)|htpasswd|kubeconfig"
    # A file that holds one bare value gives the filter no label to go by.
    r"|\.?(?:db|root|admin|vault|mysql|postgres|redis)[-_]?pass(?:word|wd)?(?:\.txt)?"
    r"|(?:\.envs|\.ssh|\.aws|\.gnupg|\.kube|\.docker|\.git|\.plan-panel)/.*"
    # A package that handles secrets is code, unless its language also serves for settings.
    r"|\.?secrets/(?!.*\.(?:go|rs|java|kt|cs|c|cc|cpp|swift)$).*"
    r")$"
    r"|\.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|gpg|tfstate|tfvars|htpasswd|kubeconfig)"
    r"(?:\.json|(?:\.\d+)?\.backup|\.bak|\.old|\.orig|~)?$"
    r"|(?:secret|credential|service.account)[^/]{0,40}\.(?:json|ya?ml|toml|ini|txt|xml|properties|cfg|conf|enc)$",
    re.IGNORECASE,
)
NOT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|pdf|zip|gz|mp[34]|woff2?|ttf|eot|mo|drawio|excalidraw|lock|map)$", re.IGNORECASE
)
# What a repository of documents holds beside them.
HOUSEKEEPING = re.compile(r"(?:^|/)(?:\.|licen[sc]e|codeowners|owners|notice|makefile|(?:book|mkdocs|_config)\.)", re.I)
DOCUMENTS_KEPT = 100
FACTS_SHOWN = 12
FOLDERS_SHOWN = 40


def is_document(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def _suffix(path: str) -> str:
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    return f".{ending.lower()}" if stem and ending else ""


class Repository:
    def __init__(self, tree: Tree, privacy: PrivacyFilter, config: RepoConfig) -> None:
        self.sizes = tree.sizes
        self.privacy = privacy
        self._tree = tree
        self.config = config
        self._engine = tree if config.search and isinstance(tree, SearchableTree) else None
        self.commit = self._engine.commit if self._engine else ""
        self.records = tree.records if isinstance(tree, TreeWithRecords) else {}  # the central ones, by path here
        self._documents: dict[str, Document | None] = {}

    @property
    def searchable(self) -> bool:
        return self._engine is not None

    @property
    def left_out(self) -> Collection[str]:
        """The paths that a sparse checkout lacks."""
        return self._engine.left_out if self._engine else ()

    @property
    def cut_short(self) -> bool:
        """Whether there are files that were not listed."""
        return self._engine.cut_short if self._engine else False

    @property
    def links(self) -> Collection[str]:
        return self._engine.links if self._engine else ()

    def in_view(self, path: str) -> bool:
        """Whether the file's state can be told. One that is hidden or left out has been neither changed nor deleted."""
        may_be_unlisted = self.cut_short and path not in self.sizes
        return self.config.may_quote(path) and path not in self.left_out and not may_be_unlisted

    def readable(self, path: str) -> bool:
        return path in self.sizes and not CREDENTIAL_FILE.search(path) and not self.config.is_hidden(path)

    @cached_property
    def paths(self) -> list[str]:
        """Every file that a model may know of."""
        return sorted(filter(self.readable, self.sizes))

    @cached_property
    def has_code(self) -> bool:
        others = (path for path in self.paths if not (is_document(path) or is_diagram(path)))
        return any(not (NOT_TEXT.search(path) or HOUSEKEEPING.search(path)) for path in others)

    def named(self, name: str) -> list[str]:
        """The files that a whole or partial path may mean."""
        name = (name if name in self.sizes else place(name).path).removeprefix("./").removeprefix("/")
        if self.readable(name):
            return [name]
        if has_placeholder(name):
            return [path for path in self.paths if self.privacy(path) == name]
        ending = f"/{name}"
        return [path for path in self.paths if path.endswith(ending)]

    async def document(self, path: str) -> Document | None:
        """The file as a model may see it, or None if it is missing, secret, binary or too large."""
        return (await self.documents([path])).get(path)

    async def documents(self, paths: Sequence[str]) -> dict[str, Document]:
        """Those that a model may see, in the order given."""
        found = {path: self._documents.get(path) for path in paths}
        wanted = [path for path in found if path not in self._documents and self._is_text(path)]
        if wanted:
            fresh = await asyncio.to_thread(self._filtered, await self._read(wanted))
            found |= fresh
            self._documents = dict([*self._documents.items(), *fresh.items()][-DOCUMENTS_KEPT:])
        return {path: document for path, document in found.items() if document}

    async def unfiltered(self, path: str) -> bytes:
        """A readable file's bytes, of which only a picture may reach a model as it is. Raises Unreadable."""
        if not self.readable(path) or self.sizes[path] > LARGEST_DIAGRAM:
            raise Unreadable(f"{path} cannot be read.")
        return await self._tree.read(path)

    async def candidates(self, patterns: Sequence[str]) -> list[list[str] | None]:
        """For each pattern, the files whose unfiltered text matches. Nothing of this may reach a model as it is."""
        if self._engine is None or not patterns:
            return [[] for _ in patterns]
        return await self._engine.files_matching(patterns)

    def _is_text(self, path: str) -> bool:
        has_words = is_drawing(path) or not (NOT_TEXT.search(path) or is_picture(path))
        return self.readable(path) and self.sizes[path] <= LARGEST_FILE and has_words

    async def _read(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        if self._engine:
            return await self._engine.read_many(paths)
        return dict(zip(paths, await asyncio.gather(*map(self._tree.read, paths)), strict=True))

    def _filtered(self, files: Mapping[str, bytes]) -> dict[str, Document | None]:
        documents: dict[str, Document | None] = dict.fromkeys(files)
        for path, data in files.items():
            with suppress(UnreadableDiagram):
                documents[path] = self.as_document(path, data)
        return documents

    def as_document(self, path: str, data: bytes) -> Document | None:
        """The filtered text of a file. That of a drawing is its words and arrows, or UnreadableDiagram."""
        # Unlike a plan, it is never written back, so a wrong guess at one accent costs nothing.
        text = data.decode(detect_encoding(data, max_bytes=LARGEST_FILE)["encoding"] or "utf-8", "replace")
        if "\0" in text or not text.strip():
            return None
        document = Document.of(path, drawing_text(path, text) if is_drawing(path) else text, self.privacy)
        return None if document.problem else document

    @cached_property
    def facts(self) -> str:
        """Languages and layout. No counts, so that most pushes leave it, and the saved answers, as they are."""
        own = [path for path in self.paths if path not in self.records]
        sample = own[:: len(own) // 5000 + 1]
        kinds = Counter(_suffix(path) for path in sample)
        folders = Counter("/".join(path.split("/")[:-1][:2]) for path in sample if "/" in path)
        lines = {
            "File types": [kind for kind, _ in kinds.most_common(FACTS_SHOWN) if kind],
            "Folders": [folder for folder, _ in folders.most_common(FOLDERS_SHOWN)],
            "Top files": [path for path in self.paths if "/" not in path and path[0] != "."][:FACTS_SHOWN],
        }
        return "\n".join(f"{name}: {', '.join(sorted(values))}" for name, values in lines.items() if values)
