"""The measurements behind every figure in docs/. See docs/performance.md."""
