"""Real PostgreSQL, Redis and S3 servers on free loopback ports, which a test may stop and start."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from support.servers import free_port
from support.waiting import wait_for


class Backing:
    stop_signal = signal.SIGKILL

    def __init__(self, programs):
        self.programs = programs
        self.port = free_port()
        # Not under pytest's own folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix=f"citewell-{type(self).__name__.lower()}-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self._process = self.spawn(*self.command())

        def is_up():
            assert self._process.poll() is None, (self.folder / "log").read_text()[-3000:]
            return self.answers()

        wait_for(is_up, 120)

    def stop(self):
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait(60)

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def spawn(self, program, *arguments):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self.programs / program, *map(str, arguments)],
                env={"HOME": str(self.folder), "LC_ALL": "C.UTF-8"},
                cwd=self.folder,
                user=self._user,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
            return True
        return False


class Postgres(Backing):
    stop_signal = signal.SIGINT  # Ends the sessions too.
    PASSWORD = "the-database-password"

    def command(self):
        data = self.folder / "data"
        if not data.exists():
            options = ["--username=citewell", "--auth=trust", "--no-sync", "--encoding=UTF8"]
            assert self.spawn("initdb", *options, data).wait() == 0
        settings = {
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "fsync": "off",
            "shared_buffers": "32MB",
            "timezone": "Asia/Kolkata",  # Nothing may rely on the server's being UTC.
        }
        options = (f"--{name}={value}" for name, value in settings.items())
        return "postgres", "-D", data, "-p", self.port, *options

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError):
            self.execute("SELECT 1")
            return True
        return False

    def url(self, database):
        return f"postgresql://citewell:{self.PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, like=None):
        """Yields the address of a new database: an empty one, or a copy of the one at `like`."""
        name = f"test_{uuid4().hex}"
        template = like.rpartition("/")[2] if like else "template0"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Redis(Backing):
    """Saves nothing, so a restart loses every message."""

    def command(self):
        return "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"


class S3(Backing):
    """SeaweedFS, which checks each request's signature."""

    KEY, SECRET, BUCKET = "citewell", "the-storage-secret", "citewell"

    def __init__(self, programs):
        super().__init__(programs)
        parts = ("master", "volume", "filer")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        self._ports = [f"-{name}={free_port()}" for name in (*names, "s3.port.grpc")]

    def command(self):
        keys = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        actions = ["Admin", "Read", "Write", "List"]
        config = self.folder / "s3.json"
        identity = {"name": self.KEY, "credentials": keys, "actions": actions}
        config.write_text(json.dumps({"identities": [identity]}))
        config.chmod(0o644)
        options = [
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.raftHashicorp",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=20",
            "-s3",
            "-s3.port.iceberg=0",
        ]
        paths = f"-dir={self.folder}", f"-s3.config={config}"
        return "weed", "server", *options, *paths, f"-s3.port={self.port}", *self._ports

    def answers(self):
        if not super().answers():
            return False
        import s3fs

        files = s3fs.S3FileSystem(
            key=self.KEY, secret=self.SECRET, endpoint_url=self.endpoint, skip_instance_cache=True
        )
        with suppress(OSError):
            files.makedirs(self.BUCKET, exist_ok=True)
            files.pipe_file(f"{self.BUCKET}/ready", b"!" * 2000)
            return True
        return False

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}"

    def new_storage(self):
        """The settings for an empty prefix."""
        return {
            "CITEWELL_STORAGE_URL": f"s3://{self.BUCKET}/{uuid4().hex}",
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
        }
