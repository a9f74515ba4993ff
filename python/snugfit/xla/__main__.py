"""Compares Snugfit's arena with XLA's, on the heaps of a dump."""

from snugfit._adapter_command import run_adapter

if __name__ == "__main__":
    run_adapter("xla", __doc__, "the dump's folder, or a file named *buffer-assignment.txt or *.hlo.pb")
