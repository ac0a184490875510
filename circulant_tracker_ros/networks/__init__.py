"""The shipped networks, and the one place that loads and runs an ONNX file."""
