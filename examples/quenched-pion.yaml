# A quenched chain that measures the pion correlator as it goes, and saves NERSC files.
kind: lattice.hmc
name: quenched pion on 4^3 x 8
tags: [example, quenched]
seed: 1
spec:
  lattice: [4, 4, 4, 8]
  gauge: { action: wilson, beta: 5.7 }
  thermalization: 100
  trajectories: 500
  saveEvery: 250
  saveFormat: nersc
  measure:
    - type: mesons
      every: 10
      quark: { action: wilson, kappa: 0.15 }
      solver: { method: bicgstab }
