# What `ldl-exp tune` searches by default for a `tuning.metric` that names no production algorithm.
# A key that the run does not use is skipped.
solver.ridge: {low: 0.001, high: 1000.0, log: true}
stimuli.rate: {low: 0.00001, high: 0.01, log: true}
solver.rate: {low: 0.001, high: 0.1, log: true}
