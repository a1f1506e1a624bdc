"""The mathematics of LDL. C is words x cues, S is words x dimensions; C F ≈ S and S G ≈ C."""
