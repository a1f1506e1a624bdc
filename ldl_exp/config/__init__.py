"""From overrides to plain values, through Hydra."""
