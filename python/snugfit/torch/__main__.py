"""Plans one arena for the tensors of a program that PyTorch exported."""

from snugfit._adapter_command import run_adapter

if __name__ == "__main__":
    run_adapter("torch", __doc__, "a .pt2 file")
