defaults:
  - base
  - dataset: synthetic
  - cues: letter3
  - semantics: simulated
  - solver: endstate
  - production: [learn, build]
  - scorer: synthesis
  - split: auto
  - experiment: null
