"""The chat over Socket.IO and server-sent events."""
