# Real document lengths. With a length they are packed into rows of it, or padded if pack is false.
path: ???
length: null
pack: true
