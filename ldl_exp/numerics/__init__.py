"""Arrays, kernels and linear algebra. Nothing here knows about words."""
