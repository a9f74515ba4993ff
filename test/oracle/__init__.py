"""Holds Snugfit's verdicts against OR-Tools CP-SAT. Run it with scripts/test-oracle."""
