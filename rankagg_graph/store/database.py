"""The one door to Neo4j: connections, transactions, locks, and the driver's errors as ours."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, BrokenRecordError, DriverError, IncompleteCommit, Neo4jError

from rankagg_graph.errors import DatabaseError, InputError
from rankagg_graph.model.address import Address
from rankagg_graph.runtime.parallel import with_progress
from rankagg_graph.store.statements import statement

log = logging.getLogger(__name__)

T = TypeVar("T")
Rows = list[dict[str, Any]]

_TRANSACTION_SECONDS = 3600
_RETRY_SECONDS = 10
_WRITERS = 3
_SCHEMES = [f"{kind}{security}" for kind in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]


class OutOfMemoryError(DatabaseError):
    """The transaction did not fit in the server's heap. Trying again would not help."""


def is_refused_login(error: BaseException) -> bool:
    """Tells a wrong password from a server that is away."""
    cause = error.__cause__
    return isinstance(cause, Neo4jError) and _is_about_login(cause)


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, text: str, /, **parameters: object) -> Rows:
        with _out_of_memory_is_final():
            return [dict(record) for record in self.result(text, parameters)]

    def result(self, text: str, parameters: dict[str, Any]) -> neo4j.Result:
        try:
            return self._transaction.run(text, parameters)
        except (OverflowError, TypeError, ValueError) as error:  # The driver could not pack it.
            raise InputError(
                f"Neo4j cannot take that value: {error}. It takes Unicode text, and integers of 64 bits."
            ) from error


