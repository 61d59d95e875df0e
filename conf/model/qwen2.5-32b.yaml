model_type: qwen2
vocab_size: 152064
hidden_size: 5120
num_hidden_layers: 64
num_attention_heads: 40
num_key_value_heads: 8
head_dim: 128
intermediate_size: 27648
