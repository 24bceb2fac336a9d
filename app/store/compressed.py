"""Finds the compressed hash that a key names, for code that walks over all keys."""

from app.store.connection import Connection
from app.store.hashes import StoredHash
from app.store.keys import RepoKey
from app.store.runs import Runs
from app.store.snapshots import Snapshots
from app.store.texts import Texts


def compressed_hash(connection: Connection, key: RepoKey) -> StoredHash | None:
    match key.kind:
        case "texts":
            return Texts(connection, key.repo_id)
        case "runs":
            return Runs(connection, key.repo_id)
        case "version":
            return Snapshots(connection, key.repo_id, key.name)
    return None
