"""The doors: REST, Socket.IO, SSE and the web app."""
