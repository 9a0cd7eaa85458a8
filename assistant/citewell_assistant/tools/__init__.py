"""The built-in tools and sections. Each module here is found and loaded by itself."""
