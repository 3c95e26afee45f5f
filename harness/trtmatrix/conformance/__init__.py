"""ONNX's own operator cases, and what each target makes of them."""
