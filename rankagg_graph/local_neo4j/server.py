"""Starting, finding and stopping the local server."""

import logging
import os
import re
import secrets
import socket
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock

from rankagg_graph.errors import DatabaseError
from rankagg_graph.local_neo4j.jars import verified_jars
from rankagg_graph.local_neo4j.java import find_java
from rankagg_graph.local_neo4j.processes import argument_file_content, ask_to_stop, start_detached
from rankagg_graph.model.address import Address
from rankagg_graph.runtime.folders import home_folder

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 300
_START_ATTEMPTS = 3
_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
_SETTINGS = {
    "server.default_listen_address": _LOOPBACK,
    "server.http.enabled": "false",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.memory.pagecache.size": "1g",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.size": "32M",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
}


@dataclass(frozen=True)
class Release:
    """`manifests` list the jars, in class path order."""

    manifests: tuple[Path, ...]
    main_class: str
    java_versions: tuple[int, ...]
    settings: dict[str, str] = field(default_factory=dict)


LONG_TERM = Release(
    (Path(__file__).with_name("neo4j-5.26.30.jars"),), "org.neo4j.server.CommunityEntryPoint", (17, 21)
)


class LocalServer:
    """The server whose data is in one folder. It outlives the command that starts it."""

    def __init__(self, folder: Path | None = None, release: Release = LONG_TERM) -> None:
        self.folder = folder or home_folder() / "neo4j"
        self._release = release
        self._config = self.folder / "conf" / "neo4j.conf"
        self._password = self.folder / "password"
        self._pid = self.folder / "pid"
        self._output = self.folder / "output.log"

    def start(self) -> Address:
        """Start the server unless it runs already, and wait until it listens."""
        if address := self.address():
            return address
        with self._lock():
            for _ in range(_START_ATTEMPTS):
                process = self.process() or self._launch()
                if address := self._wait_for(process):
                    return address
                # Another program may take the port between our choice and the server's start.
                if "already in use" not in self._output.read_text(errors="replace"):
                    break
        last_lines = "\n".join(self._output.read_text(errors="replace").splitlines()[:12])
        raise DatabaseError(f"The local Neo4j did not start. From {self._output}:\n{last_lines}")

    def stop(self) -> bool:
        """Returns whether there was a server to stop."""
        if not self.folder.is_dir():
            return False
        with self._lock():
            if not (process := self.process()):
                return False
            ask_to_stop(process)
            deadline = time.monotonic() + _START_SECONDS
            while self._is_ours(process):
                if time.monotonic() > deadline:
                    raise DatabaseError(
                        f"The local Neo4j (process {process.pid}) is still stopping. Try again."
                    )
                time.sleep(0.05)
            return True

    def address(self) -> Address | None:
        """Where the server listens, if it does. The password never goes to another program on that port."""
        process = self._recorded_process()
        with suppress(psutil.Error):
            for connection in process.net_connections("tcp") if process else []:
                if connection.status == psutil.CONN_LISTEN and connection.laddr.port == self._port():
                    return Address(f"bolt://{_LOOPBACK}:{self._port()}", "neo4j", self._read_password())
        return None

    def process(self) -> psutil.Process | None:
        """The running server, even if its pid file is lost or stale."""
        process = self._recorded_process() or self._server_among(psutil.process_iter())
        if process:
            self._pid.write_text(str(process.pid))
        return process

    def _recorded_process(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            return self._server_among([psutil.Process(int(self._pid.read_text()))])
        return None

    def _server_among(self, processes: Iterable[psutil.Process]) -> psutil.Process | None:
        """Where `java` is a launcher, the server is its child, with the same arguments."""
        with suppress(psutil.Error):
            if process := next(filter(self._is_ours, processes), None):
                return self._server_among(process.children(recursive=True)) or process
        return None

    def _is_ours(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return f"--home-dir={self.folder}" in process.cmdline()
        return False

    def _lock(self) -> FileLock:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise DatabaseError(
                f"{self.folder} cannot be made: {error.strerror}. Set RANKAGG_HOME."
            ) from error
        return FileLock(self.folder / "start.lock")

    def _launch(self) -> psutil.Process:
        java = find_java(self._release.java_versions)
        jars = [jar for manifest in self._release.manifests for jar in verified_jars(manifest)]
        log.info("Starting the local Neo4j in %s.", self.folder)
        self._write_config()
        # Java's default collector makes a large transaction half as slow again.
        options = ["-Dfile.encoding=UTF-8", "-XX:+UseParallelGC", "-cp", os.pathsep.join(map(str, jars))]
        options += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES]
        if not (self.folder / "data" / "databases").exists():
            self._set_first_password(java, options)
        if heap := os.environ.get("RANKAGG_NEO4J_HEAP"):
            options.append(f"-Xmx{heap}")
        command = [java, self._argument_file("server", options), self._release.main_class]
        command += [f"--home-dir={self.folder}", f"--config-dir={self._config.parent}"]
        process = start_detached(command, self.folder, self._output)
        self._pid.write_text(str(process.pid))
        return process

    def _wait_for(self, process: psutil.Process) -> Address | None:
        deadline = time.monotonic() + _START_SECONDS
        while process.is_running() and time.monotonic() < deadline:
            if address := self.address():
                return address
            time.sleep(0.05)
        return None

    def _port(self) -> int:
        """The configured port, or 0 before the first start."""
        text = self._config.read_text() if self._config.exists() else ""
        found = re.search(r"bolt\.listen_address=.*:(\d+)", text)
        return int(found[1]) if found else 0

    def _write_config(self) -> None:
        """Keep the last port while it is free, so that other tools keep their address."""
        try:
            listener = socket.create_server((_LOOPBACK, self._port()))
        except OSError:
            listener = socket.create_server((_LOOPBACK, 0))
        with listener:
            bolt = f"{_LOOPBACK}:{listener.getsockname()[1]}"
        settings = _SETTINGS | self._release.settings
        settings |= {"server.bolt.listen_address": bolt, "server.bolt.advertised_address": bolt}
        self._config.parent.mkdir(exist_ok=True)
        self._config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def _set_first_password(self, java: str, options: list[str]) -> None:
        """Before the first start, so no default works; from a file, so no process list shows it."""
        _write_privately(self._password, secrets.token_hex(24).encode())
        admin = ["org.neo4j.server.startup.Neo4jAdminCommand", "dbms", "set-initial-password"]
        arguments = self._argument_file(
            "admin", [*options, "-XX:TieredStopAtLevel=1", *admin, self._read_password()]
        )
        environment = os.environ | {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self._config.parent)}
        result = subprocess.run(
            [java, arguments],
            env=environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
        )
        Path(arguments[1:]).unlink()
        if result.returncode:
            raise DatabaseError(f"Setting the local Neo4j's password failed: {result.stderr.strip()}")

    def _read_password(self) -> str:
        try:
            return self._password.read_text().strip()
        except OSError as error:
            raise DatabaseError(
                f"{self._password} cannot be read: {error.strerror}. Restore that file."
            ) from error

    def _argument_file(self, name: str, arguments: list[str]) -> str:
        path = self.folder / f"{name}.arguments"
        _write_privately(path, argument_file_content(arguments))
        return f"@{path}"


def _write_privately(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)
