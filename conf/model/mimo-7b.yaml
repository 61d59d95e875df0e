model_type: mimo
vocab_size: 151680
hidden_size: 4096
num_hidden_layers: 36
num_attention_heads: 32
num_key_value_heads: 8
head_dim: 128
intermediate_size: 11008
