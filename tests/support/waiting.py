import time


def wait_for(condition, seconds=60):
    """Polls until `condition()` is truthy, and returns what it gave."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s: {condition}"
        time.sleep(pause)
        pause = min(pause * 1.2, 0.1)  # A long wait leaves the processor to what it waits for.
    return result
