"""All of the store, as a worker uses it."""

from app.store.archive import Archive
from app.store.connection import Connection
from app.store.counters import Counters
from app.store.ledgers import Ledgers
from app.store.locks import Locks
from app.store.organisations import Organisations
from app.store.queue import Queue
from app.store.shown import ShownPages
from app.store.spending import Spending


class Store:
    def __init__(self, connection: Connection, lease: float = 30) -> None:
        self.connection = connection
        self.queue = Queue(connection)
        self.ledgers = Ledgers(connection)
        self.locks = Locks(connection, lease)
        self.organisations = Organisations(connection)
        self.shown = ShownPages(connection)
        self.spending = Spending(connection)
        self.counters = Counters(connection)

    def archive(self, repo_id: int) -> Archive:
        return Archive(self.connection, repo_id)
