model_type: mpt
published_parameters: 6.7e9
vocab_size: 50368
hidden_size: 4096
num_hidden_layers: 32
num_attention_heads: 32
