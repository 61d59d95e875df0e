model_type: llama
published_parameters: 13e9
vocab_size: 32000
hidden_size: 5120
num_hidden_layers: 40
num_attention_heads: 40
num_key_value_heads: 40
intermediate_size: 13824
