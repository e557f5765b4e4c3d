"""The one door to Neo4j: connections, transactions and locks."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from rankagg_graph.errors import DatabaseError, InputError
from rankagg_graph.model.address import Address
from rankagg_graph.runtime.parallel import in_background
from rankagg_graph.store.driver_errors import as_our_errors, is_about_login, out_of_memory_is_final
from rankagg_graph.store.statements import statement
from rankagg_graph.store.watchdog import Watchdog

log = logging.getLogger(__name__)

T = TypeVar("T")
Rows = list[dict[str, Any]]

_TRANSACTION_SECONDS = 3600
_RETRY_SECONDS = 10
_CLOSING_SECONDS = 3
_SCHEMES = [f"{kind}{security}" for kind in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]


def is_refused_login(error: BaseException) -> bool:
    """Tell a wrong password from a server that is away."""
    cause = error.__cause__
    return isinstance(cause, Neo4jError) and is_about_login(cause)


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, text: str, /, **parameters: object) -> Rows:
        with out_of_memory_is_final():
            return [dict(record) for record in self.result(text, parameters)]

    def result(self, text: str, parameters: dict[str, Any]) -> neo4j.Result:
        try:
            return self._transaction.run(text, {name: _unspelled(each) for name, each in parameters.items()})
        except (OverflowError, TypeError, ValueError) as error:  # The driver could not pack it.
            raise InputError(
                f"Neo4j cannot take that value: {error}. It takes Unicode text, and integers of 64 bits."
            ) from error


class _Unspelled(list[Any]):
    """The driver spells out all parameters for its debug log, even when that is off, which is slow."""

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def _unspelled(parameter: object) -> object:
    return _Unspelled(parameter) if isinstance(parameter, list) else parameter


class _Uncommitted:
    """A transaction that is kept open for its locks. Threads take turns on it."""

    def __init__(self, session: neo4j.Session) -> None:
        self._session, self._mutex = session, threading.Lock()
        self._transaction: neo4j.Transaction | None = None

    def run(self, text: str, /, **parameters: object) -> Rows:
        with self._mutex:
            self._transaction = self._transaction or self._session.begin_transaction(timeout=0)
            return Transaction(self._transaction).run(text, **parameters)

    def close(self) -> None:
        with self._mutex, suppress(DriverError, Neo4jError):
            self._session.close()


_held_lock: ContextVar[tuple["Database", str, _Uncommitted] | None] = ContextVar("held_lock", default=None)


class Database:
    """An open connection. Use it as a context manager.

    A `Driver` stays its owner's to close. `name` goes before the address's; with neither, the database is
    the user's home database.
    """

    def __init__(self, server: Address | neo4j.Driver, name: str | None = None) -> None:
        self._owns_driver = isinstance(server, Address)
        self._server, self._uri, self._name = "Neo4j", None, name
        if isinstance(server, Address):
            self._server = f"Neo4j at {re.sub('//.*@', '//', server.uri)}"
            self._uri, self._name = server.uri, name or server.database
        with as_our_errors(self._server, self._uri):
            self._driver = _driver_for(server) if isinstance(server, Address) else server
        self._watchdog = Watchdog(self._server, self._greet)
        try:
            self._name = self._awaited(self._greet)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_driver:
            wait([in_background(self._driver.close)], _CLOSING_SECONDS)

    def answers(self, within: float = 5.0) -> bool:
        """Say whether the database answers now. This returns in `within` seconds, even from a frozen one."""
        return self._watchdog.answers(within)

    def last_commit(self) -> frozenset[str]:
        """Return a token that stays the same for as long as nobody commits anything to the database."""

        def bookmarks() -> frozenset[str]:
            with self._session(neo4j.READ_ACCESS) as session:
                session.run(statement("schema/alive")).consume()
                return session.last_bookmarks().raw_values

        return self._awaited(bookmarks)

    def read(self, text: str, /, **parameters: object) -> Rows:
        def reading() -> Rows:
            with self._session(neo4j.READ_ACCESS) as session:
                return session.execute_read(_managed(lambda transaction: transaction.run(text, **parameters)))

        return self._awaited(reading)

    def reading_once(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a transaction that only reads, is not tried again, and never commits."""

        def reading() -> T:
            with self._session(neo4j.READ_ACCESS) as session:
                return work(Transaction(session.begin_transaction()))

        return self._awaited(reading)

    def write(self, text: str, /, **parameters: object) -> Rows:
        return self.writing(lambda transaction: transaction.run(text, **parameters))

    def writing(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, which commits only if the caller's lock still holds."""
        held = _held_lock.get()

        def while_locked(transaction: Transaction) -> T:
            result = work(transaction)
            try:
                if held:
                    held[2].run(statement("schema/alive"))
            except (DriverError, Neo4jError) as error:
                raise DatabaseError("Neo4j dropped this command's lock. Run the command again.") from error
            return result

        def writing() -> T:
            with self._session(neo4j.WRITE_ACCESS) as session:
                # The first try is our own, since the driver would repeat a commit that ran out of memory.
                try:
                    with (
                        out_of_memory_is_final(),
                        session.begin_transaction(timeout=_TRANSACTION_SECONDS) as first,
                    ):
                        return while_locked(Transaction(first))
                except (DriverError, Neo4jError) as error:
                    if not error.is_retryable():
                        raise
                return session.execute_write(_managed(while_locked))

        return self._awaited(writing)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keep others out, on any machine. The lock is an open transaction, so it dies with its holder."""
        notice = threading.Timer(3, log.warning, ["Waiting for another command on %s to finish.", name])
        notice.daemon = True
        with self._uncommitted() as transaction:
            notice.start()
            try:
                self._awaited(lambda: transaction.run(statement("schema/lock"), name=name))
            finally:
                notice.cancel()
            token = _held_lock.set((self, name, transaction))
            try:
                yield
            finally:
                _held_lock.reset(token)

    def holds_lock(self, name: str) -> bool:
        held = _held_lock.get()
        return held is not None and held[:2] == (self, name)

    def is_locked(self, name: str) -> bool:
        """Wait up to a second for the lock. To a user who may not write, everything is locked."""

        def try_lock() -> bool:
            with self._session(neo4j.WRITE_ACCESS) as session:
                try:
                    session.begin_transaction(timeout=1).run(statement("schema/lock"), name=name).consume()
                except Neo4jError:
                    return True
            return False

        return self._awaited(try_lock)

    @contextmanager
    def holding(self, text: str, /, **parameters: object) -> Iterator[bool]:
        """Keep the locks that a statement takes, and undo its writes. Yields False if it got none.

        That is so if it matched nothing, or if the wait ended in a deletion or a deadlock.
        Where writing is forbidden, the caller goes on without locks.
        """

        def take_locks() -> bool:
            try:
                return bool(transaction.run(text, **parameters))
            except Neo4jError as error:
                if not re.search("Forbidden|ReadOnly|EntityNotFound|DeadlockDetected", error.code or ""):
                    raise
                return bool(re.search("Forbidden|ReadOnly", error.code or ""))

        with self._uncommitted() as transaction:
            yield self._awaited(take_locks)

    @contextmanager
    def _uncommitted(self) -> Iterator[_Uncommitted]:
        transaction = _Uncommitted(self._awaited(lambda: self._session(neo4j.WRITE_ACCESS)))
        try:
            yield transaction
        finally:
            wait([in_background(transaction.close)], _CLOSING_SECONDS)

    def _greet(self) -> str | None:
        """Return the database's name. The driver would try a managed transaction again on a dead server."""
        with self._session(neo4j.READ_ACCESS) as session:
            return session.run(statement("schema/alive")).consume().database

    def _session(self, access: str) -> neo4j.Session:
        return self._driver.session(
            database=self._name,
            default_access_mode=access,
            # Shared bookmarks let a read on a cluster see this connection's earlier writes.
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
        )

    def _awaited(self, call: Callable[[], T]) -> T:
        with as_our_errors(self._server, self._uri):
            return self._watchdog.awaited(call)


def _driver_for(address: Address) -> neo4j.Driver:
    if not _is_bolt_uri(address.uri):
        raise DatabaseError(
            f"NEO4J_URI must be like bolt://localhost:7687, with one of the schemes {', '.join(_SCHEMES)}."
        )
    return neo4j.GraphDatabase.driver(
        address.uri,
        auth=(address.username, address.password),
        telemetry_disabled=True,
        connection_timeout=10,
        max_transaction_retry_time=_RETRY_SECONDS,
    )


def _is_bolt_uri(uri: str) -> bool:
    """The driver would take port 73223 for 7687, and http:// for a preview that needs other packages."""
    try:
        parts = urlsplit(uri)
        return parts.scheme in _SCHEMES and parts.port != 0
    except ValueError:
        return False


def _managed(work: Callable[[Transaction], T]) -> Callable[[neo4j.ManagedTransaction], T]:
    return neo4j.unit_of_work(timeout=_TRANSACTION_SECONDS)(
        lambda transaction: work(Transaction(transaction))
    )
