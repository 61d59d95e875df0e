# Patch grids (t, h, w) in each row. The length includes their tokens.
length: 4096
images: [[1, 32, 32]]
