"""Web pages as sources: adding them, keeping them current, and searching live ones."""
