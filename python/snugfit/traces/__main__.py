"""Plans one arena for the allocations that PyTorch recorded."""

from snugfit._adapter_command import run_adapter

if __name__ == "__main__":
    run_adapter("traces", __doc__, "a profiler trace, or a CUDA memory snapshot")
