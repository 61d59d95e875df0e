model_type: phi3
vocab_size: 100352
hidden_size: 5120
num_hidden_layers: 40
num_attention_heads: 40
num_key_value_heads: 10
intermediate_size: 17920
