model_type: llama
published_parameters: 8e9
vocab_size: 128256
hidden_size: 4096
num_hidden_layers: 32
num_attention_heads: 32
num_key_value_heads: 8
intermediate_size: 14336
