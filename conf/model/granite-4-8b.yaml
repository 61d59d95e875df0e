model_type: granite
vocab_size: 100352
hidden_size: 4096
num_hidden_layers: 40
num_attention_heads: 32
num_key_value_heads: 8
tie_word_embeddings: true
intermediate_size: 12800
