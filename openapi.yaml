# Generated from the schemas by `npm run references`.
openapi: 3.1.0
info:
  title: Ergodic
  version: 0.1.0
  description: Runs simulations on GPUs, and stores what they measure.
  license:
    name: MIT
    identifier: MIT
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  schemas:
    Problem:
      type: object
      required:
        - type
        - title
        - status
        - detail
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
        errors:
          type: array
          items:
            type: object
            required:
              - message
            properties:
              field:
                type: string
              message:
                type: string
      title: Problem
    lattice.hmc:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - lattice.hmc
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - lattice
            - gauge
          properties:
            lattice:
              type: array
              items:
                type: integer
                minimum: 2
                maximum: 1024
              minItems: 4
              maxItems: 4
              description: Sites along x, y, z and t. Each that is periodic must be even.
            domains:
              type: array
              items:
                type: integer
                minimum: 1
                maximum: 512
              minItems: 4
              maxItems: 4
              description: How many domains the ranks make along x, y, z and t. When absent, or on another number of ranks,
                the split of least surface.
            flavourGroups:
              type: integer
              minimum: 1
              maximum: 512
              description: Divides the job’s ranks into this many groups, each of which holds the whole lattice and solves
                its share of the pairs of Wilson quarks. With fewer ranks, each is a group. By default 1.
            start:
              anyOf:
                - enum:
                    - cold
                    - hot
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      type: string
                      minLength: 1
                      description: A NERSC, ILDG, SciDAC, MILC or openQCD configuration.
                    lattice:
                      type: array
                      items:
                        type: integer
                        minimum: 2
                        maximum: 1024
                      minItems: 4
                      maxItems: 4
                      description: The size, for a file that does not state it.
                  additionalProperties: false
                  description: A gauge configuration in a file.
              description: The field of least action, random links, or a file. By default `hot`, or `cold` for the
                Schrödinger functional.
            boundary:
              enum:
                - periodic
                - open
                - schrodinger
              default: periodic
              description: In time. With `schrodinger` the fourth extent is T, and the slices are 0 to T.
            gauge:
              type: object
              required:
                - beta
              properties:
                action:
                  enum:
                    - wilson
                    - symanzik
                    - iwasaki
                  default: wilson
                  description: Plaquettes alone, or with rectangles of weight c₁ = −1/12 (`symanzik`) or −0.331 (`iwasaki`).
                beta:
                  type: number
                  minimum: 0
                  maximum: 1000000
                  description: β = 6/g².
                boundaryWeight:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                      maximum: 10
                    - enum:
                        - one-loop
                  default: 1
                  description: c_t of the Schrödinger functional, or c_G of open boundaries. `one-loop` is c_t = 1 + (−0.089 +
                    0.019141 N_f) g₀².
                eta:
                  type: number
                  minimum: -100
                  maximum: 100
                  description: η of the Schrödinger functional’s standard boundary fields. By default 0.
                nu:
                  type: number
                  minimum: -100
                  maximum: 100
                  description: ν of those fields. By default 0.
                phases:
                  type: object
                  required:
                    - first
                    - last
                  properties:
                    first:
                      type: array
                      items:
                        type: number
                        minimum: -100
                        maximum: 100
                        description: In radians.
                      minItems: 3
                      maxItems: 3
                      description: Three angles with the sum 0. The spatial links of slice 0 are diag exp(i · angle/L).
                    last:
                      type: array
                      items:
                        type: number
                        minimum: -100
                        maximum: 100
                        description: In radians.
                      minItems: 3
                      maxItems: 3
                      description: Three angles with the sum 0. The spatial links of slice T are diag exp(i · angle/L).
                  additionalProperties: false
                  description: Other boundary fields, in place of `eta` and `nu`. Zeros give no background field.
              additionalProperties: false
              description: The gauge part of the action.
            magneticFlux:
              type: number
              minimum: -1000000
              maximum: 1000000
              default: 0
              description: A uniform field along z, with eB = 6π · magneticFlux/(N_x N_y). It may be fractional.
            quarks:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - kappa
                    properties:
                      action:
                        enum:
                          - wilson
                        default: wilson
                        description: The quark action.
                      kappa:
                        type: number
                        exclusiveMinimum: 0
                        maximum: 1
                        description: The hopping parameter κ.
                      csw:
                        type: number
                        minimum: 0
                        maximum: 100
                        default: 0
                        description: The clover coefficient.
                      twistedMass:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: μ in the term 2iκμγ5.
                      timeBoundary:
                        enum:
                          - antiperiodic
                          - periodic
                        default: antiperiodic
                        description: The quark’s boundary in time, on a periodic lattice.
                      theta:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: Each forward hop in space carries exp(iθ/L).
                      boundaryWeight:
                        anyOf:
                          - type: number
                            exclusiveMinimum: 0
                            maximum: 10
                          - enum:
                              - one-loop
                        default: 1
                        description: c̃_t, on the slices next to an open or Schrödinger boundary.
                      flavours:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 2
                        description: Degenerate flavours.
                      timeScale:
                        type: integer
                        minimum: 0
                        default: 0
                        description: 0 is the outermost scale, 1 is `integrator.inner[0]`, and so on.
                      hasenbusch:
                        type: array
                        items:
                          type: object
                          required:
                            - shift
                          properties:
                            shift:
                              type: number
                              exclusiveMinimum: 0
                              description: ρ in the heavier operator M̂ + ρ.
                            timeScale:
                              type: integer
                              minimum: 0
                              default: 0
                              description: 0 is the outermost scale, 1 is `integrator.inner[0]`, and so on.
                          additionalProperties: false
                        maxItems: 8
                        default: []
                        description: Splits the determinant of each pair at these heavier operators, by rising shift.
                      rational:
                        type: object
                        properties:
                          range:
                            type: array
                            items:
                              type: number
                              minimum: 1e-15
                              maximum: 1000000000
                              description: One end of the range.
                            minItems: 2
                            maxItems: 2
                            description: The lowest and the highest eigenvalue for which the approximation holds. An eigenvalue outside
                              stops the job.
                          tolerance:
                            type: number
                            minimum: 1e-13
                            maximum: 0.000001
                            default: 1e-11
                            description: The largest relative error of the approximations in the action and the heatbath.
                          forceTolerance:
                            type: number
                            minimum: 1e-13
                            maximum: 0.01
                            default: 0.000001
                            description: The same in the force, where errors only lower the acceptance.
                          pseudofermions:
                            type: integer
                            minimum: 1
                            maximum: 16
                            default: 1
                            description: The determinant is shared among at least this many. More give smaller forces, at one solve each.
                        additionalProperties: false
                        description: "For an odd flavour. Its range is that of M̂M̂†: by default from 1e-6 to well above the usual
                          top."
                    additionalProperties: false
                  - type: object
                    required:
                      - action
                      - mass
                    properties:
                      action:
                        enum:
                          - staggered
                        description: The quark action.
                      mass:
                        type: number
                        exclusiveMinimum: 0
                        description: The bare mass, in lattice units.
                        maximum: 1000
                      imaginaryMu:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                      charge:
                        type: number
                        minimum: -100
                        maximum: 100
                        default: 0
                        description: In units of e.
                      timeBoundary:
                        enum:
                          - antiperiodic
                          - periodic
                        default: antiperiodic
                        description: The quark’s boundary in time, on a periodic lattice.
                      stout:
                        type: object
                        required:
                          - steps
                          - rho
                        properties:
                          steps:
                            type: integer
                            minimum: 0
                            maximum: 16
                            description: Of smearing.
                          rho:
                            type: number
                            minimum: 0
                            maximum: 1
                            description: The weight of each staple.
                        additionalProperties: false
                        description: Smears the links that the quark feels.
                      flavours:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 2
                        description: Degenerate flavours.
                      timeScale:
                        type: integer
                        minimum: 0
                        default: 0
                        description: 0 is the outermost scale, 1 is `integrator.inner[0]`, and so on.
                      rational:
                        type: object
                        properties:
                          range:
                            type: array
                            items:
                              type: number
                              minimum: 1e-15
                              maximum: 1000000000
                              description: One end of the range.
                            minItems: 2
                            maxItems: 2
                            description: The lowest and the highest eigenvalue for which the approximation holds. An eigenvalue outside
                              stops the job.
                          tolerance:
                            type: number
                            minimum: 1e-13
                            maximum: 0.000001
                            default: 1e-11
                            description: The largest relative error of the approximations in the action and the heatbath.
                          forceTolerance:
                            type: number
                            minimum: 1e-13
                            maximum: 0.01
                            default: 0.000001
                            description: The same in the force, where errors only lower the acceptance.
                          pseudofermions:
                            type: integer
                            minimum: 1
                            maximum: 16
                            default: 1
                            description: The determinant is shared among at least this many. More give smaller forces, at one solve each.
                        additionalProperties: false
                        default: {}
                        description: For flavours that are no multiple of 4. Its range is that of M†M, and by default m² to m² + 16,
                          which always holds.
                    additionalProperties: false
              maxItems: 16
              default: []
              description: The sea quarks. None means quenched.
            algorithm:
              enum:
                - hmc
                - heatbath
              default: hmc
              description: Without quarks, `heatbath` is much the faster. It uses no `integrator`.
            heatbath:
              type: object
              properties:
                sweeps:
                  type: integer
                  minimum: 1
                  maximum: 1000
                  default: 1
                  description: Of the heatbath, in one step.
                overrelaxation:
                  type: integer
                  minimum: 0
                  maximum: 100
                  default: 4
                  description: Sweeps of overrelaxation after each of those.
              additionalProperties: false
              description: "With `algorithm: heatbath`."
            integrator:
              type: object
              properties:
                scheme:
                  enum:
                    - omelyan
                    - leapfrog
                    - omelyan4
                  default: omelyan
                  description: Of the outermost time scale. `omelyan4` is of fourth order, and the others of second.
                steps:
                  type: integer
                  minimum: 1
                  maximum: 100000
                  description: In a trajectory. By default n · length · (V/4⁴)^⅛, where n is 10 for `omelyan`, 25 for `leapfrog`
                    and 4 for `omelyan4`.
                length:
                  type: number
                  exclusiveMinimum: 0
                  maximum: 100
                  default: 1
                  description: Of a trajectory.
                inner:
                  type: array
                  items:
                    type: object
                    required:
                      - steps
                    properties:
                      scheme:
                        enum:
                          - omelyan
                          - leapfrog
                          - omelyan4
                        description: By default, that of the outermost scale.
                      steps:
                        type: integer
                        minimum: 1
                        maximum: 1000
                        description: For each link update of the scale above.
                    additionalProperties: false
                  maxItems: 4
                  description: Finer time scales; the gauge force is on the last. By default one of 2 steps with quarks, or 1
                    for `omelyan4`, and none without.
                targetAcceptance:
                  type: number
                  minimum: 0.3
                  maximum: 0.99
                  description: Tunes `steps` to this acceptance during thermalisation, and then keeps them.
                precision:
                  enum:
                    - double
                    - single
                  default: double
                  description: Of forces and link updates. Energies are always in double.
                reversibilityEvery:
                  type: integer
                  maximum: 1000000000
                  minimum: 0
                  description: Steps between trajectories that are also followed back, to check that they return. By default 100
                    in single precision, and 0, which is never, in double.
              additionalProperties: false
              default: {}
              description: The molecular dynamics.
            solver:
              type: object
              properties:
                method:
                  enum:
                    - cg
                    - bicgstab
                    - schwarz
                  default: cg
                  description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                    mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                schwarz:
                  type: object
                  properties:
                    block:
                      type: array
                      items:
                        type: integer
                        minimum: 2
                        maximum: 1024
                        multipleOf: 2
                      minItems: 4
                      maxItems: 4
                      description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                    overlap:
                      type: integer
                      minimum: 0
                      maximum: 8
                      multipleOf: 2
                      default: 2
                      description: "The sites by which a block is widened on each side: an even number."
                    sweeps:
                      type: integer
                      minimum: 1
                      maximum: 100
                      default: 12
                      description: Of the solver within the blocks. Each is two hops.
                    restart:
                      type: integer
                      minimum: 1
                      maximum: 128
                      default: 16
                      description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                  additionalProperties: false
                  description: "With `method: schwarz`."
                precision:
                  enum:
                    - mixed
                    - half
                    - single
                    - double
                  default: mixed
                  description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                    The residual is always checked in double."
                maxIterations:
                  type: integer
                  minimum: 1
                  maximum: 10000000
                  default: 20000
                  description: A solve that needs more fails the job.
                tolerance:
                  type: number
                  minimum: 1e-15
                  maximum: 0.000001
                  default: 1e-12
                  description: The true relative residual of each solve in the action. At most 1e-6, as errors here bias the
                    ensemble; on webgpu, at least 1e-12.
                forceTolerance:
                  type: number
                  minimum: 1e-15
                  maximum: 0.1
                  description: "The same in the force, where errors only lower the acceptance. By default 1e-9, or 1e-6 with
                    `integrator.precision: single`."
              additionalProperties: false
              default: {}
              description: For the sea quarks.
            thermalization:
              type: integer
              maximum: 1000000000
              minimum: 0
              default: 0
              description: Trajectories that averages leave out.
            skipMetropolis:
              type: integer
              maximum: 1000000000
              minimum: 0
              description: The first trajectories of thermalisation that are accepted whatever their ΔH, as far from
                equilibrium none would be. By default half of them, at most 10, and none from a file.
            trajectories:
              type: integer
              maximum: 1000000000
              minimum: 1
              default: 100
              description: After thermalisation.
            saveEvery:
              type: integer
              maximum: 1000000000
              minimum: 1
              description: Trajectories between saved configurations. When absent, only the last is saved.
            saveFormat:
              enum:
                - ildg
                - nersc
              default: ildg
              description: Of saved configurations.
            measure:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - type
                      - quark
                    properties:
                      type:
                        enum:
                          - mesons
                        description: Correlators of the local mesons and the nucleon, by time slice.
                      quark:
                        anyOf:
                          - type: object
                            required:
                              - kappa
                            properties:
                              action:
                                enum:
                                  - wilson
                                default: wilson
                                description: The quark action.
                              kappa:
                                type: number
                                exclusiveMinimum: 0
                                maximum: 1
                                description: The hopping parameter κ.
                              csw:
                                type: number
                                minimum: 0
                                maximum: 100
                                default: 0
                                description: The clover coefficient.
                              twistedMass:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: μ in the term 2iκμγ5.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              theta:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: Each forward hop in space carries exp(iθ/L).
                              boundaryWeight:
                                anyOf:
                                  - type: number
                                    exclusiveMinimum: 0
                                    maximum: 10
                                  - enum:
                                      - one-loop
                                default: 1
                                description: c̃_t, on the slices next to an open or Schrödinger boundary.
                            additionalProperties: false
                            description: A Wilson quark.
                          - type: object
                            required:
                              - action
                              - mass
                            properties:
                              action:
                                enum:
                                  - staggered
                                description: The quark action.
                              mass:
                                type: number
                                exclusiveMinimum: 0
                                description: The bare mass, in lattice units.
                                maximum: 1000
                              imaginaryMu:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                              charge:
                                type: number
                                minimum: -100
                                maximum: 100
                                default: 0
                                description: In units of e.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              stout:
                                type: object
                                required:
                                  - steps
                                  - rho
                                properties:
                                  steps:
                                    type: integer
                                    minimum: 0
                                    maximum: 16
                                    description: Of smearing.
                                  rho:
                                    type: number
                                    minimum: 0
                                    maximum: 1
                                    description: The weight of each staple.
                                additionalProperties: false
                                description: Smears the links that the quark feels.
                            additionalProperties: false
                            description: A staggered quark.
                        description: The valence quark.
                      channels:
                        type: array
                        items:
                          enum:
                            - pion
                            - pion2
                            - rho
                            - rho2
                            - a0
                            - a1
                            - b1
                            - axialPion
                            - nucleon
                        minItems: 1
                        uniqueItems: true
                        description: By default all that the quark has. They share their solves.
                      source:
                        type: object
                        properties:
                          shape:
                            enum:
                              - point
                              - smeared
                              - gaussian
                              - wall
                            default: point
                            description: "`smeared` is gauge covariant. `gaussian` and `wall` are set in Coulomb gauge."
                          radius:
                            type: number
                            minimum: 0.01
                            maximum: 20
                            description: r in the profile exp(−x²/r²), in lattice units.
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 10000
                            description: Of smearing. By default 3r², or a quarter of that for a staggered quark.
                          positions:
                            type: array
                            items:
                              type: array
                              items:
                                type: integer
                                minimum: 0
                                maximum: 1024
                              minItems: 4
                              maxItems: 4
                            minItems: 1
                            maxItems: 256
                            description: Each is x, y, z, t, and their correlators are averaged. By default the origin, or with boundaries
                              t = 1.
                        additionalProperties: false
                        default: {}
                        description: Where the quarks start.
                      sink:
                        type: object
                        properties:
                          shape:
                            enum:
                              - point
                              - smeared
                            default: point
                            description: As for the source.
                          radius:
                            type: number
                            minimum: 0.01
                            maximum: 20
                            description: r in the profile exp(−x²/r²), in lattice units.
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 10000
                            description: Of smearing. By default 3r², or a quarter of that for a staggered quark.
                        additionalProperties: false
                        default: {}
                        description: Where the quarks end.
                      fit:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 1024
                        minItems: 2
                        maxItems: 2
                        description: The first and last time of the fits for masses. By default T/4 and T/2.
                      nucleonFit:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 1024
                        minItems: 2
                        maxItems: 2
                        description: The same for the nucleon. By default `fit` if that is given, or else T/4 and 3T/8.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-14
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - pcac
                        description: The Schrödinger functional’s correlators f_A, f_P and f₁, and the PCAC mass.
                      quark:
                        type: object
                        required:
                          - kappa
                        properties:
                          action:
                            enum:
                              - wilson
                            default: wilson
                            description: The quark action.
                          kappa:
                            type: number
                            exclusiveMinimum: 0
                            maximum: 1
                            description: The hopping parameter κ.
                          csw:
                            type: number
                            minimum: 0
                            maximum: 100
                            default: 0
                            description: The clover coefficient.
                          twistedMass:
                            type: number
                            minimum: -1000
                            maximum: 1000
                            default: 0
                            description: μ in the term 2iκμγ5.
                          timeBoundary:
                            enum:
                              - antiperiodic
                              - periodic
                            default: antiperiodic
                            description: The quark’s boundary in time, on a periodic lattice.
                          theta:
                            type: number
                            minimum: -1000
                            maximum: 1000
                            default: 0
                            description: Each forward hop in space carries exp(iθ/L).
                          boundaryWeight:
                            anyOf:
                              - type: number
                                exclusiveMinimum: 0
                                maximum: 10
                              - enum:
                                  - one-loop
                            default: 1
                            description: c̃_t, on the slices next to an open or Schrödinger boundary.
                        additionalProperties: false
                        description: The valence quark. By default the sea quark.
                      cA:
                        type: number
                        minimum: -10
                        maximum: 10
                        default: 0
                        description: Improves the axial current in the mass.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-12
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                      - quark
                    properties:
                      type:
                        enum:
                          - condensate
                        description: The chiral condensate and the quark number, by noise.
                      quark:
                        anyOf:
                          - type: object
                            required:
                              - kappa
                            properties:
                              action:
                                enum:
                                  - wilson
                                default: wilson
                                description: The quark action.
                              kappa:
                                type: number
                                exclusiveMinimum: 0
                                maximum: 1
                                description: The hopping parameter κ.
                              csw:
                                type: number
                                minimum: 0
                                maximum: 100
                                default: 0
                                description: The clover coefficient.
                              twistedMass:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: μ in the term 2iκμγ5.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              theta:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: Each forward hop in space carries exp(iθ/L).
                              boundaryWeight:
                                anyOf:
                                  - type: number
                                    exclusiveMinimum: 0
                                    maximum: 10
                                  - enum:
                                      - one-loop
                                default: 1
                                description: c̃_t, on the slices next to an open or Schrödinger boundary.
                            additionalProperties: false
                            description: A Wilson quark.
                          - type: object
                            required:
                              - action
                              - mass
                            properties:
                              action:
                                enum:
                                  - staggered
                                description: The quark action.
                              mass:
                                type: number
                                exclusiveMinimum: 0
                                description: The bare mass, in lattice units.
                                maximum: 1000
                              imaginaryMu:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                              charge:
                                type: number
                                minimum: -100
                                maximum: 100
                                default: 0
                                description: In units of e.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              stout:
                                type: object
                                required:
                                  - steps
                                  - rho
                                properties:
                                  steps:
                                    type: integer
                                    minimum: 0
                                    maximum: 16
                                    description: Of smearing.
                                  rho:
                                    type: number
                                    minimum: 0
                                    maximum: 1
                                    description: The weight of each staple.
                                additionalProperties: false
                                description: Smears the links that the quark feels.
                            additionalProperties: false
                            description: A staggered quark.
                        description: The valence quark.
                      vectors:
                        type: integer
                        minimum: 2
                        maximum: 10000
                        default: 8
                        description: Noise vectors for each quark. Each costs one solve.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-9
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - fluxDerivative
                        description: ∂S/∂magneticFlux of the sea quarks, by noise. A chain with a charged quark measures it unasked.
                      vectors:
                        type: integer
                        minimum: 2
                        maximum: 10000
                        default: 8
                        description: Noise vectors for each quark. Each costs one solve.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-9
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - flow
                        description: The energy density and the topological charge along the gradient flow.
                      action:
                        enum:
                          - wilson
                          - symanzik
                        default: wilson
                        description: Whose gradient the links follow.
                      step:
                        type: number
                        minimum: 0.0001
                        default: 0.02
                        description: Of the integration. It is shortened where `time` holds no whole number of strides.
                      time:
                        type: number
                        exclusiveMinimum: 0
                        description: The last flow time, t/a².
                        maximum: 10000
                        default: 2
                      stride:
                        type: integer
                        minimum: 1
                        maximum: 1000000
                        description: Steps between measurements. By default the fewest that leave 500 of those after t = 0.
                      margin:
                        type: integer
                        minimum: 1
                        maximum: 512
                        description: With boundaries in time, the slices left out at each end. By default a quarter of the time
                          extent, and at least 1.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                      - maxR
                      - maxT
                    properties:
                      type:
                        enum:
                          - wilsonLoops
                        description: Rectangular loops, R along an axis in space by T in time.
                      maxR:
                        type: integer
                        minimum: 1
                        maximum: 64
                        description: The longest side in space.
                      maxT:
                        type: integer
                        minimum: 1
                        maximum: 64
                        description: The longest side in time.
                      stout:
                        type: object
                        required:
                          - steps
                          - rho
                        properties:
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 1000
                            description: Of smearing.
                          rho:
                            type: number
                            exclusiveMinimum: 0
                            description: The weight of each of the four staples.
                            maximum: 0.16666666666666666
                        additionalProperties: false
                        description: Smears the links in space, within each time slice.
                      fit:
                        type: array
                        items:
                          type: integer
                          minimum: 1
                        minItems: 2
                        maxItems: 2
                        description: The first and last T of the fits for the potential. By default from half of `maxT` to `maxT`.
                      margin:
                        type: integer
                        minimum: 1
                        maximum: 512
                        description: With boundaries in time, the slices left out at each end. By default a quarter of the time
                          extent, and at least 1.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - coupling
                        description: ∂S/∂η and the coupling of the Schrödinger functional. With the standard boundary fields a chain
                          measures it unasked.
                      vectors:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 1
                        description: Noise vectors for each clover quark of the sea.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-10
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      every:
                        type: integer
                        maximum: 1000000000
                        minimum: 1
                        default: 1
                        description: Trajectories between measurements.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
              maxItems: 20
              default: []
              description: Made after thermalisation.
          additionalProperties: false
      additionalProperties: false
      title: lattice.hmc
      description: "Generates SU(3) gauge configurations: quenched, or with Wilson, clover or staggered quarks."
    lattice.measure:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - lattice.measure
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          properties:
            configuration:
              type: object
              required:
                - file
              properties:
                file:
                  type: string
                  minLength: 1
                  description: A NERSC, ILDG, SciDAC, MILC or openQCD configuration.
                lattice:
                  type: array
                  items:
                    type: integer
                    minimum: 2
                    maximum: 1024
                  minItems: 4
                  maxItems: 4
                  description: The size, for a file that does not state it.
              additionalProperties: false
              description: A gauge configuration in a file.
            ensemble:
              type: string
              pattern: ^[0-9a-f]{64}$
              description: The id of a stored ensemble, in place of `configuration`.
            work:
              type: object
              required:
                - theory
                - alreadyMeasured
                - configurations
              properties:
                theory:
                  type: object
                  properties: {}
                  description: The ensemble's lattice and action.
                alreadyMeasured:
                  type: integer
                  description: The configurations that are skipped.
                configurations:
                  type: array
                  items:
                    type: object
                    required:
                      - chainId
                      - step
                      - file
                      - skip
                    properties:
                      chainId:
                        type: string
                        description: Its chain.
                      step:
                        type: integer
                        description: Its step in that chain.
                      file:
                        type: string
                        description: Its file.
                      skip:
                        type: array
                        items:
                          type: string
                        description: The measurements that it already has.
                    additionalProperties: false
                  description: One for each step.
              additionalProperties: false
              description: What is left to measure in `ensemble`. The service writes it at each submission.
            boundary:
              enum:
                - periodic
                - open
                - schrodinger
              description: Of `configuration`. By default it is periodic.
            gauge:
              type: object
              required:
                - beta
              properties:
                action:
                  enum:
                    - wilson
                    - symanzik
                    - iwasaki
                  default: wilson
                  description: Plaquettes alone, or with rectangles of weight c₁ = −1/12 (`symanzik`) or −0.331 (`iwasaki`).
                beta:
                  type: number
                  minimum: 0
                  maximum: 1000000
                  description: β = 6/g².
                boundaryWeight:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                      maximum: 10
                    - enum:
                        - one-loop
                  default: 1
                  description: c_t of the Schrödinger functional, or c_G of open boundaries. `one-loop` is c_t = 1 + (−0.089 +
                    0.019141 N_f) g₀².
                eta:
                  type: number
                  minimum: -100
                  maximum: 100
                  description: η of the Schrödinger functional’s standard boundary fields. By default 0.
                nu:
                  type: number
                  minimum: -100
                  maximum: 100
                  description: ν of those fields. By default 0.
                phases:
                  type: object
                  required:
                    - first
                    - last
                  properties:
                    first:
                      type: array
                      items:
                        type: number
                        minimum: -100
                        maximum: 100
                        description: In radians.
                      minItems: 3
                      maxItems: 3
                      description: Three angles with the sum 0. The spatial links of slice 0 are diag exp(i · angle/L).
                    last:
                      type: array
                      items:
                        type: number
                        minimum: -100
                        maximum: 100
                        description: In radians.
                      minItems: 3
                      maxItems: 3
                      description: Three angles with the sum 0. The spatial links of slice T are diag exp(i · angle/L).
                  additionalProperties: false
                  description: Other boundary fields, in place of `eta` and `nu`. Zeros give no background field.
              additionalProperties: false
              description: The gauge part of the action.
            quarks:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - kappa
                    properties:
                      action:
                        enum:
                          - wilson
                        default: wilson
                        description: The quark action.
                      kappa:
                        type: number
                        exclusiveMinimum: 0
                        maximum: 1
                        description: The hopping parameter κ.
                      csw:
                        type: number
                        minimum: 0
                        maximum: 100
                        default: 0
                        description: The clover coefficient.
                      twistedMass:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: μ in the term 2iκμγ5.
                      timeBoundary:
                        enum:
                          - antiperiodic
                          - periodic
                        default: antiperiodic
                        description: The quark’s boundary in time, on a periodic lattice.
                      theta:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: Each forward hop in space carries exp(iθ/L).
                      boundaryWeight:
                        anyOf:
                          - type: number
                            exclusiveMinimum: 0
                            maximum: 10
                          - enum:
                              - one-loop
                        default: 1
                        description: c̃_t, on the slices next to an open or Schrödinger boundary.
                      flavours:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 2
                        description: Degenerate flavours.
                    additionalProperties: false
                  - type: object
                    required:
                      - action
                      - mass
                    properties:
                      action:
                        enum:
                          - staggered
                        description: The quark action.
                      mass:
                        type: number
                        exclusiveMinimum: 0
                        description: The bare mass, in lattice units.
                        maximum: 1000
                      imaginaryMu:
                        type: number
                        minimum: -1000
                        maximum: 1000
                        default: 0
                        description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                      charge:
                        type: number
                        minimum: -100
                        maximum: 100
                        default: 0
                        description: In units of e.
                      timeBoundary:
                        enum:
                          - antiperiodic
                          - periodic
                        default: antiperiodic
                        description: The quark’s boundary in time, on a periodic lattice.
                      stout:
                        type: object
                        required:
                          - steps
                          - rho
                        properties:
                          steps:
                            type: integer
                            minimum: 0
                            maximum: 16
                            description: Of smearing.
                          rho:
                            type: number
                            minimum: 0
                            maximum: 1
                            description: The weight of each staple.
                        additionalProperties: false
                        description: Smears the links that the quark feels.
                      flavours:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 2
                        description: Degenerate flavours.
                    additionalProperties: false
              maxItems: 16
              description: The sea quarks of `configuration`, for the derivatives of its action.
            magneticFlux:
              type: number
              minimum: -1000000
              maximum: 1000000
              description: The field that charged quarks feel on `configuration`.
            domains:
              type: array
              items:
                type: integer
                minimum: 1
                maximum: 512
              minItems: 4
              maxItems: 4
              description: How many domains the ranks make along x, y, z and t. When absent, or on another number of ranks,
                the split of least surface.
            measure:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - type
                      - quark
                    properties:
                      type:
                        enum:
                          - mesons
                        description: Correlators of the local mesons and the nucleon, by time slice.
                      quark:
                        anyOf:
                          - type: object
                            required:
                              - kappa
                            properties:
                              action:
                                enum:
                                  - wilson
                                default: wilson
                                description: The quark action.
                              kappa:
                                type: number
                                exclusiveMinimum: 0
                                maximum: 1
                                description: The hopping parameter κ.
                              csw:
                                type: number
                                minimum: 0
                                maximum: 100
                                default: 0
                                description: The clover coefficient.
                              twistedMass:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: μ in the term 2iκμγ5.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              theta:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: Each forward hop in space carries exp(iθ/L).
                              boundaryWeight:
                                anyOf:
                                  - type: number
                                    exclusiveMinimum: 0
                                    maximum: 10
                                  - enum:
                                      - one-loop
                                default: 1
                                description: c̃_t, on the slices next to an open or Schrödinger boundary.
                            additionalProperties: false
                            description: A Wilson quark.
                          - type: object
                            required:
                              - action
                              - mass
                            properties:
                              action:
                                enum:
                                  - staggered
                                description: The quark action.
                              mass:
                                type: number
                                exclusiveMinimum: 0
                                description: The bare mass, in lattice units.
                                maximum: 1000
                              imaginaryMu:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                              charge:
                                type: number
                                minimum: -100
                                maximum: 100
                                default: 0
                                description: In units of e.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              stout:
                                type: object
                                required:
                                  - steps
                                  - rho
                                properties:
                                  steps:
                                    type: integer
                                    minimum: 0
                                    maximum: 16
                                    description: Of smearing.
                                  rho:
                                    type: number
                                    minimum: 0
                                    maximum: 1
                                    description: The weight of each staple.
                                additionalProperties: false
                                description: Smears the links that the quark feels.
                            additionalProperties: false
                            description: A staggered quark.
                        description: The valence quark.
                      channels:
                        type: array
                        items:
                          enum:
                            - pion
                            - pion2
                            - rho
                            - rho2
                            - a0
                            - a1
                            - b1
                            - axialPion
                            - nucleon
                        minItems: 1
                        uniqueItems: true
                        description: By default all that the quark has. They share their solves.
                      source:
                        type: object
                        properties:
                          shape:
                            enum:
                              - point
                              - smeared
                              - gaussian
                              - wall
                            default: point
                            description: "`smeared` is gauge covariant. `gaussian` and `wall` are set in Coulomb gauge."
                          radius:
                            type: number
                            minimum: 0.01
                            maximum: 20
                            description: r in the profile exp(−x²/r²), in lattice units.
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 10000
                            description: Of smearing. By default 3r², or a quarter of that for a staggered quark.
                          positions:
                            type: array
                            items:
                              type: array
                              items:
                                type: integer
                                minimum: 0
                                maximum: 1024
                              minItems: 4
                              maxItems: 4
                            minItems: 1
                            maxItems: 256
                            description: Each is x, y, z, t, and their correlators are averaged. By default the origin, or with boundaries
                              t = 1.
                        additionalProperties: false
                        default: {}
                        description: Where the quarks start.
                      sink:
                        type: object
                        properties:
                          shape:
                            enum:
                              - point
                              - smeared
                            default: point
                            description: As for the source.
                          radius:
                            type: number
                            minimum: 0.01
                            maximum: 20
                            description: r in the profile exp(−x²/r²), in lattice units.
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 10000
                            description: Of smearing. By default 3r², or a quarter of that for a staggered quark.
                        additionalProperties: false
                        default: {}
                        description: Where the quarks end.
                      fit:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 1024
                        minItems: 2
                        maxItems: 2
                        description: The first and last time of the fits for masses. By default T/4 and T/2.
                      nucleonFit:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 1024
                        minItems: 2
                        maxItems: 2
                        description: The same for the nucleon. By default `fit` if that is given, or else T/4 and 3T/8.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-14
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - pcac
                        description: The Schrödinger functional’s correlators f_A, f_P and f₁, and the PCAC mass.
                      quark:
                        type: object
                        required:
                          - kappa
                        properties:
                          action:
                            enum:
                              - wilson
                            default: wilson
                            description: The quark action.
                          kappa:
                            type: number
                            exclusiveMinimum: 0
                            maximum: 1
                            description: The hopping parameter κ.
                          csw:
                            type: number
                            minimum: 0
                            maximum: 100
                            default: 0
                            description: The clover coefficient.
                          twistedMass:
                            type: number
                            minimum: -1000
                            maximum: 1000
                            default: 0
                            description: μ in the term 2iκμγ5.
                          timeBoundary:
                            enum:
                              - antiperiodic
                              - periodic
                            default: antiperiodic
                            description: The quark’s boundary in time, on a periodic lattice.
                          theta:
                            type: number
                            minimum: -1000
                            maximum: 1000
                            default: 0
                            description: Each forward hop in space carries exp(iθ/L).
                          boundaryWeight:
                            anyOf:
                              - type: number
                                exclusiveMinimum: 0
                                maximum: 10
                              - enum:
                                  - one-loop
                            default: 1
                            description: c̃_t, on the slices next to an open or Schrödinger boundary.
                        additionalProperties: false
                        description: The valence quark. By default the sea quark.
                      cA:
                        type: number
                        minimum: -10
                        maximum: 10
                        default: 0
                        description: Improves the axial current in the mass.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-12
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                      - quark
                    properties:
                      type:
                        enum:
                          - condensate
                        description: The chiral condensate and the quark number, by noise.
                      quark:
                        anyOf:
                          - type: object
                            required:
                              - kappa
                            properties:
                              action:
                                enum:
                                  - wilson
                                default: wilson
                                description: The quark action.
                              kappa:
                                type: number
                                exclusiveMinimum: 0
                                maximum: 1
                                description: The hopping parameter κ.
                              csw:
                                type: number
                                minimum: 0
                                maximum: 100
                                default: 0
                                description: The clover coefficient.
                              twistedMass:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: μ in the term 2iκμγ5.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              theta:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: Each forward hop in space carries exp(iθ/L).
                              boundaryWeight:
                                anyOf:
                                  - type: number
                                    exclusiveMinimum: 0
                                    maximum: 10
                                  - enum:
                                      - one-loop
                                default: 1
                                description: c̃_t, on the slices next to an open or Schrödinger boundary.
                            additionalProperties: false
                            description: A Wilson quark.
                          - type: object
                            required:
                              - action
                              - mass
                            properties:
                              action:
                                enum:
                                  - staggered
                                description: The quark action.
                              mass:
                                type: number
                                exclusiveMinimum: 0
                                description: The bare mass, in lattice units.
                                maximum: 1000
                              imaginaryMu:
                                type: number
                                minimum: -1000
                                maximum: 1000
                                default: 0
                                description: θ = μ/iT. Each forward hop in time carries exp(iθ/N_t).
                              charge:
                                type: number
                                minimum: -100
                                maximum: 100
                                default: 0
                                description: In units of e.
                              timeBoundary:
                                enum:
                                  - antiperiodic
                                  - periodic
                                default: antiperiodic
                                description: The quark’s boundary in time, on a periodic lattice.
                              stout:
                                type: object
                                required:
                                  - steps
                                  - rho
                                properties:
                                  steps:
                                    type: integer
                                    minimum: 0
                                    maximum: 16
                                    description: Of smearing.
                                  rho:
                                    type: number
                                    minimum: 0
                                    maximum: 1
                                    description: The weight of each staple.
                                additionalProperties: false
                                description: Smears the links that the quark feels.
                            additionalProperties: false
                            description: A staggered quark.
                        description: The valence quark.
                      vectors:
                        type: integer
                        minimum: 2
                        maximum: 10000
                        default: 8
                        description: Noise vectors for each quark. Each costs one solve.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-9
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - fluxDerivative
                        description: ∂S/∂magneticFlux of the sea quarks, by noise. A chain with a charged quark measures it unasked.
                      vectors:
                        type: integer
                        minimum: 2
                        maximum: 10000
                        default: 8
                        description: Noise vectors for each quark. Each costs one solve.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-9
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - flow
                        description: The energy density and the topological charge along the gradient flow.
                      action:
                        enum:
                          - wilson
                          - symanzik
                        default: wilson
                        description: Whose gradient the links follow.
                      step:
                        type: number
                        minimum: 0.0001
                        default: 0.02
                        description: Of the integration. It is shortened where `time` holds no whole number of strides.
                      time:
                        type: number
                        exclusiveMinimum: 0
                        description: The last flow time, t/a².
                        maximum: 10000
                        default: 2
                      stride:
                        type: integer
                        minimum: 1
                        maximum: 1000000
                        description: Steps between measurements. By default the fewest that leave 500 of those after t = 0.
                      margin:
                        type: integer
                        minimum: 1
                        maximum: 512
                        description: With boundaries in time, the slices left out at each end. By default a quarter of the time
                          extent, and at least 1.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                      - maxR
                      - maxT
                    properties:
                      type:
                        enum:
                          - wilsonLoops
                        description: Rectangular loops, R along an axis in space by T in time.
                      maxR:
                        type: integer
                        minimum: 1
                        maximum: 64
                        description: The longest side in space.
                      maxT:
                        type: integer
                        minimum: 1
                        maximum: 64
                        description: The longest side in time.
                      stout:
                        type: object
                        required:
                          - steps
                          - rho
                        properties:
                          steps:
                            type: integer
                            minimum: 1
                            maximum: 1000
                            description: Of smearing.
                          rho:
                            type: number
                            exclusiveMinimum: 0
                            description: The weight of each of the four staples.
                            maximum: 0.16666666666666666
                        additionalProperties: false
                        description: Smears the links in space, within each time slice.
                      fit:
                        type: array
                        items:
                          type: integer
                          minimum: 1
                        minItems: 2
                        maxItems: 2
                        description: The first and last T of the fits for the potential. By default from half of `maxT` to `maxT`.
                      margin:
                        type: integer
                        minimum: 1
                        maximum: 512
                        description: With boundaries in time, the slices left out at each end. By default a quarter of the time
                          extent, and at least 1.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - coupling
                        description: ∂S/∂η and the coupling of the Schrödinger functional. With the standard boundary fields a chain
                          measures it unasked.
                      vectors:
                        type: integer
                        minimum: 1
                        maximum: 64
                        default: 1
                        description: Noise vectors for each clover quark of the sea.
                      solver:
                        type: object
                        properties:
                          method:
                            enum:
                              - cg
                              - bicgstab
                              - schwarz
                            default: cg
                            description: "`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted
                              mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks."
                          schwarz:
                            type: object
                            properties:
                              block:
                                type: array
                                items:
                                  type: integer
                                  minimum: 2
                                  maximum: 1024
                                  multipleOf: 2
                                minItems: 4
                                maxItems: 4
                                description: The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.
                              overlap:
                                type: integer
                                minimum: 0
                                maximum: 8
                                multipleOf: 2
                                default: 2
                                description: "The sites by which a block is widened on each side: an even number."
                              sweeps:
                                type: integer
                                minimum: 1
                                maximum: 100
                                default: 12
                                description: Of the solver within the blocks. Each is two hops.
                              restart:
                                type: integer
                                minimum: 1
                                maximum: 128
                                default: 16
                                description: The iterations after which GCR starts afresh. It holds two quark fields for each.
                            additionalProperties: false
                            description: "With `method: schwarz`."
                          precision:
                            enum:
                              - mixed
                              - half
                              - single
                              - double
                            default: mixed
                            description: "Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`.
                              The residual is always checked in double."
                          maxIterations:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                            default: 20000
                            description: A solve that needs more fails the job.
                          tolerance:
                            type: number
                            minimum: 1e-15
                            maximum: 0.1
                            default: 1e-10
                            description: The true relative residual. On webgpu, at least 1e-12.
                        additionalProperties: false
                        default: {}
                        description: For its solves.
                      name:
                        type: string
                        pattern: ^[A-Za-z0-9_]{1,40}$
                        description: Is added to the names of its observables, as in `pion_light.3`. By default the second of a type
                          is `2`, and so on.
                    additionalProperties: false
              maxItems: 100
              default: []
              description: Beside the plaquette, the link trace and the Polyakov loop, which are always measured.
          additionalProperties: false
      additionalProperties: false
      title: lattice.measure
      description: Measures one SU(3) gauge configuration, or those of a stored ensemble.
    linear.solve:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - linear.solve
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - matrix
          properties:
            matrix:
              type: object
              required:
                - file
              properties:
                file:
                  type: string
                  minLength: 1
                  description: A Matrix Market file.
              additionalProperties: false
              description: The square matrix A, real or complex.
            rhs:
              anyOf:
                - enum:
                    - ones
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      type: string
                      minLength: 1
                      description: A Matrix Market file with one column, or with several for `direct`, `tridiagonal` and `auto`.
                  additionalProperties: false
              default: ones
              description: The right-hand side b.
            solver:
              enum:
                - auto
                - cg
                - bicg
                - bicgstab
                - bicgstab2
                - qmr
                - tfqmr
                - gmres
                - direct
                - tridiagonal
              default: auto
              description: "`auto` chooses from the matrix, and falls back on `direct` if that fails."
            preconditioner:
              enum:
                - auto
                - none
                - jacobi
                - ilu0
                - ilu1
                - amg
              default: auto
              description: "`auto` is as for the solver."
            tolerance:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
              default: 1e-8
              description: For the true relative residual, ‖b − Ax‖ / ‖b‖. `direct` and `tridiagonal` go as far as double
                precision allows.
            maxIterations:
              type: integer
              minimum: 1
              maximum: 1000000
              default: 20000
              description: A method that needs more has failed.
            restart:
              type: integer
              minimum: 1
              maximum: 5000
              description: "The iterations between restarts of `gmres`. When absent: 30 for a large matrix, up to 1200 for a
                small one."
            deflation:
              type: integer
              minimum: 0
              maximum: 256
              default: 0
              description: The number of vectors to deflate with.
            factorization:
              enum:
                - auto
                - cholesky
                - ldlt
                - lu
              description: For `direct`. When absent or `auto`, the cheapest that the matrix allows.
            partitions:
              type: integer
              minimum: 1
              maximum: 1073741824
              description: "For `tridiagonal`: the pieces that are solved side by side, at most half the rows. When absent,
                each has 64 rows."
          additionalProperties: false
      additionalProperties: false
      title: linear.solve
      description: Solves a sparse linear system Ax = b.
    cfd.flow:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - cfd.flow
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - mesh
          properties:
            mesh:
              anyOf:
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      type: string
                      minLength: 1
                      description: A Gmsh mesh, 2.2 or 4.1, ASCII or binary.
                  additionalProperties: false
                - type: object
                  required:
                    - box
                  properties:
                    box:
                      type: object
                      required:
                        - min
                        - max
                        - cells
                      properties:
                        min:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The lowest corner, in 2D or 3D.
                        max:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The highest corner.
                        cells:
                          type: array
                          items:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                          minItems: 2
                          maxItems: 3
                          description: Along each axis. A square is cut into 2 triangles, and a cube into 6 tetrahedra.
                        grading:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the middle cell over that of the cells at both ends, for all axes or for each.
                        growth:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the last cell over that of the first, for all axes or for each.
                        refine:
                          type: array
                          items:
                            type: object
                            required:
                              - size
                            properties:
                              x:
                                type: number
                                description: The plane with this x.
                              y:
                                type: number
                                description: The plane with this y.
                              z:
                                type: number
                                description: The plane with this z.
                              size:
                                type: number
                                exclusiveMinimum: 0
                                description: Across the plane, of the cells that touch it.
                            additionalProperties: false
                          maxItems: 100
                          description: Planes on which nodes lie, and from which the cells grow.
                      additionalProperties: false
                      description: A generated box, with the groups `xmin`, `xmax`, `ymin`, ….
                  additionalProperties: false
              description: "A file or a box: see [meshes.md](meshes.md)."
            fluid:
              type: object
              required:
                - viscosity
              properties:
                density:
                  type: number
                  exclusiveMinimum: 0
                  description: Mass per volume.
                  default: 1
                viscosity:
                  type: number
                  exclusiveMinimum: 0
                  description: The dynamic viscosity.
              additionalProperties: false
              description: Without it, the job only [conducts heat](heat.md#conduction-alone).
            boundaries:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                    description: For `forces`. An inlet or outlet with a name has its volume flow reported.
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the facets of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the facets at whose centre this formula holds. With `group`, both must hold.
                  type:
                    enum:
                      - wall
                      - velocity
                      - outlet
                      - slip
                      - periodic
                    description: By default `velocity` if one is given, `outlet` if a pressure is, and else `wall`.
                  velocity:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: string
                    minItems: 2
                    maxItems: 3
                    description: "For the type `velocity`, or a `wall` that slides: a number or a [formula](formulas.md) for each
                      axis."
                  pressure:
                    anyOf:
                      - type: number
                      - type: string
                    description: "For the type `outlet`: the pressure outside, by default 0."
                  backflow:
                    enum:
                      - auto
                      - damped
                      - free
                    description: "For the type `outlet`: how fluid that [enters through it](flow.md#outlets) is treated, by
                      default `auto`."
                  turbulence:
                    type: object
                    properties:
                      intensity:
                        type: number
                        exclusiveMinimum: 0
                        description: "The root mean square of the fluctuations over the speed, as a fraction: by default 0.05."
                        maximum: 1
                      viscosityRatio:
                        type: number
                        exclusiveMinimum: 0
                        description: "The eddy viscosity over the fluid’s own: by default 10."
                      length:
                        type: number
                        exclusiveMinimum: 0
                        description: "In place of `viscosityRatio`: the mixing length, about 0.07 of a pipe’s diameter."
                    additionalProperties: false
                    description: "For an inlet or outlet: the turbulence of the fluid that enters, where it differs from the
                      job’s."
                  temperature:
                    anyOf:
                      - type: number
                      - type: string
                    description: A number or a [formula](formulas.md). With no thermal condition, a boundary is insulated.
                  heatFlux:
                    anyOf:
                      - type: number
                      - type: string
                    description: The heat that is conducted in, through a unit of area in unit time.
                  heatTransfer:
                    type: object
                    required:
                      - coefficient
                      - ambient
                    properties:
                      coefficient:
                        anyOf:
                          - type: number
                          - type: string
                        description: Of heat transfer.
                      ambient:
                        anyOf:
                          - type: number
                          - type: string
                        description: The temperature of the surroundings.
                    additionalProperties: false
                    description: "A convective boundary: it adds coefficient × (ambient − temperature) to `heatFlux`."
                  inflowTemperature:
                    anyOf:
                      - type: number
                      - type: string
                    description: "For an outlet or inlet with no other thermal condition: that of fluid which enters. See [the
                      default](heat.md#boundaries)."
                  displacement:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: string
                    minItems: 2
                    maxItems: 3
                    description: "[Moves the boundary](moving-meshes.md), and the mesh with it: a formula for each axis, in `t`
                      and the place in the mesh as it was given."
                  slide:
                    anyOf:
                      - type: boolean
                      - type: array
                        items:
                          type: number
                        minItems: 2
                        maxItems: 3
                    description: Whether the nodes of a moving mesh slide along the flat parts of this boundary, or a direction in
                      which they all slide. By default they do if it touches one with a `displacement`.
                additionalProperties: false
              maxItems: 1000
              default: []
              description: A facet goes to the first that matches it, and is a wall if none does.
            bodyForce:
              type: array
              items:
                anyOf:
                  - type: number
                  - type: string
              minItems: 2
              maxItems: 3
              description: "The force on a unit of volume: a number or a [formula](formulas.md) for each axis."
            bulkVelocity:
              type: array
              items:
                type: number
              minItems: 2
              maxItems: 3
              description: "For [periodic boundaries](flow.md#periodic-flows-and-forces): the mean velocity, which a uniform
                force keeps up."
            turbulence:
              type: object
              required:
                - model
              properties:
                model:
                  enum:
                    - spalart-allmaras
                    - sst
                  description: See [turbulence.md](turbulence.md).
                walls:
                  enum:
                    - functions
                    - resolved
                  default: functions
                  description: Wall functions, for y⁺ up to 2 or from 30 to 300; or none, for y⁺ up to 2.
                intensity:
                  type: number
                  exclusiveMinimum: 0
                  description: "The root mean square of the fluctuations over the speed, as a fraction: by default 0.05."
                  maximum: 1
                viscosityRatio:
                  type: number
                  exclusiveMinimum: 0
                  description: "The eddy viscosity over the fluid’s own: by default 10."
                length:
                  type: number
                  exclusiveMinimum: 0
                  description: "In place of `viscosityRatio`: the mixing length, about 0.07 of a pipe’s diameter."
              additionalProperties: false
              description: Without it the flow is laminar. The last three fields hold at the start, and for fluid that
                enters.
            heat:
              type: object
              required:
                - conductivity
              properties:
                conductivity:
                  type: number
                  exclusiveMinimum: 0
                  description: The thermal conductivity.
                capacity:
                  type: number
                  exclusiveMinimum: 0
                  description: The specific heat, of a unit of mass. Steady conduction needs none.
                source:
                  anyOf:
                    - type: number
                    - type: string
                  description: "The heat released in a unit of volume and time: a number or a [formula](formulas.md)."
                density:
                  type: number
                  exclusiveMinimum: 0
                  description: "Only with no `fluid`, in a run in time: the mass per volume."
                reference:
                  type: number
                  description: The temperature at which the fluid has no buoyancy and carries no heat, by default 0.
                expansion:
                  type: number
                  description: The coefficient of thermal expansion, for buoyancy.
                gravity:
                  type: array
                  items:
                    type: number
                  minItems: 2
                  maxItems: 3
                  description: Its acceleration, for buoyancy.
                turbulentPrandtl:
                  type: number
                  exclusiveMinimum: 0
                  description: The eddy viscosity over the eddy diffusivity of heat.
                  default: 0.85
              additionalProperties: false
              description: Adds [heat](heat.md). These are the properties of the fluid, or with no `fluid`, of all that is
                in no solid.
            solids:
              type: array
              items:
                type: object
                required:
                  - conductivity
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                    description: For `forces`, and the heat that it gives to the fluid. By default its `group`.
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the cells of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the cells at whose centre this formula holds. With `group`, both must hold.
                  conductivity:
                    type: number
                    exclusiveMinimum: 0
                    description: The thermal conductivity.
                  capacity:
                    type: number
                    exclusiveMinimum: 0
                    description: The specific heat, of a unit of mass. Steady conduction needs none.
                  source:
                    anyOf:
                      - type: number
                      - type: string
                    description: "The heat released in a unit of volume and time: a number or a [formula](formulas.md)."
                  density:
                    type: number
                    exclusiveMinimum: 0
                    description: Mass per volume. A steady run needs none.
                additionalProperties: false
              maxItems: 100
              description: Regions that only conduct. A cell goes to the first that matches it.
            initial:
              type: object
              properties:
                file:
                  type: string
                  minLength: 1
                  description: A `.vtu` file of an [earlier job](flow.md#starting-from-an-earlier-job), on this mesh or another.
                    The formulas fill in what it lacks.
                velocity:
                  type: array
                  items:
                    anyOf:
                      - type: number
                      - type: string
                  minItems: 2
                  maxItems: 3
                  description: At t = 0, or the first guess of a steady run. By default the fluid is at rest.
                pressure:
                  anyOf:
                    - type: number
                    - type: string
                  description: Only a first guess, as the velocity and the outlets determine it.
                temperature:
                  anyOf:
                    - type: number
                    - type: string
                  description: By default `heat.reference`, else that of the first inlet, else in time 0.
              additionalProperties: false
              default: {}
            time:
              anyOf:
                - enum:
                    - steady
                - type: object
                  required:
                    - end
                  properties:
                    step:
                      type: number
                      exclusiveMinimum: 0
                      description: The time step. It is shortened so that a whole number of steps reaches `end`. With `cfl`, only
                        the longest that the first may be.
                    end:
                      type: number
                      exclusiveMinimum: 0
                      description: The time at which the run ends. It starts at 0.
                    cfl:
                      type: number
                      exclusiveMinimum: 0
                      description: Makes the step [adapt](flow.md#a-step-that-adapts) to this CFL number.
                    maxStep:
                      type: number
                      exclusiveMinimum: 0
                      description: "With `cfl`: the longest step, by default `end` / 100, or `step` if that is longer."
                    stepLimit:
                      type: integer
                      minimum: 1
                      maximum: 100000000
                      description: "With `cfl`: the run fails if so many steps do not reach `end`. By default 1,000,000."
                  additionalProperties: false
              default: steady
            average:
              type: object
              properties:
                from:
                  type: number
                  minimum: 0
                  default: 0
                  description: The time at which they begin.
              additionalProperties: false
              description: Asks for [averages over time](flow.md#averages) of all fields and observables.
            solver:
              type: object
              properties:
                tolerance:
                  type: number
                  exclusiveMinimum: 0
                  description: "Steady: for the scaled residual over the velocity, by default 1e-9. In time: the factor by which
                    each step reduces its residual, by default 1e-6."
                  maximum: 0.1
                maxIterations:
                  type: integer
                  minimum: 1
                  maximum: 1000000
                  default: 500
                  description: "Steady: the most steps. In time: the most linear iterations in a step."
              additionalProperties: false
              default: {}
            probes:
              type: array
              items:
                type: array
                items:
                  type: number
                minItems: 2
                maxItems: 3
              maxItems: 10000
              default: []
              description: Points at which to report the fields.
            lines:
              type: array
              items:
                type: object
                required:
                  - from
                  - to
                properties:
                  name:
                    type: string
                    maxLength: 80
                    pattern: ^[A-Za-z][A-Za-z0-9_.@-]*$
                    description: In the result and the file’s name. By default `line0`, `line1`, ….
                  from:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: Its first point.
                  to:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: Its last point.
                  points:
                    type: integer
                    minimum: 2
                    maximum: 10000
                    default: 101
                    description: How many, evenly spaced.
                additionalProperties: false
              maxItems: 100
              description: "[Straight lines](flow.md#lines) along which to sample the fields at the end."
            forces:
              type: array
              items:
                anyOf:
                  - type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                  - type: integer
              maxItems: 100
              default: []
              description: The boundaries, or else groups of the mesh by name or tag, on which to report the fluid’s force.
            saveEvery:
              type: integer
              minimum: 1
              maximum: 100000000
              description: Steps between VTU files. The last step is always saved.
          additionalProperties: false
      additionalProperties: false
      title: cfd.flow
      description: Solves for a steady or transient incompressible flow, by finite elements on triangles or tetrahedra.
    structure.static:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - structure.static
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - mesh
          properties:
            mesh:
              anyOf:
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      type: string
                      minLength: 1
                      description: A Gmsh mesh, 2.2 or 4.1, ASCII or binary.
                  additionalProperties: false
                - type: object
                  required:
                    - box
                  properties:
                    box:
                      type: object
                      required:
                        - min
                        - max
                        - cells
                      properties:
                        min:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The lowest corner, in 2D or 3D.
                        max:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The highest corner.
                        cells:
                          type: array
                          items:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                          minItems: 2
                          maxItems: 3
                          description: Along each axis. A square is cut into 2 triangles, and a cube into 6 tetrahedra.
                        grading:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the middle cell over that of the cells at both ends, for all axes or for each.
                        growth:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the last cell over that of the first, for all axes or for each.
                        refine:
                          type: array
                          items:
                            type: object
                            required:
                              - size
                            properties:
                              x:
                                type: number
                                description: The plane with this x.
                              y:
                                type: number
                                description: The plane with this y.
                              z:
                                type: number
                                description: The plane with this z.
                              size:
                                type: number
                                exclusiveMinimum: 0
                                description: Across the plane, of the cells that touch it.
                            additionalProperties: false
                          maxItems: 100
                          description: Planes on which nodes lie, and from which the cells grow.
                      additionalProperties: false
                      description: A generated box, with the groups `xmin`, `xmax`, `ymin`, ….
                  additionalProperties: false
              description: "A file or a box: see [meshes.md](meshes.md)."
            order:
              enum:
                - 1
                - 2
              default: 2
              description: Linear or quadratic elements. Only quadratic ones can be curved.
            plane:
              enum:
                - stress
                - strain
              description: Only in 2D, where the default is `stress`.
            thickness:
              type: number
              exclusiveMinimum: 0
              description: Only in 2D, where the default is 1.
            material:
              type: object
              required:
                - young
                - poisson
              properties:
                young:
                  type: number
                  exclusiveMinimum: 0
                  description: Young’s modulus.
                poisson:
                  type: number
                  exclusiveMinimum: -1
                  exclusiveMaximum: 0.5
                  description: Poisson’s ratio.
                density:
                  type: number
                  exclusiveMinimum: 0
                  description: Mass per volume. Modes and gravity need it.
              additionalProperties: false
              description: Of every cell that none of `materials` picks.
            materials:
              type: array
              items:
                type: object
                required:
                  - young
                  - poisson
                properties:
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the cells of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the cells at whose centre this formula holds. With `group`, both must hold.
                  young:
                    type: number
                    exclusiveMinimum: 0
                    description: Young’s modulus.
                  poisson:
                    type: number
                    exclusiveMinimum: -1
                    exclusiveMaximum: 0.5
                    description: Poisson’s ratio.
                  density:
                    type: number
                    exclusiveMinimum: 0
                    description: Mass per volume. Modes and gravity need it.
                additionalProperties: false
              maxItems: 1000
              default: []
              description: Materials by region. A cell goes to the first that matches it.
            supports:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                    description: Repeated beside its reaction.
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the nodes of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the facets, edges or nodes of the boundary where this formula holds. With `group`, both
                      must hold.
                  at:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: Picks the node at this point.
                  fix:
                    type: array
                    items:
                      enum:
                        - x
                        - y
                        - z
                    minItems: 1
                    maxItems: 3
                    description: The axes along which it holds. By default those that `displacement` gives, or else all.
                  displacement:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: string
                        - type: "null"
                    minItems: 2
                    maxItems: 3
                    description: For each axis a number, a [formula](formulas.md) or null. By default 0. It does not affect modes.
                additionalProperties: false
              maxItems: 1000
              default: []
              description: Where several hold a node along the same axis, the first decides and takes the reaction.
            loads:
              type: array
              items:
                type: object
                properties:
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the facets, edges or points of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the facets at whose centre this formula holds, or for a `force` also edges or nodes. With
                      `group`, both must hold.
                  at:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: The point at which a `force` acts. It need not be a node.
                  traction:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: string
                    minItems: 2
                    maxItems: 3
                    description: "Force per area: a number or a [formula](formulas.md) for each axis."
                  pressure:
                    anyOf:
                      - type: number
                      - type: string
                    description: Force per area along the normal. A positive one pushes inward.
                  force:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: The whole force, spread evenly over what is picked.
                additionalProperties: false
              maxItems: 10000
              default: []
              description: Each has a traction, a pressure or a force. They add up.
            gravity:
              type: array
              items:
                anyOf:
                  - type: number
                  - type: string
              minItems: 2
              maxItems: 3
              description: "The acceleration that pulls on every mass: a number or a formula for each axis."
            probes:
              type: array
              items:
                type: array
                items:
                  type: number
                minItems: 2
                maxItems: 3
              maxItems: 10000
              default: []
              description: Points at which to report displacement and stress.
            solver:
              enum:
                - direct
                - amg
              default: direct
              description: A Cholesky factorisation, or conjugate gradients with multigrid.
            tolerance:
              type: number
              exclusiveMinimum: 0
              description: "For `amg`: the residual, as a share of the forces."
              exclusiveMaximum: 1
              default: 1e-8
            maxIterations:
              type: integer
              minimum: 1
              maximum: 1000000
              default: 5000
              description: For `amg`.
          additionalProperties: false
      additionalProperties: false
      title: structure.static
      description: Finds the displacements, stresses and reactions of a linear elastic body under its loads.
    structure.modes:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - structure.modes
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - mesh
          properties:
            mesh:
              anyOf:
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      type: string
                      minLength: 1
                      description: A Gmsh mesh, 2.2 or 4.1, ASCII or binary.
                  additionalProperties: false
                - type: object
                  required:
                    - box
                  properties:
                    box:
                      type: object
                      required:
                        - min
                        - max
                        - cells
                      properties:
                        min:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The lowest corner, in 2D or 3D.
                        max:
                          type: array
                          items:
                            type: number
                          minItems: 2
                          maxItems: 3
                          description: The highest corner.
                        cells:
                          type: array
                          items:
                            type: integer
                            minimum: 1
                            maximum: 10000000
                          minItems: 2
                          maxItems: 3
                          description: Along each axis. A square is cut into 2 triangles, and a cube into 6 tetrahedra.
                        grading:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the middle cell over that of the cells at both ends, for all axes or for each.
                        growth:
                          anyOf:
                            - type: number
                              minimum: 0.000001
                              maximum: 1000000
                            - type: array
                              items:
                                type: number
                                minimum: 0.000001
                                maximum: 1000000
                              minItems: 2
                              maxItems: 3
                          description: The size of the last cell over that of the first, for all axes or for each.
                        refine:
                          type: array
                          items:
                            type: object
                            required:
                              - size
                            properties:
                              x:
                                type: number
                                description: The plane with this x.
                              y:
                                type: number
                                description: The plane with this y.
                              z:
                                type: number
                                description: The plane with this z.
                              size:
                                type: number
                                exclusiveMinimum: 0
                                description: Across the plane, of the cells that touch it.
                            additionalProperties: false
                          maxItems: 100
                          description: Planes on which nodes lie, and from which the cells grow.
                      additionalProperties: false
                      description: A generated box, with the groups `xmin`, `xmax`, `ymin`, ….
                  additionalProperties: false
              description: "A file or a box: see [meshes.md](meshes.md)."
            order:
              enum:
                - 1
                - 2
              default: 2
              description: Linear or quadratic elements. Only quadratic ones can be curved.
            plane:
              enum:
                - stress
                - strain
              description: Only in 2D, where the default is `stress`.
            thickness:
              type: number
              exclusiveMinimum: 0
              description: Only in 2D, where the default is 1.
            material:
              type: object
              required:
                - young
                - poisson
              properties:
                young:
                  type: number
                  exclusiveMinimum: 0
                  description: Young’s modulus.
                poisson:
                  type: number
                  exclusiveMinimum: -1
                  exclusiveMaximum: 0.5
                  description: Poisson’s ratio.
                density:
                  type: number
                  exclusiveMinimum: 0
                  description: Mass per volume. Modes and gravity need it.
              additionalProperties: false
              description: Of every cell that none of `materials` picks.
            materials:
              type: array
              items:
                type: object
                required:
                  - young
                  - poisson
                properties:
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the cells of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the cells at whose centre this formula holds. With `group`, both must hold.
                  young:
                    type: number
                    exclusiveMinimum: 0
                    description: Young’s modulus.
                  poisson:
                    type: number
                    exclusiveMinimum: -1
                    exclusiveMaximum: 0.5
                    description: Poisson’s ratio.
                  density:
                    type: number
                    exclusiveMinimum: 0
                    description: Mass per volume. Modes and gravity need it.
                additionalProperties: false
              maxItems: 1000
              default: []
              description: Materials by region. A cell goes to the first that matches it.
            supports:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                    description: Repeated beside its reaction.
                  group:
                    anyOf:
                      - type: string
                        minLength: 1
                      - type: integer
                      - type: array
                        items:
                          anyOf:
                            - type: string
                              minLength: 1
                            - type: integer
                        minItems: 1
                        maxItems: 10000
                    description: Picks the nodes of a physical group, by its name or tag, or those of several.
                  where:
                    type: string
                    description: Picks the facets, edges or nodes of the boundary where this formula holds. With `group`, both
                      must hold.
                  at:
                    type: array
                    items:
                      type: number
                    minItems: 2
                    maxItems: 3
                    description: Picks the node at this point.
                  fix:
                    type: array
                    items:
                      enum:
                        - x
                        - y
                        - z
                    minItems: 1
                    maxItems: 3
                    description: The axes along which it holds. By default those that `displacement` gives, or else all.
                  displacement:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: string
                        - type: "null"
                    minItems: 2
                    maxItems: 3
                    description: For each axis a number, a [formula](formulas.md) or null. By default 0. It does not affect modes.
                additionalProperties: false
              maxItems: 1000
              default: []
              description: Where several hold a node along the same axis, the first decides and takes the reaction.
            modes:
              type: integer
              minimum: 1
              maximum: 1000
              default: 6
              description: How many to find, from the lowest up. Free motions count among them.
            above:
              type: number
              minimum: 0
              default: 0
              description: Leaves out the modes below this frequency, in Hz.
          additionalProperties: false
      additionalProperties: false
      title: structure.modes
      description: Finds the natural frequencies and mode shapes of a linear elastic body.
    nbody.evolve:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - nbody.evolve
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - particles
          properties:
            particles:
              anyOf:
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      anyOf:
                        - type: string
                          minLength: 1
                          description: A file.
                        - type: array
                          items:
                            type: string
                            minLength: 1
                            description: A part.
                          minItems: 1
                          maxItems: 4096
                      description: A [particle file](particle-files.md), or a list of the parts of one.
                  additionalProperties: false
                - type: array
                  items:
                    type: object
                    required:
                      - file
                    properties:
                      file:
                        type: string
                        minLength: 1
                        description: One part of a snapshot.
                    additionalProperties: false
                  minItems: 1
                  maxItems: 4096
                - type: object
                  required:
                    - plummer
                  properties:
                    plummer:
                      type: object
                      required:
                        - count
                      properties:
                        count:
                          type: integer
                          minimum: 1
                          maximum: 2147483648
                          description: Particles, of equal mass.
                      additionalProperties: false
                      description: "Plummer’s sphere in Hénon units: G = M = 1 and E = −1/4."
                  additionalProperties: false
                - type: object
                  required:
                    - cosmological
                  properties:
                    cosmological:
                      type: object
                      required:
                        - perSide
                      properties:
                        perSide:
                          type: integer
                          minimum: 2
                          maximum: 1280
                          description: Particles along a side. Its only prime factors may be 2, 3 and 5.
                        redshift:
                          type: number
                          exclusiveMinimum: -1
                          maximum: 1000000
                          description: Where the run starts.
                          default: 49
                        method:
                          enum:
                            - 2lpt
                            - zeldovich
                          default: 2lpt
                          description: Second or first order in the displacements.
                        spectrum:
                          anyOf:
                            - enum:
                                - eisensteinHu
                                - eisensteinHuNoWiggles
                            - type: object
                              required:
                                - file
                              properties:
                                file:
                                  type: string
                                  minLength: 1
                                  description: A table of the matter power spectrum, as CAMB or CLASS writes it.
                                redshift:
                                  type: number
                                  exclusiveMinimum: -1
                                  maximum: 1000000
                                  description: "That of the table: by default its header’s, or else 0."
                              additionalProperties: false
                          default: eisensteinHu
                          description: "The linear spectrum: a fit, or a table."
                        fixedAmplitudes:
                          type: boolean
                          default: false
                          description: Gives every mode its mean power, so that only the phases are random.
                        invertPhases:
                          type: boolean
                          default: false
                          description: Turns δ into −δ, for the second run of a pair.
                      additionalProperties: false
                      description: A perturbed lattice in `box`, in Mpc/h, km/s and 1e10 Msun/h.
                  additionalProperties: false
              description: A file, a list of the parts of one, or particles to generate.
            gravity:
              type: object
              properties:
                G:
                  type: number
                  exclusiveMinimum: 0
                  description: The constant of gravity. By default it follows from the [units](nbody.md#units).
                method:
                  enum:
                    - direct
                    - tree
                    - treepm
                  description: By default `treepm` in a periodic box, and else `tree`. In a box, `direct` is Ewald’s sum.
                theta:
                  type: number
                  minimum: 0
                  maximum: 1
                  default: 0.5
                  description: The tree’s opening angle.
                precision:
                  enum:
                    - single
                    - double
                  default: single
                  description: Of the forces. Positions and velocities are always doubles.
                softening:
                  type: object
                  properties:
                    kernel:
                      enum:
                        - spline
                        - plummer
                      description: By default that of the run which wrote the file, or else `spline`, which is exactly Newtonian
                        beyond 2.8 lengths.
                    length:
                      anyOf:
                        - type: number
                          minimum: 0
                        - type: array
                          items:
                            type: number
                            minimum: 0
                          minItems: 1
                          maxItems: 7
                        - enum:
                            - file
                      description: "The Plummer-equivalent length, comoving: one, or one for each type from 0 on, or each particle’s
                        own from the file. A pair takes the larger. See the [defaults](nbody.md#softening)."
                  additionalProperties: false
                  default: {}
              additionalProperties: false
              default: {}
            timeStep:
              type: number
              exclusiveMinimum: 0
              description: In a cosmological run it is the largest step in ln a, by default 0.025.
            steps:
              type: integer
              minimum: 0
              maximum: 100000000
              description: A cosmological run needs none, and stops after this many if it has not ended.
            blockSteps:
              anyOf:
                - type: boolean
                - type: object
                  properties:
                    accuracy:
                      type: number
                      exclusiveMinimum: 0
                      description: "η: a particle’s substep is at most √(2ηε / a), for its softening ε and acceleration a."
                      default: 0.025
                    levels:
                      type: integer
                      minimum: 1
                      maximum: 24
                      default: 10
                      description: How often a step may be halved.
                  additionalProperties: false
              description: Whether each particle halves the step as often as it needs. By default only in a cosmological
                run.
            box:
              type: number
              exclusiveMinimum: 0
              description: The side of the periodic box, comoving, in the particles’ unit of length. It overrides a file’s
                header.
            pmGrid:
              type: integer
              minimum: 16
              maximum: 4096
              description: "For `treepm`: mesh cells along a side, with no prime factor above 5. By default twice the
                particles along a side."
            cosmology:
              type: object
              properties:
                omegaM:
                  type: number
                  exclusiveMinimum: 0
                  description: All matter, today.
                  maximum: 100
                omegaLambda:
                  type: number
                  minimum: -100
                  maximum: 100
                  description: By default 1 − `omegaM`, or the header’s if `omegaM` is too.
                omegaB:
                  type: number
                  minimum: 0
                  description: Baryons, which are part of `omegaM`.
                h:
                  type: number
                  exclusiveMinimum: 0
                  description: H₀ over 100 km/s/Mpc.
                  maximum: 10
                ns:
                  type: number
                  minimum: -3
                  maximum: 4
                  description: The primordial spectral index.
                sigma8:
                  type: number
                  exclusiveMinimum: 0
                  description: The linear amplitude today. A table is rescaled only if this is given.
              additionalProperties: false
              description: It overrides a file’s header, field by field. Generated particles default to Planck’s 2018
                values.
            initialRedshift:
              type: number
              exclusiveMinimum: -1
              maximum: 1000000
              description: That of a file, in place of its header’s.
            finalRedshift:
              type: number
              exclusiveMinimum: -1
              maximum: 1000000
              description: Where a cosmological run ends, by default 0.
            outputRedshifts:
              type: array
              items:
                type: number
                exclusiveMinimum: -1
                maximum: 1000000
                description: A redshift.
              maxItems: 10000
              description: Steps end exactly at these, and are saved.
            saveEvery:
              type: integer
              minimum: 1
              maximum: 100000000
              description: Steps between saved ones. The last step is always saved.
            snapshots:
              anyOf:
                - type: boolean
                  enum:
                    - false
                - type: object
                  properties:
                    precision:
                      enum:
                        - single
                        - double
                      description: By default `single` in a periodic box, and else `double`.
                    forces:
                      type: boolean
                      default: false
                      description: Adds each particle’s acceleration and potential.
                  additionalProperties: false
              default: {}
              description: The HDF5 file of each saved step, or `false` for none.
            measure:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - power
                        description: The power spectrum.
                      grid:
                        type: integer
                        minimum: 2
                        maximum: 1536
                        description: Mesh cells along a side. By default twice the particles along a side, up to 512.
                      types:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 6
                        minItems: 1
                        maxItems: 7
                        description: The types of particle to include, by default all.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - halos
                        description: Friends-of-friends halos.
                      linkingLength:
                        type: number
                        exclusiveMinimum: 0
                        description: In mean spacings of the included particles, by default 0.2. It needs a box.
                      linkingDistance:
                        type: number
                        exclusiveMinimum: 0
                        description: In place of `linkingLength`, in the particles’ unit of length.
                      minMembers:
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        default: 20
                        description: Of the smallest halo to list.
                      types:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 6
                        minItems: 1
                        maxItems: 7
                        description: The types of particle to include, by default all.
                    additionalProperties: false
              maxItems: 20
              default: []
              description: Made at each saved step.
            picture:
              type: object
              properties:
                pixels:
                  type: integer
                  minimum: 16
                  maximum: 4096
                  default: 512
                  description: Along each side.
                axis:
                  enum:
                    - x
                    - y
                    - z
                  default: z
                  description: The line of sight.
              additionalProperties: false
              default: {}
              description: The picture of the projected density.
          additionalProperties: false
      additionalProperties: false
      title: nbody.evolve
      description: Evolves particles under their own gravity, in isolation or in an expanding periodic box.
    nbody.analyse:
      type: object
      required:
        - kind
        - spec
      properties:
        kind:
          type: string
          enum:
            - nbody.analyse
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Fixes every random number. Drawn at random when absent.
        priority:
          type: integer
          minimum: -1000000
          maximum: 1000000
          default: 0
          description: A higher priority runs first.
        checkpointEvery:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: "Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more
            rarely where that would take over 5% of the time."
        ranks:
          type: integer
          minimum: 1
          maximum: 65536
          description: "The MPI processes, each with a device, over which the job is split. When absent: one."
        after:
          type: array
          items:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          maxItems: 1000
          description: The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only
            with the service.
        spec:
          type: object
          required:
            - particles
          properties:
            particles:
              anyOf:
                - type: object
                  required:
                    - file
                  properties:
                    file:
                      anyOf:
                        - type: string
                          minLength: 1
                          description: A file.
                        - type: array
                          items:
                            type: string
                            minLength: 1
                            description: A part.
                          minItems: 1
                          maxItems: 4096
                      description: A [particle file](particle-files.md), or a list of the parts of one.
                  additionalProperties: false
                - type: array
                  items:
                    type: object
                    required:
                      - file
                    properties:
                      file:
                        type: string
                        minLength: 1
                        description: One part of a snapshot.
                    additionalProperties: false
                  minItems: 1
                  maxItems: 4096
              description: A file, or a list of the parts of one.
            box:
              type: number
              exclusiveMinimum: 0
              description: The side of the periodic box, comoving, in the particles’ unit of length. It overrides a file’s
                header.
            types:
              type: array
              items:
                type: integer
                minimum: 0
                maximum: 6
              minItems: 1
              maxItems: 7
              description: The types of particle to include, by default all.
            measure:
              type: array
              items:
                anyOf:
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - power
                        description: The power spectrum.
                      grid:
                        type: integer
                        minimum: 2
                        maximum: 1536
                        description: Mesh cells along a side. By default twice the particles along a side, up to 512.
                      types:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 6
                        minItems: 1
                        maxItems: 7
                        description: The types of particle to include, by default all.
                    additionalProperties: false
                  - type: object
                    required:
                      - type
                    properties:
                      type:
                        enum:
                          - halos
                        description: Friends-of-friends halos.
                      linkingLength:
                        type: number
                        exclusiveMinimum: 0
                        description: In mean spacings of the included particles, by default 0.2. It needs a box.
                      linkingDistance:
                        type: number
                        exclusiveMinimum: 0
                        description: In place of `linkingLength`, in the particles’ unit of length.
                      minMembers:
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        default: 20
                        description: Of the smallest halo to list.
                      types:
                        type: array
                        items:
                          type: integer
                          minimum: 0
                          maximum: 6
                        minItems: 1
                        maxItems: 7
                        description: The types of particle to include, by default all.
                    additionalProperties: false
              maxItems: 20
              default: []
              description: Beside the picture, which is always made.
            picture:
              type: object
              properties:
                pixels:
                  type: integer
                  minimum: 16
                  maximum: 4096
                  default: 512
                  description: Along each side.
                axis:
                  enum:
                    - x
                    - y
                    - z
                  default: z
                  description: The line of sight.
              additionalProperties: false
              default: {}
              description: The picture of the projected density.
          additionalProperties: false
      additionalProperties: false
      title: nbody.analyse
      description: Measures the power spectrum and the halos of a particle snapshot, and draws its density.
    Device:
      type: object
      required:
        - backend
        - name
        - compiler
        - memoryBytes
        - largestBufferBytes
      properties:
        backend:
          enum:
            - cuda
            - webgpu
            - cpu
        name:
          type: string
        compiler:
          type: string
        memoryBytes:
          type: number
        largestBufferBytes:
          type: number
        threads:
          type: integer
      title: Device
    Job:
      type: object
      required:
        - id
        - kind
        - name
        - tags
        - owner
        - state
        - progress
        - result
        - error
        - seed
        - priority
        - spec
        - after
        - attempts
        - resumedFromStep
        - device
        - provenance
        - createdAt
        - startedAt
        - finishedAt
      properties:
        id:
          type: string
          format: uuid
        kind:
          type: string
        name:
          anyOf:
            - type: string
            - type: "null"
        tags:
          type: array
          items:
            type: string
        owner:
          type: string
          description: The name of the token that submitted it.
        state:
          enum:
            - queued
            - running
            - paused
            - completed
            - failed
            - cancelled
        waiting:
          type: string
          description: Why a queued job has not started.
        requestedState:
          enum:
            - paused
            - cancelled
          description: What a running job is being stopped for.
        progress:
          type: object
          required:
            - step
            - total
          properties:
            step:
              type: integer
            total:
              type: integer
        result:
          anyOf:
            - type: object
              additionalProperties: true
              description: What the kind reports once the job has completed.
            - type: "null"
        error:
          anyOf:
            - type: object
              required:
                - message
                - badInput
              properties:
                message:
                  type: string
                badInput:
                  type: boolean
                  description: The job, or a file of it, was refused.
                after:
                  type: string
                  description: The job that it waited for in vain, where that is the cause.
            - type: "null"
        seed:
          type: integer
        priority:
          type: integer
        checkpointEvery:
          type: integer
        ranks:
          type: integer
          description: Absent for one.
        spec:
          type: object
          additionalProperties: true
          description: With every default filled in.
        ensembleId:
          type: string
          description: Shared by all chains with the same physics.
        chainId:
          type: string
          description: Shared by jobs with the same ensemble, seed, start and algorithm.
        campaign:
          type: object
          required:
            - id
            - point
            - replica
          properties:
            id:
              type: string
              format: uuid
            point:
              type: integer
            replica:
              type: integer
          description: Its place in a campaign, counted from 0.
        after:
          type: array
          items:
            type: string
          description: The jobs that must complete before it starts.
        omitted:
          type: array
          items:
            enum:
              - result
              - spec
              - provenance.inputs
          description: "In a list: what is too large for one, and is left empty. The job itself has it."
        attempts:
          type: integer
          description: How often a runner has taken the job.
        resumedFromStep:
          type: integer
          description: Where the latest attempt began; 0 is the beginning.
        device:
          anyOf:
            - type: object
              required:
                - backend
                - name
                - compiler
                - memoryBytes
                - largestBufferBytes
              properties:
                backend:
                  enum:
                    - cuda
                    - webgpu
                    - cpu
                name:
                  type: string
                compiler:
                  type: string
                memoryBytes:
                  type: number
                largestBufferBytes:
                  type: number
                threads:
                  type: integer
                limits:
                  type: object
                  required:
                    - bytesPerSecond
                    - flopsPerSecond
                  properties:
                    bytesPerSecond:
                      type: number
                      description: Read plus written, in a copy.
                    flopsPerSecond:
                      type: number
                      description: In single precision.
                  description: The most that the device does, as measured briefly when it was opened.
            - type: "null"
          description: That of the latest attempt.
        limits:
          type: object
          required:
            - bytesPerSecond
            - flopsPerSecond
          properties:
            bytesPerSecond:
              type: number
              description: Read plus written, in a copy.
            flopsPerSecond:
              type: number
              description: In single precision.
          description: The most that the device does, as measured briefly when it was opened.
        provenance:
          type: object
          required:
            - version
            - inputs
            - attempts
          properties:
            version:
              type: string
              description: Of the Ergodic that accepted the job and filled in its defaults.
            inputs:
              type: array
              items:
                type: object
                required:
                  - field
                  - sha256
                properties:
                  field:
                    type: string
                  sha256:
                    type: string
                  source:
                    type: string
                    description: "`job:ID/NAME`, for the output of another job."
            attempts:
              type: array
              items:
                type: object
                required:
                  - number
                  - host
                  - device
                  - ranks
                  - version
                  - resumedFromStep
                  - outcome
                  - startedAt
                  - endedAt
                properties:
                  number:
                    type: integer
                  host:
                    type: string
                  device:
                    $ref: "#/components/schemas/Device"
                  ranks:
                    type: integer
                  version:
                    type: string
                  resumedFromStep:
                    type: integer
                  outcome:
                    anyOf:
                      - enum:
                          - completed
                          - failed
                          - stopped
                          - yielded
                          - crashed
                      - type: "null"
                    description: Null while it runs.
                  startedAt:
                    type: string
                    format: date-time
                  endedAt:
                    anyOf:
                      - type: string
                        format: date-time
                      - type: "null"
        createdAt:
          type: string
          format: date-time
        startedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        finishedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      title: Job
    CampaignDocument:
      type: object
      required:
        - job
      properties:
        name:
          type: string
          maxLength: 200
          pattern: ^[^\p{Cc}\p{Cs}]*$
          description: A label for people.
        tags:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
            pattern: ^[^\p{Cc}\p{Cs}]*$
          maxItems: 100
          default: []
          description: Labels to find the job by.
        job:
          type: object
          additionalProperties: true
          description: A job as for `POST /v1/jobs`. Its `spec` may leave out what is swept.
        sweep:
          type: object
          additionalProperties:
            type: array
            minItems: 1
          description: Lists of values by path into `spec`, such as `quarks.0.kappa`. Every combination is a point, and
            the last path varies fastest.
        points:
          type: array
          items:
            type: object
            additionalProperties: true
            description: Values by path into `spec`.
          minItems: 1
          description: Points one by one. With `sweep`, each is combined with every point of it.
        replicas:
          type: integer
          minimum: 1
          maximum: 10000
          description: Jobs at each point, which differ only in their seeds. By default 1.
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: Every job's seed is derived from it. By default `job.seed`, or else drawn at random.
        concurrency:
          type: integer
          minimum: 1
          maximum: 10000
          description: The most jobs that run at once. By default there is no cap.
        until:
          type: object
          required:
            - observable
          properties:
            observable:
              type: string
              minLength: 1
              maxLength: 1000
              pattern: ^[^\p{Cc}\p{Cs}]*$
              description: A name, or a formula such as `susceptibility(polyakovAbs)`.
            error:
              type: number
              exclusiveMinimum: 0
              description: The error to reach at every point.
            relativeError:
              type: number
              exclusiveMinimum: 0
              description: The same, as a fraction of the mean.
            maxTrajectories:
              type: integer
              minimum: 1
              maximum: 1000000000
              description: The budget of each chain, after thermalisation. By default 100000, or the job's own length if
                that is greater.
          additionalProperties: false
          description: Extends the chains of each point until an error is reached, or the budget ends.
      additionalProperties: false
      title: CampaignDocument
    CampaignDryRun:
      type: object
      required:
        - points
        - replicas
        - seed
        - memoryBytes
        - jobs
      properties:
        points:
          type: integer
        replicas:
          type: integer
        seed:
          type: integer
          description: Give it as `seed` to get these very jobs.
        memoryBytes:
          type: integer
          description: Of the largest job.
        jobs:
          type: array
          items:
            type: object
            required:
              - point
              - replica
              - parameters
              - seed
              - memoryBytes
              - steps
              - spec
            properties:
              point:
                type: integer
              replica:
                type: integer
              parameters:
                type: object
                additionalProperties: true
                description: Keyed like `sweep`.
              seed:
                type: integer
              memoryBytes:
                type: integer
                description: What it needs on a device.
              steps:
                type: integer
              spec:
                type: object
                additionalProperties: true
                description: With every default filled in.
      title: CampaignDryRun
    Campaign:
      type: object
      required:
        - id
        - kind
        - name
        - tags
        - owner
        - state
        - error
        - jobs
        - progress
        - job
        - paths
        - points
        - replicas
        - seed
        - concurrency
        - until
        - outcome
        - createdAt
        - finishedAt
      properties:
        id:
          type: string
          format: uuid
        kind:
          type: string
          description: Of its jobs.
        name:
          anyOf:
            - type: string
            - type: "null"
        tags:
          type: array
          items:
            type: string
        owner:
          type: string
          description: The name of the token that submitted it.
        state:
          enum:
            - queued
            - running
            - paused
            - completed
            - failed
            - cancelled
        requestedState:
          enum:
            - paused
            - cancelled
          description: What its running jobs are being stopped for.
        error:
          anyOf:
            - type: object
              required:
                - message
              properties:
                message:
                  type: string
            - type: "null"
          description: How many jobs of a failed campaign failed.
        jobs:
          type: object
          required:
            - total
            - queued
            - running
            - paused
            - completed
            - failed
            - cancelled
          properties:
            total:
              type: integer
            queued:
              type: integer
            running:
              type: integer
            paused:
              type: integer
            completed:
              type: integer
            failed:
              type: integer
            cancelled:
              type: integer
          description: Jobs by state.
        progress:
          type: object
          required:
            - step
            - total
          properties:
            step:
              type: integer
            total:
              type: integer
          description: Summed over the jobs. The total grows whenever `until` extends a chain.
        job:
          type: object
          additionalProperties: true
          description: As it was sent.
        paths:
          type: array
          items:
            type: string
          description: The keys of its points' `parameters`.
        points:
          type: integer
          description: How many it has.
        replicas:
          type: integer
        seed:
          type: integer
        concurrency:
          anyOf:
            - type: integer
            - type: "null"
        until:
          anyOf:
            - type: object
              required:
                - observable
                - maxTrajectories
              properties:
                observable:
                  type: string
                  minLength: 1
                  maxLength: 1000
                  pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: A name, or a formula such as `susceptibility(polyakovAbs)`.
                error:
                  type: number
                  exclusiveMinimum: 0
                  description: The error to reach at every point.
                relativeError:
                  type: number
                  exclusiveMinimum: 0
                  description: The same, as a fraction of the mean.
                maxTrajectories:
                  type: integer
            - type: "null"
        outcome:
          anyOf:
            - enum:
                - reached
                - budget
                - abandoned
              description: "Why `until` extends no further: the goal is `reached`, the `budget` has ended, or it is
                `abandoned` because every chain of a point has failed or was cancelled."
            - type: "null"
          description: "With `until`, once every point has one: the worst of them."
        outcomes:
          type: object
          required:
            - reached
            - budget
            - abandoned
          properties:
            reached:
              type: integer
            budget:
              type: integer
            abandoned:
              type: integer
          description: "With `until`: the points that have each outcome."
        createdAt:
          type: string
          format: date-time
        finishedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      title: Campaign
    CampaignResult:
      type: object
      required:
        - point
        - parameters
        - ensembleId
        - mean
        - error
        - tauInt
        - samples
        - state
        - jobIds
      properties:
        point:
          type: integer
          description: Counted from 0.
        parameters:
          type: object
          additionalProperties: true
          description: Keyed like `sweep`.
        ensembleId:
          anyOf:
            - type: string
            - type: "null"
        mean:
          anyOf:
            - type: number
            - type: "null"
          description: Over the point's replicas. Null is a hole, which `warning` explains.
        error:
          anyOf:
            - type: number
            - type: "null"
          description: Of the mean.
        tauInt:
          anyOf:
            - type: number
            - type: "null"
          description: The integrated autocorrelation time of a Monte Carlo series.
        samples:
          type: integer
          description: The values that entered the mean.
        warning:
          type: string
          description: Why the estimate is missing, or not to be trusted.
        values:
          type: object
          additionalProperties: true
          description: From the jobs' `result`, by dotted path. Numbers are averaged over the replicas.
        state:
          enum:
            - queued
            - running
            - paused
            - completed
            - failed
            - cancelled
        failure:
          type: string
          description: Why a job of this point failed.
        outcome:
          enum:
            - reached
            - budget
            - abandoned
          description: "Why `until` extends no further: the goal is `reached`, the `budget` has ended, or it is
            `abandoned` because every chain of a point has failed or was cancelled."
        reason:
          type: string
          description: The outcome in words.
        jobIds:
          type: array
          items:
            type: string
          description: In the order of the replicas.
      title: CampaignResult
    Ensemble:
      type: object
      required:
        - id
        - kind
        - key
        - tags
        - chains
        - configurations
        - trajectories
        - stale
        - asOf
        - createdAt
      properties:
        id:
          type: string
          description: The SHA-256 of `key`.
        kind:
          type: string
          description: That of its chains.
        key:
          type: object
          additionalProperties: true
          description: The physics, with defaults filled in and quarks sorted, and the `version` of this form.
        tags:
          type: array
          items:
            type: string
          description: Those of its jobs and its imports.
        chains:
          type: integer
          description: Each counted once, however often it was submitted.
        configurations:
          type: integer
        trajectories:
          type: integer
          description: Checkpointed, and past any given thermalisation.
        stale:
          type: boolean
          description: The ensemble has changed since `asOf`, and newer figures are being computed.
        asOf:
          type: string
          format: date-time
          description: When the figures were computed.
        createdAt:
          type: string
          format: date-time
      title: Ensemble
    EnsembleSummary:
      type: object
      required:
        - id
        - kind
        - key
        - tags
        - chains
        - configurations
        - trajectories
        - stale
        - asOf
        - createdAt
        - observables
        - measurements
      properties:
        id:
          type: string
          description: The SHA-256 of `key`.
        kind:
          type: string
          description: That of its chains.
        key:
          type: object
          additionalProperties: true
          description: The physics, with defaults filled in and quarks sorted, and the `version` of this form.
        tags:
          type: array
          items:
            type: string
          description: Those of its jobs and its imports.
        chains:
          type: integer
          description: Each counted once, however often it was submitted.
        configurations:
          type: integer
        trajectories:
          type: integer
          description: Checkpointed, and past any given thermalisation.
        stale:
          type: boolean
          description: The ensemble has changed since `asOf`, and newer figures are being computed.
        asOf:
          type: string
          format: date-time
          description: When the figures were computed.
        createdAt:
          type: string
          format: date-time
        observables:
          type: array
          items:
            type: object
            required:
              - name
              - mean
              - error
              - tauInt
              - samples
            properties:
              name:
                type: string
              mean:
                anyOf:
                  - type: number
                  - type: "null"
                description: Over all chains, without their thermalisation.
              error:
                anyOf:
                  - type: number
                  - type: "null"
                description: Of the mean, by the Gamma method over replicas.
              tauInt:
                anyOf:
                  - type: number
                  - type: "null"
                description: The integrated autocorrelation time, in samples.
              samples:
                type: integer
                description: The values that entered the mean.
              warning:
                type: string
                description: Why the estimate should be read with care.
        measurements:
          type: array
          items:
            type: object
            required:
              - name
              - givenName
              - parameters
            properties:
              name:
                type: string
                description: Its observables in this ensemble are NAME.0, NAME.1 and so on.
              givenName:
                type: string
                description: Its name in the jobs. It differs where an earlier one has that.
              parameters:
                type: object
                additionalProperties: true
                description: All that decides its values.
      title: EnsembleSummary
    Origin:
      type: object
      required:
        - type
      properties:
        type:
          type: string
          description: "`hot`, `cold`, `file`, `fork` or `import`."
        file:
          type: string
          description: The id of the file that the chain began with.
        parent:
          type: object
          required:
            - ensembleId
            - configurationId
            - chainId
            - jobId
            - step
          properties:
            ensembleId:
              type: string
            configurationId:
              type: integer
            chainId:
              type: string
            jobId:
              anyOf:
                - type: string
                - type: "null"
              description: Null for an imported configuration.
            step:
              type: integer
          description: The stored configuration that the chain began with.
        name:
          type: string
          description: That of an imported chain.
      title: Origin
      description: Where a chain comes from.
    Chain:
      type: object
      required:
        - id
        - jobId
        - jobIds
        - seed
        - origin
        - steps
        - thermalization
        - trajectories
        - configurations
      properties:
        id:
          type: string
          description: The SHA-256 of its ensemble, seed, start and algorithm.
        jobId:
          anyOf:
            - type: string
            - type: "null"
          description: The job that has gone furthest. Null for an imported chain.
        jobIds:
          type: array
          items:
            type: string
          description: Every job that ran it, oldest first.
        seed:
          anyOf:
            - type: integer
            - type: "null"
          description: Null for an imported chain.
        origin:
          $ref: "#/components/schemas/Origin"
        steps:
          type: integer
          description: Checkpointed, thermalisation included.
        thermalization:
          anyOf:
            - type: integer
            - type: "null"
          description: As given in that job. Null where it is detected.
        trajectories:
          type: integer
          description: The steps past it.
        configurations:
          type: integer
      title: Chain
    Configuration:
      type: object
      required:
        - id
        - chainId
        - jobId
        - step
        - origin
        - file
      properties:
        id:
          type: integer
          description: Names it in `/configurations/{n}`.
        chainId:
          type: string
        jobId:
          anyOf:
            - type: string
            - type: "null"
          description: The job that saved it. Null for an imported one.
        step:
          type: integer
        origin:
          $ref: "#/components/schemas/Origin"
        file:
          type: object
          required:
            - id
            - bytes
            - sha256
          properties:
            id:
              type: string
              description: Names the file in a job, and in `/v1/files/{id}`.
            bytes:
              type: integer
            sha256:
              type: string
      title: Configuration
    EnsembleObservable:
      type: object
      required:
        - name
        - mean
        - error
        - tauInt
        - samples
        - chains
      properties:
        name:
          type: string
        mean:
          anyOf:
            - type: number
            - type: "null"
          description: Over all chains, without their thermalisation.
        error:
          anyOf:
            - type: number
            - type: "null"
          description: Of the mean, by the Gamma method over replicas.
        tauInt:
          anyOf:
            - type: number
            - type: "null"
          description: The integrated autocorrelation time, in samples.
        samples:
          type: integer
          description: The values that entered the mean.
        warning:
          type: string
          description: Why the estimate should be read with care.
        agreement:
          type: number
          description: "Q: the chance of chains that differ this much."
        chains:
          type: array
          items:
            type: object
            required:
              - chainId
              - jobId
              - thermalization
              - detected
              - samples
              - mean
            properties:
              chainId:
                type: string
              jobId:
                anyOf:
                  - type: string
                  - type: "null"
                description: The job that has the most of it. Null for an imported chain.
              thermalization:
                type: integer
                description: Steps up to this one are left out of the mean.
              detected:
                type: boolean
                description: The thermalisation was not given.
              samples:
                type: integer
              mean:
                anyOf:
                  - type: number
                  - type: "null"
                description: Of this chain alone.
              steps:
                type: array
                items:
                  type: integer
                description: Absent for a formula.
              values:
                type: array
                items:
                  anyOf:
                    - type: number
                    - type: "null"
                  description: Null where not finite.
      title: EnsembleObservable
    AnalysisTerm:
      type: object
      required:
        - name
      properties:
        name:
          type: string
          pattern: ^[A-Za-z_][A-Za-z0-9_]{0,39}$
          description: Its name in `formula`.
        campaign:
          type: string
          minLength: 1
          maxLength: 2000
          description: A campaign's id.
        ensemble:
          type: string
          minLength: 1
          maxLength: 2000
          description: An ensemble's id, in place of `campaign`.
        observable:
          type: string
          minLength: 1
          maxLength: 2000
          description: A name, or a formula such as `susceptibility(polyakovAbs)`.
        where:
          type: object
          additionalProperties: true
          description: Keeps the points that have these values, by path into `spec`.
        match:
          type: array
          items:
            type: string
          maxItems: 100
          description: The paths at which its point must equal the row's. By default those that vary among its points or
            that both campaigns sweep, less those of `where` and `at`.
        at:
          type: object
          additionalProperties:
            type: string
          description: "Paths at which its point must equal a formula over the row's, such as `\"lattice.0\": \"2 *
            lattice.0\"`."
      additionalProperties: false
      title: AnalysisTerm
    FormulaAnalysis:
      type: object
      required:
        - type
      properties:
        type:
          type: string
          enum:
            - formula
        campaign:
          type: string
          minLength: 1
          maxLength: 2000
          description: A campaign's id.
        ensemble:
          type: string
          minLength: 1
          maxLength: 2000
          description: An ensemble's id, in place of `campaign`.
        observable:
          type: string
          minLength: 1
          maxLength: 2000
          description: A name, or a formula such as `susceptibility(polyakovAbs)`.
        where:
          type: object
          additionalProperties: true
          description: Keeps the points that have these values, by path into `spec`.
        terms:
          type: array
          items:
            $ref: "#/components/schemas/AnalysisTerm"
          minItems: 1
          maxItems: 16
          description: Each point of the first is a row. What a term leaves out of `campaign`, `ensemble` and
            `observable` is taken from beside `terms`.
        formula:
          type: string
          minLength: 1
          maxLength: 2000
          description: Over the terms' names, and paths into the row's `spec`. Without `terms`, `value` is the observable.
      additionalProperties: false
      title: FormulaAnalysis
    IntegralAnalysis:
      type: object
      required:
        - type
      properties:
        type:
          type: string
          enum:
            - integral
        campaign:
          type: string
          minLength: 1
          maxLength: 2000
          description: A campaign's id.
        ensemble:
          type: string
          minLength: 1
          maxLength: 2000
          description: An ensemble's id, in place of `campaign`.
        observable:
          type: string
          minLength: 1
          maxLength: 2000
          description: A name, or a formula such as `susceptibility(polyakovAbs)`.
        where:
          type: object
          additionalProperties: true
          description: Keeps the points that have these values, by path into `spec`.
        terms:
          type: array
          items:
            $ref: "#/components/schemas/AnalysisTerm"
          minItems: 1
          maxItems: 16
          description: Each point of the first is a row. What a term leaves out of `campaign`, `ensemble` and
            `observable` is taken from beside `terms`.
        formula:
          type: string
          minLength: 1
          maxLength: 2000
          description: Over the terms' names, and paths into the row's `spec`. Without `terms`, `value` is the observable.
        x:
          type: string
          minLength: 1
          maxLength: 2000
          description: A path such as `gauge.beta`, or a formula like `formula`. By default the one path that varies.
        rule:
          enum:
            - trapezoid
            - cubic
          description: Straight lines between the points (the default), or the cubic through the nearest four.
      additionalProperties: false
      title: IntegralAnalysis
    FitAnalysis:
      type: object
      required:
        - type
      properties:
        type:
          type: string
          enum:
            - fit
        campaign:
          type: string
          minLength: 1
          maxLength: 2000
          description: A campaign's id.
        ensemble:
          type: string
          minLength: 1
          maxLength: 2000
          description: An ensemble's id, in place of `campaign`.
        observable:
          type: string
          minLength: 1
          maxLength: 2000
          description: A name, or a formula such as `susceptibility(polyakovAbs)`.
        where:
          type: object
          additionalProperties: true
          description: Keeps the points that have these values, by path into `spec`.
        terms:
          type: array
          items:
            $ref: "#/components/schemas/AnalysisTerm"
          minItems: 1
          maxItems: 16
          description: Each point of the first is a row. What a term leaves out of `campaign`, `ensemble` and
            `observable` is taken from beside `terms`.
        formula:
          type: string
          minLength: 1
          maxLength: 2000
          description: Over the terms' names, and paths into the row's `spec`. Without `terms`, `value` is the observable.
        x:
          type: string
          minLength: 1
          maxLength: 2000
          description: A path such as `gauge.beta`, or a formula like `formula`. By default the one path that varies.
        degree:
          type: integer
          minimum: 0
          maximum: 8
          description: Of the polynomial; 1 by default.
        at:
          type: array
          items:
            type: number
          minItems: 1
          maxItems: 500
          description: Values of x at which to give the polynomial.
      additionalProperties: false
      title: FitAnalysis
    ReweightAnalysis:
      type: object
      required:
        - type
      properties:
        type:
          type: string
          enum:
            - reweight
        campaign:
          type: string
          minLength: 1
          maxLength: 2000
          description: A campaign's id.
        ensemble:
          type: string
          minLength: 1
          maxLength: 2000
          description: An ensemble's id, in place of `campaign`.
        observable:
          type: string
          minLength: 1
          maxLength: 2000
          description: A name, or a formula such as `susceptibility(polyakovAbs)`.
        where:
          type: object
          additionalProperties: true
          description: Keeps the points that have these values, by path into `spec`.
        from:
          type: number
          description: The lowest β. By default the range is that of the points, or as far as one ensemble reaches.
        to:
          type: number
          description: The highest β.
        count:
          type: integer
          minimum: 2
          maximum: 500
          description: Of evenly spaced values of β; 51 by default.
        at:
          type: array
          items:
            type: number
          minItems: 1
          maxItems: 500
          description: Values of β, in place of evenly spaced ones.
      additionalProperties: false
      title: ReweightAnalysis
    AnalysisItem:
      type: object
      required:
        - parameters
        - mean
        - error
      properties:
        parameters:
          type: object
          additionalProperties: true
          description: Keyed like `sweep`.
        x:
          anyOf:
            - type: number
            - type: "null"
          description: The abscissa of an integral or a fit, or the β reweighted to.
        mean:
          anyOf:
            - type: number
            - type: "null"
          description: Null is a hole.
        error:
          anyOf:
            - type: number
            - type: "null"
          description: One sigma.
        integral:
          anyOf:
            - type: number
            - type: "null"
          description: From the lowest x to this one.
        integralError:
          anyOf:
            - type: number
            - type: "null"
          description: "Statistical only: without the rule's own."
        fit:
          anyOf:
            - type: number
            - type: "null"
          description: The polynomial at x.
        fitError:
          anyOf:
            - type: number
            - type: "null"
          description: Of `fit`.
        effectiveSamples:
          type: number
          description: How many independent samples a reweighted value rests on.
        warning:
          type: string
          description: Why the value is missing, or not to be trusted.
      title: AnalysisItem
    Analysis:
      type: object
      required:
        - type
        - items
        - warnings
      properties:
        type:
          enum:
            - formula
            - integral
            - fit
            - reweight
        items:
          type: array
          items:
            $ref: "#/components/schemas/AnalysisItem"
        integral:
          type: object
          required:
            - mean
            - error
          properties:
            mean:
              anyOf:
                - type: number
                - type: "null"
              description: Null is a hole.
            error:
              anyOf:
                - type: number
                - type: "null"
              description: One sigma.
          description: Over the whole range.
        fit:
          type: object
          required:
            - coefficients
            - covariance
            - chiSquare
            - degreesOfFreedom
            - q
            - values
          properties:
            coefficients:
              type: array
              items:
                type: object
                required:
                  - mean
                  - error
                properties:
                  mean:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: Null is a hole.
                  error:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: One sigma.
              description: Of x⁰, x¹ and so on.
            covariance:
              type: array
              items:
                type: array
                items:
                  anyOf:
                    - type: number
                    - type: "null"
                  description: Of two coefficients.
            chiSquare:
              anyOf:
                - type: number
                - type: "null"
              description: Null where the points have no errors.
            degreesOfFreedom:
              type: integer
            q:
              anyOf:
                - type: number
                - type: "null"
              description: The probability of a χ² at least this large, if the polynomial is right.
            values:
              type: array
              items:
                type: object
                required:
                  - x
                  - mean
                  - error
                properties:
                  x:
                    type: number
                  mean:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: Null is a hole.
                  error:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: One sigma.
              description: For `at`.
        peak:
          anyOf:
            - type: object
              required:
                - x
                - xError
                - mean
                - error
              properties:
                x:
                  type: number
                  description: The β of the maximum.
                xError:
                  anyOf:
                    - type: number
                    - type: "null"
                  description: Of `x`.
                mean:
                  anyOf:
                    - type: number
                    - type: "null"
                  description: Null is a hole.
                error:
                  anyOf:
                    - type: number
                    - type: "null"
                  description: One sigma.
            - type: "null"
          description: Of a reweighted curve. Null if it is highest at an end of the range.
        warnings:
          type: array
          items:
            type: string
          description: About the analysis as a whole.
      title: Analysis
    ExportRow:
      type: object
      required:
        - jobId
        - observable
        - step
        - value
        - thermalization
      properties:
        jobId:
          anyOf:
            - type: string
            - type: "null"
          description: Null for an imported chain.
        observable:
          type: string
        step:
          type: integer
        value:
          anyOf:
            - type: number
            - type: "null"
          description: Null where not finite.
        thermalization:
          type: boolean
          description: Whether averages leave it out.
      title: ExportRow
      additionalProperties: true
      description: "The other members say where it belongs: its chain, its point and their parameters."
    Identity:
      type: object
      required:
        - type
        - id
      properties:
        type:
          enum:
            - job
            - campaign
            - ensemble
            - file
        id:
          type: string
      title: Identity
    IssuedToken:
      type: object
      required:
        - id
        - name
        - role
        - createdAt
        - revokedAt
        - token
      properties:
        id:
          type: integer
        name:
          type: string
        role:
          enum:
            - read
            - submit
            - administer
          description: To `read` everything; also to `submit`, and change what it owns; or to `administer` all.
        createdAt:
          type: string
          format: date-time
        revokedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        token:
          type: string
          description: The secret. It is not stored, and never shown again.
      title: IssuedToken
    Token:
      type: object
      required:
        - id
        - name
        - role
        - createdAt
        - revokedAt
      properties:
        id:
          type: integer
        name:
          type: string
        role:
          enum:
            - read
            - submit
            - administer
          description: To `read` everything; also to `submit`, and change what it owns; or to `administer` all.
        createdAt:
          type: string
          format: date-time
        revokedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      title: Token
paths:
  /health:
    get:
      operationId: health
      summary: Say whether jobs can be accepted
      tags:
        - service
      security: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                  - version
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                  version:
                    type: string
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /metrics:
    get:
      operationId: metrics
      summary: Show metrics
      tags:
        - service
      security: []
      responses:
        "200":
          description: In Prometheus's format.
          content:
            text/plain:
              schema:
                type: string
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /openapi.yaml:
    get:
      operationId: openapi
      summary: Describe the API
      tags:
        - service
      security: []
      responses:
        "200":
          description: This document.
          content:
            application/yaml:
              schema:
                type: string
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs:
    post:
      operationId: submitJob
      summary: Submit a job
      tags:
        - jobs
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/lattice.hmc"
                - $ref: "#/components/schemas/lattice.measure"
                - $ref: "#/components/schemas/linear.solve"
                - $ref: "#/components/schemas/cfd.flow"
                - $ref: "#/components/schemas/structure.static"
                - $ref: "#/components/schemas/structure.modes"
                - $ref: "#/components/schemas/nbody.evolve"
                - $ref: "#/components/schemas/nbody.analyse"
            examples:
              example1:
                value:
                  kind: lattice.hmc
                  spec:
                    lattice:
                      - 4
                      - 4
                      - 4
                      - 4
                    gauge:
                      action: wilson
                      beta: 5.7
                    thermalization: 50
                    trajectories: 200
              example2:
                value:
                  kind: lattice.measure
                  spec:
                    configuration:
                      file: configuration.ildg
                    measure:
                      - type: mesons
                        quark:
                          action: wilson
                          kappa: 0.12
              example3:
                value:
                  kind: linear.solve
                  spec:
                    matrix:
                      file: matrix.mtx
                    rhs: ones
                    solver: cg
                    preconditioner: amg
                    tolerance: 1e-8
              example4:
                value:
                  kind: cfd.flow
                  spec:
                    mesh:
                      box:
                        min:
                          - 0
                          - 0
                        max:
                          - 1
                          - 1
                        cells:
                          - 32
                          - 32
                    fluid:
                      density: 1
                      viscosity: 0.01
                    boundaries:
                      - name: lid
                        group: ymax
                        type: velocity
                        velocity:
                          - 1
                          - 0
                    time: steady
                    probes:
                      - - 0.5
                        - 0.5
                    forces:
                      - lid
              example5:
                value:
                  kind: structure.static
                  spec:
                    mesh:
                      box:
                        min:
                          - 0
                          - 0
                        max:
                          - 10
                          - 1
                        cells:
                          - 40
                          - 4
                    plane: stress
                    thickness: 0.05
                    material:
                      young: 200000000000
                      poisson: 0.3
                    supports:
                      - group: xmin
                        fix:
                          - x
                          - y
                    loads:
                      - group: xmax
                        traction:
                          - 0
                          - -1000000
                    probes:
                      - - 10
                        - 0.5
              example6:
                value:
                  kind: structure.modes
                  spec:
                    mesh:
                      box:
                        min:
                          - 0
                          - 0
                        max:
                          - 10
                          - 1
                        cells:
                          - 40
                          - 4
                    plane: stress
                    thickness: 0.05
                    material:
                      young: 200000000000
                      poisson: 0.3
                      density: 8000
                    supports:
                      - group: xmin
                        fix:
                          - x
                          - y
                    modes: 6
              example7:
                value:
                  kind: nbody.evolve
                  spec:
                    particles:
                      plummer:
                        count: 4096
                    timeStep: 0.01
                    steps: 100
                    saveEvery: 50
              example8:
                value:
                  kind: nbody.analyse
                  spec:
                    particles:
                      file: snapshot.hdf5
                    measure:
                      - type: power
                      - type: halos
      parameters:
        - schema:
            type: string
          in: header
          name: idempotency-key
          required: false
          description: Sent again with the same body, it gives what it gave the first time; with another, 422.
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listJobs
      summary: List jobs, newest first
      tags:
        - jobs
      description: Needs the role `read`.
      parameters:
        - schema:
            enum:
              - queued
              - running
              - paused
              - completed
              - failed
              - cancelled
          in: query
          name: state
          required: false
        - schema:
            enum:
              - lattice.hmc
              - lattice.measure
              - linear.solve
              - cfd.flow
              - structure.static
              - structure.modes
              - nbody.evolve
              - nbody.analyse
          in: query
          name: kind
          required: false
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: tag
          required: false
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: name
          required: false
          description: The whole name.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: owner
          required: false
          description: A token's name.
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
          in: query
          name: campaign
          required: false
          description: A campaign's id.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: ensemble
          required: false
          description: An ensemble's id.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 100
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}:
    get:
      operationId: showJob
      summary: Show a job
      tags:
        - jobs
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteJob
      summary: Delete a job, with its records, its checkpoints and the files that nothing else uses
      tags:
        - jobs
      description: Refused with 409 while the job runs, while another waits for it, or if it is part of a campaign.
        Needs the job's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "204":
          description: No Content
          content:
            application/json:
              schema:
                type: "null"
                description: The job is gone.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Cancel a queued, running or paused job
      tags:
        - jobs
      description: Needs the job's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/pause:
    post:
      operationId: pauseJob
      summary: Checkpoint a job, and take it out of the queue
      tags:
        - jobs
      description: Needs the job's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/resume:
    post:
      operationId: resumeJob
      summary: Queue a paused job again
      tags:
        - jobs
      description: Needs the job's owner, or an administrator.
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                ranks:
                  type: integer
                  minimum: 1
                  maximum: 65536
                  description: In place of the job's own.
              minProperties: 0
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/retry:
    post:
      operationId: retryJob
      summary: Queue a failed or cancelled job again, from its checkpoint
      tags:
        - jobs
      description: Needs the job's owner, or an administrator.
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                ranks:
                  type: integer
                  minimum: 1
                  maximum: 65536
                  description: In place of the job's own.
              minProperties: 0
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/extend:
    post:
      operationId: extendJob
      summary: Make a chain longer, before or after it has completed
      tags:
        - jobs
      description: Needs the job's owner, or an administrator.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - trajectories
              properties:
                trajectories:
                  type: integer
                  minimum: 1
                  description: How many more.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/observables:
    get:
      operationId: listObservables
      summary: List a job's observables, with their averages
      tags:
        - results
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - count
                      properties:
                        name:
                          type: string
                        count:
                          type: integer
                          description: The values stored.
                        mean:
                          anyOf:
                            - type: number
                            - type: "null"
                          description: Of a Monte Carlo series, without its thermalisation.
                        error:
                          anyOf:
                            - type: number
                            - type: "null"
                          description: Of the mean, with autocorrelation (the Gamma method).
                        tauInt:
                          anyOf:
                            - type: number
                            - type: "null"
                          description: The integrated autocorrelation time.
                        samples:
                          type: integer
                          description: The values that entered the mean.
                        thermalization:
                          type: object
                          required:
                            - steps
                            - detected
                          properties:
                            steps:
                              type: integer
                              description: The last step that the mean leaves out, or 0.
                            detected:
                              type: boolean
                              description: Found from the series, as the job gives none.
                        warning:
                          type: string
                          description: Why the estimate should not be trusted.
                        formula:
                          type: string
                          description: Of a quantity that the job names, which has an estimate but no values.
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/observables/{name}:
    get:
      operationId: showObservable
      summary: Show every value of one observable, and its average
      tags:
        - results
      description: In place of a name, a chain takes a formula over means, such as `susceptibility(polyakovAbs)`.
        That has an estimate and no values. Needs the role `read`.
      parameters:
        - schema:
            type: integer
            minimum: -1
            maximum: 2147483647
          in: query
          name: after
          required: false
          description: Only the values of later steps. The average is still that of the whole series.
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
        - schema:
            type: string
          in: path
          name: name
          required: true
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - steps
                  - values
                properties:
                  steps:
                    type: array
                    items:
                      type: integer
                  values:
                    type: array
                    items:
                      anyOf:
                        - type: number
                        - type: "null"
                    description: Exact to the bit; null where not finite.
                  mean:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: Of a Monte Carlo series, without its thermalisation.
                  error:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: Of the mean, with autocorrelation (the Gamma method).
                  tauInt:
                    anyOf:
                      - type: number
                      - type: "null"
                    description: The integrated autocorrelation time.
                  samples:
                    type: integer
                    description: The values that entered the mean.
                  thermalization:
                    type: object
                    required:
                      - steps
                      - detected
                    properties:
                      steps:
                        type: integer
                        description: The last step that the mean leaves out, or 0.
                      detected:
                        type: boolean
                        description: Found from the series, as the job gives none.
                  warning:
                    type: string
                    description: Why the estimate should not be trusted.
                  formula:
                    type: string
                    description: Of a quantity that the job names, which has an estimate but no values.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/timings:
    get:
      operationId: listTimings
      summary: Show where a job's time went
      tags:
        - results
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - phase
                        - seconds
                        - calls
                        - flops
                        - bytes
                      properties:
                        phase:
                          type: string
                        seconds:
                          type: number
                          description: Wall time, without that of the phases nested inside.
                        calls:
                          type: integer
                        flops:
                          type: number
                        bytes:
                          type: number
                          description: The fewest bytes that the kernels had to move.
                        interactions:
                          type: object
                          required:
                            - particles
                            - cells
                          properties:
                            particles:
                              type: number
                            cells:
                              type: number
                          description: "In a phase that sums forces: its targets times the particles, and the cells, that they felt."
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/logs:
    get:
      operationId: listLog
      summary: List a job's log, oldest line first
      tags:
        - results
      description: Needs the role `read`.
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - time
                        - level
                        - message
                      properties:
                        time:
                          type: string
                          format: date-time
                        level:
                          enum:
                            - info
                            - warning
                            - error
                        message:
                          type: string
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/files:
    get:
      operationId: listOutputs
      summary: List the files that a job has written
      tags:
        - results
      description: Needs the role `read`.
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - role
                        - step
                        - id
                        - bytes
                        - sha256
                      properties:
                        name:
                          type: string
                        role:
                          type: string
                          description: "`configuration` for a member of the ensemble, otherwise `output`."
                        step:
                          type: integer
                        id:
                          type: string
                          description: Names the file in a job, and in `/v1/files/{id}`.
                        bytes:
                          type: integer
                        sha256:
                          type: string
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/files/{name}:
    get:
      operationId: downloadOutput
      summary: Download one of a job's files by its name
      tags:
        - results
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
        - schema:
            type: string
          in: path
          name: name
          required: true
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream:
              schema: {}
        "206":
          description: The part that the `Range` header asked for.
          content:
            application/octet-stream:
              schema: {}
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/events:
    get:
      operationId: followJob
      summary: Follow a job, from its first step to its end
      tags:
        - jobs
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
        - schema:
            type: string
          in: header
          name: last-event-id
          required: false
          description: Go on after this event.
      responses:
        "200":
          description: "Server-sent events: `state`, `progress`, `observables` and `log`."
          content:
            text/event-stream:
              schema:
                type: string
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns:
    post:
      operationId: submitCampaign
      summary: Submit a campaign, or see what it would run
      tags:
        - campaigns
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CampaignDocument"
      parameters:
        - schema:
            enum:
              - "true"
              - "false"
          in: query
          name: dryRun
          required: false
          description: Checks everything, stores nothing, and answers 200 with the jobs and their memory.
        - schema:
            type: string
          in: header
          name: idempotency-key
          required: false
          description: Sent again with the same body, it gives what it gave the first time; with another, 422.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CampaignDryRun"
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listCampaigns
      summary: List campaigns, newest first
      tags:
        - campaigns
      description: Needs the role `read`.
      parameters:
        - schema:
            enum:
              - queued
              - running
              - paused
              - completed
              - failed
              - cancelled
          in: query
          name: state
          required: false
        - schema:
            enum:
              - lattice.hmc
              - lattice.measure
              - linear.solve
              - cfd.flow
              - structure.static
              - structure.modes
              - nbody.evolve
              - nbody.analyse
          in: query
          name: kind
          required: false
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: tag
          required: false
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: name
          required: false
          description: The whole name.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: owner
          required: false
          description: A token's name.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 100
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Campaign"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}:
    get:
      operationId: showCampaign
      summary: Show a campaign
      tags:
        - campaigns
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteCampaign
      summary: Delete a campaign, with its jobs and all that they stored
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "204":
          description: No Content
          content:
            application/json:
              schema:
                type: "null"
                description: The campaign is gone.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/results:
    get:
      operationId: campaignResults
      summary: A campaign's results, one item for each point
      tags:
        - campaigns
      description: "Only JSON is paged: the other formats hold every point. Needs the role `read`."
      parameters:
        - schema:
            type: string
            minLength: 1
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: observable
          required: false
          description: A name or a formula, or a dotted path into `result`. By default that of `until`, or else the
            first that the chains measure, or else all of `result`.
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - observable
                  - observables
                  - items
                  - next
                properties:
                  observable:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: What `mean` is of. Null where the items show all of `result`.
                  observables:
                    type: array
                    items:
                      type: string
                    description: The names that can be asked for.
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/CampaignResult"
                    description: One for each point.
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/cancel:
    post:
      operationId: cancelCampaign
      summary: Cancel every job of a campaign that has not ended
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/pause:
    post:
      operationId: pauseCampaign
      summary: Checkpoint a campaign's jobs, and take them out of the queue
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/resume:
    post:
      operationId: resumeCampaign
      summary: Queue the jobs of a paused campaign again
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/retry:
    post:
      operationId: retryCampaign
      summary: Queue a campaign's failed and cancelled jobs again
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/points:
    post:
      operationId: addToCampaign
      summary: Add points or replicas
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                sweep:
                  type: object
                  additionalProperties:
                    type: array
                    minItems: 1
                  description: Lists of values by path into `spec`, such as `quarks.0.kappa`. Every combination is a point, and
                    the last path varies fastest.
                points:
                  type: array
                  items:
                    type: object
                    additionalProperties: true
                    description: Values by path into `spec`.
                  minItems: 1
                  description: Points one by one. With `sweep`, each is combined with every point of it.
                replicas:
                  type: integer
                  minimum: 1
                  maximum: 10000
                  description: How many every point is to have in all, old and new.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/extend:
    post:
      operationId: extendCampaign
      summary: Change a campaign's goal, budget or cap, or make every chain longer
      tags:
        - campaigns
      description: Needs the campaign's owner, or an administrator.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                until:
                  type: object
                  properties:
                    observable:
                      type: string
                      minLength: 1
                      maxLength: 1000
                      pattern: ^[^\p{Cc}\p{Cs}]*$
                      description: A name, or a formula such as `susceptibility(polyakovAbs)`.
                    error:
                      type: number
                      exclusiveMinimum: 0
                      description: The error to reach at every point.
                    relativeError:
                      type: number
                      exclusiveMinimum: 0
                      description: The same, as a fraction of the mean.
                    maxTrajectories:
                      type: integer
                      minimum: 1
                      maximum: 1000000000
                      description: The budget of each chain, after thermalisation. By default 100000, or the job's own length if
                        that is greater.
                  additionalProperties: false
                  description: The fields of the goal that change. Either kind of error replaces both.
                trajectories:
                  type: integer
                  minimum: 1
                  maximum: 1000000000
                  description: How many more, for every chain.
                concurrency:
                  anyOf:
                    - type: integer
                      minimum: 1
                      maximum: 10000
                      description: A new cap.
                    - type: "null"
                  description: A new cap, or null for none.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Campaign"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles:
    get:
      operationId: listEnsembles
      summary: List ensembles, newest first
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: lattice
          required: false
          description: Sites along x, y, z and t.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: boundary
          required: false
          description: Of the gauge field.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: action
          required: false
          description: The gauge action.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: beta
          required: false
          description: "β. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: magneticFlux
          required: false
          description: "Of the magnetic field. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: quarkAction
          required: false
          description: That of any sea quark.
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: flavours
          required: false
          description: "Of all sea quarks; 0 is quenched. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: kappa
          required: false
          description: "κ of any sea quark. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: csw
          required: false
          description: "The clover coefficient of any sea quark. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: twistedMass
          required: false
          description: "|μ| of any sea quark. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: mass
          required: false
          description: "That of any staggered sea quark. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: imaginaryMu
          required: false
          description: "That of any sea quark. A number, or a range: `A..B`, `A..` or `..B`."
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: tag
          required: false
          description: Of any of its jobs or imports.
        - schema:
            enum:
              - "true"
              - "false"
          in: query
          name: wait
          required: false
          description: Whether to wait for current figures, however long they take.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 100
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Ensemble"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    post:
      operationId: importEnsemble
      summary: Import configurations, given their physics
      tags:
        - ensembles
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - spec
                - configurations
              properties:
                kind:
                  type: string
                  description: A kind of chain. By default `lattice.hmc`.
                spec:
                  type: object
                  additionalProperties: true
                  description: The physics, as in the `spec` of that kind.
                configurations:
                  type: array
                  items:
                    type: object
                    required:
                      - file
                    properties:
                      file:
                        type: string
                        description: The id of a stored file.
                      step:
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        description: Its place in the chain. By default, one past the last so far.
                    additionalProperties: false
                  minItems: 1
                  maxItems: 10000
                chain:
                  type: string
                  minLength: 1
                  maxLength: 200
                  pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: A name for the outside chain that they come from. By default `imported`.
                tags:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                  maxItems: 100
                  default: []
                  description: Labels to find the job by.
              additionalProperties: false
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - ensembleId
                  - chainId
                  - imported
                  - skipped
                properties:
                  ensembleId:
                    type: string
                  chainId:
                    type: string
                  imported:
                    type: integer
                  skipped:
                    type: integer
                    description: Files that the ensemble already had.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}:
    get:
      operationId: showEnsemble
      summary: Show an ensemble, with the average of each observable
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            enum:
              - "true"
              - "false"
          in: query
          name: wait
          required: false
          description: Whether to wait for current figures, however long they take.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EnsembleSummary"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/chains:
    get:
      operationId: listChains
      summary: List an ensemble's chains
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 100
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Chain"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/configurations:
    get:
      operationId: listConfigurations
      summary: List an ensemble's configurations, with their lineage
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: chain
          required: false
          description: A chain's id.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
            default: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
          in: query
          name: cursor
          required: false
          description: The `next` of the page before.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Configuration"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    post:
      operationId: importConfigurations
      summary: Import configurations into an ensemble
      tags:
        - ensembles
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - configurations
              properties:
                configurations:
                  type: array
                  items:
                    type: object
                    required:
                      - file
                    properties:
                      file:
                        type: string
                        description: The id of a stored file.
                      step:
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        description: Its place in the chain. By default, one past the last so far.
                    additionalProperties: false
                  minItems: 1
                  maxItems: 10000
                chain:
                  type: string
                  minLength: 1
                  maxLength: 200
                  pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: A name for the outside chain that they come from. By default `imported`.
                tags:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                  maxItems: 100
                  default: []
                  description: Labels to find the job by.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - ensembleId
                  - chainId
                  - imported
                  - skipped
                properties:
                  ensembleId:
                    type: string
                  chainId:
                    type: string
                  imported:
                    type: integer
                  skipped:
                    type: integer
                    description: Files that the ensemble already had.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/configurations/{n}/file:
    get:
      operationId: downloadConfiguration
      summary: Download a configuration, or a range of it
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
        - schema:
            type: string
          in: path
          name: n
          required: true
          description: The configuration's id.
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream:
              schema: {}
        "206":
          description: The part that the `Range` header asked for.
          content:
            application/octet-stream:
              schema: {}
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/observables/{name}:
    get:
      operationId: showEnsembleObservable
      summary: Show an observable or a formula over all chains of an ensemble
      tags:
        - ensembles
      description: Needs the role `read`.
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
        - schema:
            type: string
          in: path
          name: name
          required: true
          description: An observable, or a formula.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EnsembleObservable"
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/configurations/{n}/fork:
    post:
      operationId: forkConfiguration
      summary: Start new chains from a configuration
      tags:
        - ensembles
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                count:
                  type: integer
                  minimum: 1
                  maximum: 1000
                  description: By default 1.
                spec:
                  type: object
                  additionalProperties: true
                  description: Changes to the parent's spec, as a JSON merge patch (RFC 7386).
                seed:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  description: Each fork's seed is derived from this one. Drawn at random when absent.
                name:
                  type: string
                  maxLength: 200
                  pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: A label for people.
                tags:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: By default the parent's.
                priority:
                  type: integer
                  description: By default the parent's.
                ranks:
                  type: integer
                  description: By default the parent's.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
        - schema:
            type: string
          in: path
          name: n
          required: true
          description: The configuration's id.
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/fork:
    post:
      operationId: forkJob
      summary: Start new chains from one of a job's configurations
      tags:
        - ensembles
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                step:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: Of a saved configuration. By default the last.
                count:
                  type: integer
                  minimum: 1
                  maximum: 1000
                  description: By default 1.
                spec:
                  type: object
                  additionalProperties: true
                  description: Changes to the parent's spec, as a JSON merge patch (RFC 7386).
                seed:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  description: Each fork's seed is derived from this one. Drawn at random when absent.
                name:
                  type: string
                  maxLength: 200
                  pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: A label for people.
                tags:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^[^\p{Cc}\p{Cs}]*$
                  description: By default the parent's.
                priority:
                  type: integer
                  description: By default the parent's.
                ranks:
                  type: integer
                  description: By default the parent's.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/analyses:
    post:
      operationId: analyse
      summary: Evaluate a formula across points, integrate, fit a polynomial, or reweight in β
      tags:
        - analyses
      description: It reads checkpointed samples, and stores nothing. Formats other than JSON hold the rows alone.
        Needs the role `read`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/FormulaAnalysis"
                - $ref: "#/components/schemas/IntegralAnalysis"
                - $ref: "#/components/schemas/FitAnalysis"
                - $ref: "#/components/schemas/ReweightAnalysis"
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Analysis"
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/export:
    get:
      operationId: exportJob
      summary: Export all that a job has measured
      tags:
        - exports
      description: One row for each value, streamed. A failure on the way resets the connection. Needs the role `read`.
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: observable
          required: false
          description: Only these, repeated or separated by commas. `pion` stands for `pion.0`, `pion.1` and so on. By
            default all.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ExportRow"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ensembles/{id}/export:
    get:
      operationId: exportEnsemble
      summary: Export an ensemble's measurements, with each chain once
      tags:
        - exports
      description: One row for each value, streamed. A failure on the way resets the connection. Needs the role `read`.
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: observable
          required: false
          description: Only these, repeated or separated by commas. `pion` stands for `pion.0`, `pion.1` and so on. By
            default all.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The ensemble's id.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ExportRow"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/campaigns/{id}/export:
    get:
      operationId: exportCampaign
      summary: Export a campaign's measurements, with their points' parameters
      tags:
        - exports
      description: One row for each value, streamed. A failure on the way resets the connection. Needs the role `read`.
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: observable
          required: false
          description: Only these, repeated or separated by commas. `pion` stands for `pion.0`, `pion.1` and so on. By
            default all.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The campaign's id.
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ExportRow"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/export:
    get:
      operationId: exportAll
      summary: Export every job's checkpointed measurements, with each chain once
      tags:
        - exports
      description: One row for each value, streamed. A failure on the way resets the connection. Needs the role `read`.
      parameters:
        - schema:
            enum:
              - json
              - csv
              - ndjson
              - parquet
          in: query
          name: format
          required: false
          description: Without it, the `Accept` header decides; the default is JSON.
        - schema:
            anyOf:
              - type: string
              - type: array
                items:
                  type: string
          in: query
          name: observable
          required: false
          description: Only these, repeated or separated by commas. `pion` stands for `pion.0`, `pion.1` and so on. By
            default all.
        - schema:
            enum:
              - lattice.hmc
              - lattice.measure
              - linear.solve
              - cfd.flow
              - structure.static
              - structure.modes
              - nbody.evolve
              - nbody.analyse
          in: query
          name: kind
          required: false
        - schema:
            type: string
            pattern: ^[^\p{Cc}\p{Cs}]*$
          in: query
          name: tag
          required: false
      responses:
        "200":
          description: JSON, or a table in the format asked for.
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ExportRow"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/files:
    post:
      operationId: uploadFile
      summary: Upload a file
      tags:
        - files
      description: Needs the role `submit`.
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: The raw bytes, under any content type.
        description: The raw bytes, under any content type.
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - bytes
                  - sha256
                properties:
                  id:
                    type: string
                    description: Names the file in a job, and in `/v1/files/{id}`.
                  bytes:
                    type: integer
                  sha256:
                    type: string
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/files/{id}:
    get:
      operationId: downloadFile
      summary: Download a file, or a range of it
      tags:
        - files
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The file's id.
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream:
              schema: {}
        "206":
          description: The part that the `Range` header asked for.
          content:
            application/octet-stream:
              schema: {}
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/ids/{id}:
    get:
      operationId: identify
      summary: List up to ten jobs, campaigns, ensembles and files whose ids begin with some digits
      tags:
        - ids
      description: Needs the role `read`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: An id, or at least its first 4 digits.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Identity"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/kinds:
    get:
      operationId: listKinds
      summary: List the kinds of job, each with its schema and an example
      tags:
        - service
      description: Needs the role `read`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - summary
                        - chain
                        - schema
                        - example
                      properties:
                        name:
                          type: string
                        summary:
                          type: string
                        chain:
                          type: boolean
                          description: "A Markov chain: it belongs to an ensemble, and can be extended."
                        schema:
                          type: object
                          additionalProperties: true
                          description: The JSON Schema of `spec`.
                        example:
                          type: object
                          additionalProperties: true
                          description: A small `spec`.
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/runners:
    get:
      operationId: listRunners
      summary: List the connected runners, with their devices and jobs
      tags:
        - service
      description: Needs the role `read`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - host
                        - pid
                        - version
                        - devices
                        - jobs
                        - busySlots
                        - startedAt
                      properties:
                        id:
                          type: string
                          format: uuid
                        host:
                          type: string
                        pid:
                          type: integer
                        version:
                          type: string
                        devices:
                          type: array
                          items:
                            type: object
                            required:
                              - backend
                              - name
                              - compiler
                              - memoryBytes
                              - largestBufferBytes
                            properties:
                              backend:
                                enum:
                                  - cuda
                                  - webgpu
                                  - cpu
                              name:
                                type: string
                              compiler:
                                type: string
                              memoryBytes:
                                type: number
                              largestBufferBytes:
                                type: number
                              threads:
                                type: integer
                              limits:
                                type: object
                                required:
                                  - bytesPerSecond
                                  - flopsPerSecond
                                properties:
                                  bytesPerSecond:
                                    type: number
                                    description: Read plus written, in a copy.
                                  flopsPerSecond:
                                    type: number
                                    description: In single precision.
                                description: The most that the device does, as measured briefly when it was opened.
                              jobsAtOnce:
                                type: integer
                                description: How many small jobs may share the slot; 0 while it is out of service.
                              ranks:
                                type: object
                                required:
                                  - most
                                  - slots
                                  - nodes
                                properties:
                                  most:
                                    type: integer
                                    description: In one job.
                                  slots:
                                    type: integer
                                    description: Of this runner, which they may hold.
                                  nodes:
                                    type: integer
                                    description: That its launcher can use, each with as many slots.
                                description: Absent where the runner starts no job of several ranks.
                              trouble:
                                type: string
                                description: Why it is out of service, or offers only a part of its memory.
                          description: One for each slot, with the memory it may use.
                        jobs:
                          type: array
                          items:
                            type: string
                          description: The ids of the jobs that it is running.
                        busySlots:
                          type: integer
                          description: Small jobs may share one slot, and a job of several ranks holds several.
                        startedAt:
                          type: string
                          format: date-time
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tokens:
    post:
      operationId: createToken
      summary: Create a token, and show its secret this once
      tags:
        - tokens
      description: Needs the role `administer`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - name
              properties:
                name:
                  type: string
                  pattern: ^[A-Za-z][A-Za-z0-9_.@-]*$
                  maxLength: 40
                  description: Shown as the `owner` of its jobs. A letter, and then letters, digits and `_.@-`.
                role:
                  enum:
                    - read
                    - submit
                    - administer
                  default: submit
                  description: To `read` everything; also to `submit`, and change what it owns; or to `administer` all.
              additionalProperties: false
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/IssuedToken"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listTokens
      summary: List the tokens, oldest first
      tags:
        - tokens
      description: Needs the role `administer`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Token"
                  next:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: The `cursor` of the next page, or null on the last.
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tokens/current:
    get:
      operationId: showCurrentToken
      summary: Show the token that asks
      tags:
        - tokens
      description: Needs the role `read`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Token"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      summary: Revoke a token, and end its open streams
      tags:
        - tokens
      description: Its jobs go on. Needs the role `administer`.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The token's name or id; never its secret.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Token"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/tokens/{id}/replace:
    post:
      operationId: replaceToken
      summary: Give a token a new secret, and perhaps another role
      tags:
        - tokens
      description: It keeps what it owns. This also brings back a token that was revoked. Needs the role `administer`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                role:
                  enum:
                    - read
                    - submit
                    - administer
                  description: By default the role stays.
              additionalProperties: false
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The token's name or id; never its secret.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/IssuedToken"
        default:
          description: What went wrong, with the field and the cause.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
security:
  - token: []
