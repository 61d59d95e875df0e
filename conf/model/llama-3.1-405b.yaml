model_type: llama
published_parameters: 405e9
vocab_size: 128256
hidden_size: 16384
num_hidden_layers: 126
num_attention_heads: 128
num_key_value_heads: 8
intermediate_size: 53248
