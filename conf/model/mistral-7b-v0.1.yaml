model_type: mistral
vocab_size: 32000
hidden_size: 4096
num_hidden_layers: 32
num_attention_heads: 32
num_key_value_heads: 8
sliding_window: 4096
intermediate_size: 14336
