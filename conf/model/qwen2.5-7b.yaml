model_type: qwen2
published_parameters: 7.61e9
vocab_size: 152064
hidden_size: 3584
num_hidden_layers: 28
num_attention_heads: 28
num_key_value_heads: 4
intermediate_size: 18944
