model_type: llama
vocab_size: 32000
hidden_size: 5120
num_hidden_layers: 40
num_attention_heads: 40
num_key_value_heads: 40
intermediate_size: 13824
