model_type: qwen3
vocab_size: 151936
hidden_size: 5120
num_hidden_layers: 40
num_attention_heads: 40
num_key_value_heads: 8
head_dim: 128
intermediate_size: 17408
