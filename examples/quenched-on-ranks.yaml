# One chain on four devices, each with a quarter of the lattice. It needs MPI.
kind: lattice.hmc
name: quenched 8^3 x 16 on four ranks
tags: [example, quenched]
seed: 1
ranks: 4
spec:
  lattice: [8, 8, 8, 16]
  domains: [1, 1, 2, 2] # when absent, the split of least surface
  gauge: { action: iwasaki, beta: 2.3 }
  algorithm: heatbath
  thermalization: 20
  trajectories: 40
  measure:
    - { type: wilsonLoops, every: 5, maxR: 4, maxT: 4 }
    - { type: flow, every: 20, time: 1 }
