model_type: llama
published_parameters: 70e9
vocab_size: 128256
hidden_size: 8192
num_hidden_layers: 80
num_attention_heads: 64
num_key_value_heads: 8
intermediate_size: 28672
