# What `ldl-exp tune` searches by default. A key is any setting or group. It takes a list of choices, or a range
# (low, high, and optionally log), which is of whole numbers if both ends are and the setting is not a fraction.
# Here, the keys of an algorithm that `production` leaves out are skipped.
production.learn.threshold: {low: 0.001, high: 0.2, log: true}
production.build.neighbors: {low: 2, high: 60, log: true}
production.beam.rerank: {low: 0.0, high: 4.0}
production.analogy.rerank: {low: 0.0, high: 4.0}
production.analogy.forms: {low: 1, high: 6}
