"""The ONNX view: `model` and `converter` are its two doors, and `graph` directs."""
