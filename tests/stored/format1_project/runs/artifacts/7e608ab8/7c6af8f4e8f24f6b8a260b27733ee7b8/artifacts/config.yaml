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
top_k: 5
group_by: []
measures: false
semantic_density_n: 8
save_model: true
compute:
  memory_mb: 512
  threads: null
tracking:
  enabled: true
  experiment: ldl_exp
  name: second
dataset:
  name: table
  form: Word
  features:
  - Lexeme
  - Person
  - Number
  - Tense
  feature_separator: ;
  frequency: null
  decimal: null
  filter: []
  kind: table
  path: verbs.csv
  encoding: utf-8-sig
  worksheet: null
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
  kind: widrow_hoff
  rate: null
  production_rate: null
  epochs: 10
  order: shuffled
  tokens: null
  events: null
  warm_start: runs/first
  curve_points: 10
split:
  kind: careful
  fraction: 0.1
