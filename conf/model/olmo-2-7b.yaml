model_type: olmo2
vocab_size: 100352
hidden_size: 4096
num_hidden_layers: 32
num_attention_heads: 32
num_key_value_heads: 32
intermediate_size: 11008
