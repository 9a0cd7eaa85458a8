"""The OpenAI-compatible door, by which existing chat clients talk to agents."""
