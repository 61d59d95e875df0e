# One document in each row. The padding counts in HFU, not in MFU.
length: 4096
document_length: 3072
pack: false
