model_type: olmo2
published_parameters: 32e9
vocab_size: 100352
hidden_size: 5120
num_hidden_layers: 64
num_attention_heads: 40
num_key_value_heads: 8
intermediate_size: 27648
