model_type: gpt_neox
vocab_size: 50432
hidden_size: 2560
num_hidden_layers: 32
num_attention_heads: 32
intermediate_size: 10240
use_parallel_residual: false
