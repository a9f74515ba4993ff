"""Plans one arena for the activations of an ONNX model."""

from snugfit._adapter_command import run_adapter

if __name__ == "__main__":
    run_adapter("onnx", __doc__, "an .onnx model")
