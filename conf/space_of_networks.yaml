# What `ldl-exp tune` adds to its default search under solver=deep and solver=fiddl.
solver.rate: {low: 0.0001, high: 0.01, log: true}
solver.hidden: [250, 500, 1000, 2000, [500, 500]]
