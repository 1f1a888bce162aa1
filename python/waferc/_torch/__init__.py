"""PyTorch's graphs as StableHLO.

`tracer` runs a graph on fake tensors, and has `rules` write each ATen op through `writer`. `module` does that for what
`torch.export` gives, and `backend` for the graphs of `torch.compile`.
"""
