"""The sample programs, written as users of JAX, Flax and Optax write theirs."""
