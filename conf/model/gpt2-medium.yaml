model_type: gpt2
published_parameters: 355e6
vocab_size: 50257
hidden_size: 1024
num_hidden_layers: 24
num_attention_heads: 16
max_position_embeddings: 1024
