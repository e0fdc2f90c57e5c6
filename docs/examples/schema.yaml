# A small shooter. docs/schema.md explains every key.
version: 1

classes:
  # Clients usually view from their player, by its location and facing.
  - path: /Game/Player
    priority: 2
    properties:
      - name: position
        type: vec3
        precision: 0.01
        role: location
      - name: yaw
        type: angle
        bits: 10
        role: facing
      - name: stance
        type: enum
        values: [standing, crouching, prone]
      - name: health
        type: uint8
        max: 100
      - name: ammo
        type: uint16
        condition: owner_only # nobody else is ever sent it
      - name: name
        type: string
        max_bytes: 24
      - name: target
        type: actor
    rpcs:
      - name: throw
        to: server
        reliable: true
        args:
          - {name: toward, type: normal}
          - {name: strength, type: float, precision: 0.05, min: 0, max: 1}
      - name: hurt # for the hit marker, which only the victim sees
        to: owner
        reliable: true
        args:
          - {name: by, type: actor}
          - {name: damage, type: uint8}
      - {name: wave, to: multicast}

  # Scenery: seen from less far, and gone as soon as it is out of range.
  - path: /Game/Crate
    cull_distance: 100
    relevant_timeout_s: 0
    properties:
      - {name: position, type: vec3, precision: 0.01, role: location}
      - {name: health, type: uint8}

  # It has no place, and only its owner knows of it.
  - path: /Game/Wallet
    only_relevant_to_owner: true
    properties:
      - {name: coins, type: uint64}

  # Every client has it, wherever they are.
  - path: /Game/Round
    always_relevant: true
    update_hz: 5
    properties:
      - {name: seconds_left, type: float, precision: 0.1, min: 0, max: 3600}
      - {name: sudden_death, type: bool}
