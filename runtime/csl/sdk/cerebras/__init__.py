"""Stands in for the Python package of Cerebras's SDK, on waferc's interpreter of CSL."""
