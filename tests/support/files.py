"""Files for a synced folder."""


def write(path, text=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text or f"All about {path.stem}.")
