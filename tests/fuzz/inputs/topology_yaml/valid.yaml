- topology: one
  cluster_default: true
  tree:
    switches:
      - switch: top
        children: s1
      - switch: s1
        nodes: n[1-2]
- topology: two
  block:
    block_sizes: [2, 4]
    blocks:
      - block: a
        nodes: n1
