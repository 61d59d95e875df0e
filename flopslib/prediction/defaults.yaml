offsets: {}
ranges: {dense: [0.85, 1.2], moe: [0.75, 1.35]}
