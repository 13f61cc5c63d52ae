# Wilson quarks on a lattice that needs a GPU.
kind: lattice.hmc
name: two flavours of Wilson quarks on 16^4
tags: [example, nf2]
seed: 1
spec:
  lattice: [16, 16, 16, 16]
  gauge: { action: wilson, beta: 5.6 }
  quarks:
    - { action: wilson, flavours: 2, kappa: 0.156 }
  integrator: { scheme: omelyan, steps: 16, length: 1 }
  solver: { method: bicgstab }
  thermalization: 400
  trajectories: 200
  saveEvery: 100
