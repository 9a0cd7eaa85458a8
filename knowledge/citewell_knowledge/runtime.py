"""Opens models on ONNX Runtime."""

import os
from pathlib import Path
from typing import Any


def open_session(model: Path | bytes) -> Any:
    """Each run uses one thread, so that several texts can run side by side without padding."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the library loads.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would plan anew for every text length.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
