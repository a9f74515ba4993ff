"""Embeds a memory plan in a TensorFlow Lite model, and measures its arena in TFLite Micro."""

from snugfit._adapter_command import run_adapter

if __name__ == "__main__":
    run_adapter("tflite", __doc__, "a .tflite model", "where to write it with the plan")
