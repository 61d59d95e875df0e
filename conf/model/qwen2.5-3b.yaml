model_type: qwen2
vocab_size: 151936
hidden_size: 2048
num_hidden_layers: 36
num_attention_heads: 16
num_key_value_heads: 2
intermediate_size: 11008
tie_word_embeddings: true
