"""Features and mentions from a frozen encoder. Only `training` and `torch_forward` need torch."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
