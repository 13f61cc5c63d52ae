# A cylinder that sheds vortices at Re 100: Schäfer and Turek's case 2D-2. Open flow.pvd in ParaView to watch them.
# The drag and lift coefficients are 20 times the force. Their published peaks are 3.227 and 0.987.
kind: cfd.flow
name: vortex street at Re 100
tags: [example]
spec:
  mesh: { file: meshes/cylinder.msh }
  fluid: { density: 1, viscosity: 0.001 }
  boundaries:
    - { group: inlet, type: velocity, velocity: ['4*1.5*y*(0.41-y)/0.41^2', 0] }
    - { group: outlet, type: outlet }
  time: { step: 0.0025, end: 6 }
  probes: [[0.15, 0.2], [0.25, 0.2]]
  forces: [cylinder]
  saveEvery: 20
