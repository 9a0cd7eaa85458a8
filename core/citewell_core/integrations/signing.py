"""Signatures by the Standard Webhooks scheme."""

import base64
import hmac
import time

from citewell_core.errors import Invalid

_KEY_BYTES = range(24, 65)


def signing_key(secret: str) -> bytes:
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) not in _KEY_BYTES:
        raise Invalid(
            "A signing secret is whsec_ and then 24 to 64 random bytes in Base64, such as the "
            "output of `openssl rand -base64 32`."
        )
    return key


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    content = f"{message_id}.{timestamp}.".encode() + body
    signature = base64.b64encode(hmac.digest(signing_key(secret), content, "sha256")).decode()
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature}",
    }
