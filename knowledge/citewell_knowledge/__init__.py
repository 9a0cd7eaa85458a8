"""Bytes to blocks, chunks, vectors and ranked hits. Knows nothing of users or the database."""

import os

# Hugging Face's client reads this once, on import, and several libraries import it.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
