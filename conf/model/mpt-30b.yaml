model_type: mpt
published_parameters: 29.95e9
vocab_size: 50368
hidden_size: 7168
num_hidden_layers: 48
num_attention_heads: 56
