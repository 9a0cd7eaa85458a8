import pytest

from support.certificates import self_signed


@pytest.fixture
def secure_redis(redis):
    from support.backing import Redis

    class SecureRedis(Redis):
        def command(self):
            self.certificate, key = self_signed(self.folder)
            for path in (self.certificate, key):
                path.chmod(0o644)
            tls = {"port": self.port, "cert-file": self.certificate, "key-file": key}
            options = [part for name, value in tls.items() for part in (f"--tls-{name}", value)]
            return *super().command(), "--port", 0, "--tls-auth-clients", "no", *options

    with SecureRedis(redis.programs) as server:
        yield server


def test_celery_checks_the_certificate_and_its_name(secure_redis, monkeypatch):
    from redis import ConnectionError

    from citewell_pipelines.distributed import celery_launcher

    def ping(host, query=""):
        launcher = celery_launcher(f"rediss://{host}:{secure_redis.port}/0{query}")
        with launcher.celery.connection_for_write() as connection:
            return connection.transport.create_channel(connection.transport).client.ping()

    with pytest.raises(ConnectionError, match=r"self.signed"):
        ping("127.0.0.1")
    assert ping("127.0.0.1", f"?ssl_ca_certs={secure_redis.certificate}")
    monkeypatch.setenv("SSL_CERT_FILE", str(secure_redis.certificate))
    assert ping("127.0.0.1")
    with pytest.raises(ConnectionError, match="mismatch"):
        ping("localhost")
