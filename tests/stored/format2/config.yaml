seed: 1
evaluate:
- train
- heldout
top_k: 5
group_by: []
measures: false
semantic_density_n: 8
save_model: true
dataset:
  kind: synthetic
  name: synthetic
  form: Word
  features:
  - Lexeme
  - Person
  - Number
  - Polarity
  - Tense
  - Extension
  - Voice
  feature_separator: ;
  frequency: Frequency
  decimal: null
  filter:
  - Voice=active
  - Polarity=positive
  - Extension=none
  variants: null
  lexemes: 1
cues:
  kind: letters
  column: null
  'n': 3
  separator: null
  bind_marks: true
semantics:
  kind: simulated
  dimensions: 12
  lexeme_sd: 4.0
  lexeme_mean_sd: 1.0
  inflection_sd: 4.0
  inflection_mean_sd: 1.0
  noise_sd: 1.0
solver:
  kind: endstate
  ridge: 0.02
scorer:
  kind: synthesis
split:
  kind: none
production:
  learn:
    kind: learn
    candidates: 2
    transitions: training
    budget: 1000000
    shortlist: 100
    threshold: 0.01
    tolerance: -0.1
    max_tolerated: 0
  build:
    kind: build
    candidates: 2
    transitions: training
    budget: 1000000
    shortlist: 100
    neighbors: 15
  beam:
    kind: beam
    candidates: 2
    width: 15
    hidden: 8
    epochs: null
    rerank: 1.0
compute:
  memory_mb: 512.0
  threads: null
tracking:
  enabled: false
  experiment: ldl_exp
  name: null
origin:
  dataset.sha256: 34c3789f8adb48b896f27cf24e003a8e23e411f42ddff71759047d3a6959ecb3
  version.code: cbe55261b86cd421
