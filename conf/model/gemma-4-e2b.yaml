model_type: gemma4
vocab_size: 262144
vocab_size_per_layer_input: 262144
hidden_size: 1536
num_hidden_layers: 35
layer_types: [sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention,
  sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention, sliding_attention,
  sliding_attention, sliding_attention, sliding_attention, full_attention, sliding_attention, sliding_attention,
  sliding_attention, sliding_attention, full_attention, sliding_attention, sliding_attention, sliding_attention,
  sliding_attention, full_attention, sliding_attention, sliding_attention, sliding_attention, sliding_attention,
  full_attention, sliding_attention, sliding_attention, sliding_attention, sliding_attention, full_attention]
num_attention_heads: 8
num_key_value_heads: 1
head_dim: 256
sliding_window: 512
intermediate_size: 6144
global_head_dim: 512
num_kv_shared_layers: 20
use_double_wide_mlp: true
hidden_size_per_layer_input: 256
vision_config:
  hidden_size: 768
  intermediate_size: 3072
  num_hidden_layers: 16
  num_attention_heads: 12
  num_key_value_heads: 12
  head_dim: 64
  patch_size: 16
  pooling_kernel_size: 3
  position_embedding_size: 10240
