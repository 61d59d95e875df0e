model_type: gpt2
published_parameters: 124e6
vocab_size: 50257
hidden_size: 768
num_hidden_layers: 12
num_attention_heads: 12
max_position_embeddings: 1024
