# A role-playing game, with nested types, collections and inheritance. See docs/schema.md.
version: 1

structs:
  - name: Stack
    fields:
      - {name: item, type: asset}
      - {name: count, type: uint16}
      - {name: runes, type: array, max_count: 3, element: uint8}

classes:
  # In a crowd the 40 nearest go first, and those far away are sent less often.
  - path: /Game/Pawn
    nearest: 40
    bands:
      - {beyond: 30, update_hz: 10}
      - {beyond: 80, update_hz: 3}
    properties:
      - {name: position, type: vec3, precision: 0.01, role: location}
      - {name: yaw, type: angle, bits: 8, role: facing}
      - {name: mesh, type: asset}

  - path: /Game/Hero
    extends: /Game/Pawn
    priority: 2
    properties:
      - {name: hands, type: array, count: 2, element: Stack}
      - name: bag # only the item that changes travels
        type: collection
        key: uint16
        element: Stack
        max_count: 200
        condition: owner_only
      - name: titles # without an element it is a set
        type: collection
        key: {type: string, max_bytes: 32}
        max_count: 64
      - {name: story, type: string, max_bytes: 8000} # too long for the core, so it follows
    rpcs:
      - name: offer
        to: server
        reliable: true
        args:
          - {name: partner, type: actor}
          - {name: goods, type: array, max_count: 8, element: Stack}

  # It mostly stands still.
  - path: /Game/Merchant
    extends: /Game/Pawn
    adaptive: true
    min_update_hz: 1
    properties:
      - {name: prices, type: collection, key: asset, element: uint32, max_count: 1000}

  # Each client is sent it once, and flies it by itself.
  - path: /Game/Arrow
    temporary: true
    properties:
      - {name: position, type: vec3, precision: 0.01, role: location}
      - name: flight
        type: struct
        fields:
          - {name: toward, type: normal}
          - {name: speed, type: float, precision: 0.5, min: 0, max: 120}
