# A patch grid (t, h, w) in each row. The length includes its tokens.
length: 8192
images: [[16, 32, 32]]
