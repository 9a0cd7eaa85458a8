"""Posts a signed event to a webhook."""

from citewell_core.encryption import decrypt
from citewell_core.errors import Invalid
from citewell_core.installation import Installation
from citewell_core.integrations.notices import Notice
from citewell_core.integrations.records import Integration
from citewell_core.integrations.settings import IntegrationSettings
from citewell_core.integrations.signing import signed_headers


def post(installation: Installation, webhook: Integration, notice: Notice) -> None:
    """One attempt. Redirects are not followed, and the answer's body is never read."""
    from citewell_core.fetching.clients import explained, guarded_client

    if webhook.encrypted_secret is None:
        raise Invalid("Nothing is sent until the webhook has a signing secret.")
    secret = decrypt(installation, webhook.encrypted_secret)
    signature = signed_headers(secret, f"msg_{notice.id}", notice.body)
    headers = {"Content-Type": "application/json", **signature}
    seconds = installation.settings_of(IntegrationSettings).webhook_seconds
    with (
        explained(),
        guarded_client(installation, seconds=seconds, headers=headers) as client,
        client.stream("POST", webhook.url, content=notice.body) as answer,
    ):
        answer.raise_for_status()
