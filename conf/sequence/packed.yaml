# Documents share a row, and each attends to itself alone.
length: 4096
document_length: 1024
