seed: 1
evaluate:
- train
- heldout
production:
  learn:
    kind: learn
    threshold: 0.01
    max_tolerated: 0
    tolerance: -0.1
    transitions: training
    candidates: 2
    budget: 1000000
  build:
    kind: build
    neighbors: 15
    transitions: training
    candidates: 2
    budget: 1000000
  beam:
    kind: beam
    width: 15
    hidden: 8
    epochs: null
    rerank: 1.0
    candidates: 2
top_k: 5
group_by: []
measures: false
semantic_density_n: 8
save_model: true
compute:
  memory_mb: 512
  threads: null
tracking:
  enabled: false
  experiment: ldl_exp
  name: null
dataset:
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
  kind: synthetic
  lexemes: 1
cues:
  kind: letters
  'n': 3
  separator: null
  column: null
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
split:
  kind: none
