"""Chat model providers: their settings, their clients and one-shot requests to them."""
