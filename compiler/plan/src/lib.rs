//! Fuses kernels and gives each tensor a layout.
