# Steady flow past a cylinder in a channel at Re 20: Schäfer and Turek's case 2D-1.
# The drag and lift coefficients, 5.5795 and 0.0106, are 500 times the force. The probes' pressures differ by 0.1175.
kind: cfd.flow
name: cylinder at Re 20
tags: [example]
spec:
  mesh: { file: meshes/cylinder.msh }
  fluid: { density: 1, viscosity: 0.001 }
  boundaries:
    - { group: inlet, type: velocity, velocity: ['4*0.3*y*(0.41-y)/0.41^2', 0] }
    - { group: outlet, type: outlet }
  time: steady
  probes: [[0.15, 0.2], [0.25, 0.2]]
  forces: [cylinder]