class Database:
    """An open connection. Use it as a context manager."""

    def __init__(self, address: Address) -> None:
        _check_uri(address.uri)
        self._address = address
        self._held = threading.local()
        self._asking = threading.Lock()  # A transaction serves one thread at a time.
        with self._our_errors():
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                max_transaction_retry_time=_RETRY_SECONDS,
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._driver.close()

    def read(self, text: str, /, **parameters: object) -> Rows:
        return self.reading(lambda transaction: transaction.run(text, **parameters))

    def write(self, text: str, /, **parameters: object) -> Rows:
        return self.writing(lambda transaction: transaction.run(text, **parameters))

    def reading(self, work: Callable[[Transaction], T]) -> T:
        with self.session(neo4j.READ_ACCESS) as session:
            return session.execute_read(_managed(work))

    def writing(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, which commits only if this thread's lock still holds."""
        return self._writing(work, getattr(self._held, "lock", None))

    def writing_each(self, works: Sequence[Callable[[Transaction], T]], *, label: str) -> list[T]:
        """Like `writing` for each, a few at once. None is still running when this returns or raises."""
        write = partial(self._writing, lock=getattr(self._held, "lock", None))
        pool = ThreadPoolExecutor(_WRITERS)
        try:
            return list(with_progress(pool.map(write, works), label, len(works)))
        finally:
            pool.shutdown(cancel_futures=True)

    def _writing(self, work: Callable[[Transaction], T], lock: neo4j.Transaction | None) -> T:
        def while_locked(transaction: Transaction) -> T:
            result = work(transaction)
            try:
                with self._asking:
                    if lock:
                        lock.run(statement("schema/alive")).consume()
            except (DriverError, Neo4jError) as error:
                raise DatabaseError("Neo4j dropped this command's lock. Run the command again.") from error
            return result

        with self.session(neo4j.WRITE_ACCESS) as session:
            return session.execute_write(_managed(while_locked))

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keep others out, on any machine. The lock is an open transaction, so it dies with its holder."""
        notice = threading.Timer(3, log.warning, ["Waiting for another command on %s to finish.", name])
        notice.daemon = True
        with self._uncommitted() as transaction:
            notice.start()
            try:
                transaction.run(statement("schema/lock"), name=name).consume()
                notice.cancel()
                self._held.lock = transaction
                yield
            finally:
                notice.cancel()
                self._held.lock = None

    @contextmanager
    def holding(self, text: str, /, **parameters: object) -> Iterator[bool]:
        """Keep the locks that a statement takes, and undo its writes. Yields False if it got none.

        That is so if it matched nothing, or if the wait ended in a deletion or a deadlock.
        Where writing is forbidden, the caller goes on without locks.
        """
        with self._uncommitted() as transaction:
            try:
                found = bool(Transaction(transaction).run(text, **parameters))
            except Neo4jError as error:
                found = bool(re.search("Forbidden|ReadOnly", error.code or ""))
                if not (found or re.search("EntityNotFound|DeadlockDetected", error.code or "")):
                    raise
            yield found

    @contextmanager
    def _uncommitted(self) -> Iterator[neo4j.Transaction]:
        with self.session(neo4j.WRITE_ACCESS) as session:
            transaction = session.begin_transaction(timeout=0)
            yield transaction
            with suppress(DriverError, Neo4jError):
                transaction.rollback()

    def is_locked(self, name: str) -> bool:
        with self.session(neo4j.WRITE_ACCESS) as session:
            try:
                session.begin_transaction(timeout=1).run(statement("schema/lock"), name=name).consume()
            except Neo4jError:
                return True
        return False

    @contextmanager
    def session(self, access: str) -> Iterator[neo4j.Session]:
        # Shared bookmarks let a read on a cluster see this connection's earlier writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        with (
            self._our_errors(),
            self._driver.session(
                database=self._address.database, default_access_mode=access, bookmark_manager=bookmarks
            ) as session,
        ):
            yield session

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        server = re.sub(r"//.*@", "//", self._address.uri)
        try:
            with _out_of_memory_is_final():
                yield
        except BrokenRecordError as error:
            raise InputError(
                f"Python cannot hold a value from Neo4j: {error.__cause__}. Correct it, or make it text."
            ) from error
        except IncompleteCommit as error:
            raise DatabaseError(
                f"Neo4j at {server} went away during a commit, which is either whole or absent. "
                "Run the command again."
            ) from error
        except Neo4jError as error:
            if _is_about_login(error):
                raise DatabaseError(
                    f"Neo4j at {server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
                ) from error
            raise DatabaseError(f"Neo4j at {server} refused: {error.message}") from error
        except DriverError as error:
            cause = str(error).splitlines()[0].replace(self._address.uri, server)
            raise DatabaseError(
                f"Neo4j at {server} cannot be reached: {cause} Check NEO4J_URI and the server."
            ) from error


def _check_uri(uri: str) -> None:
    """The driver would take port 73223 for 7687, and http:// for a preview that needs other packages."""
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme in _SCHEMES and parts.port != 0:
            return
    raise DatabaseError(
        f"NEO4J_URI must be like bolt://localhost:7687, with one of the schemes {', '.join(_SCHEMES)}."
    )


def _is_about_login(error: Neo4jError) -> bool:
    """After three wrong passwords, Neo4j answers with a code that the driver takes for no `AuthError`."""
    return isinstance(error, AuthError) or error.code == "Neo.ClientError.Security.AuthenticationRateLimit"


def _managed(work: Callable[[Transaction], T]) -> Callable[[neo4j.ManagedTransaction], T]:
    return neo4j.unit_of_work(timeout=_TRANSACTION_SECONDS)(
        lambda transaction: work(Transaction(transaction))
    )


@contextmanager
def _out_of_memory_is_final() -> Iterator[None]:
    """Neo4j calls this error transient, so the driver would try the same work again."""
    try:
        yield
    except Neo4jError as error:
        if "Memory" not in (error.code or ""):
            raise
        raise OutOfMemoryError(
            "Neo4j has too little memory for this, and nothing has changed. Give it a larger heap; "
            "for the local server, set RANKAGG_NEO4J_HEAP=8g and run: rankagg db stop"
        ) from error
