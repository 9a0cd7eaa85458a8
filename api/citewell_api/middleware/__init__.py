"""What wraps every request. Plain ASGI, so that no stream is buffered."""
