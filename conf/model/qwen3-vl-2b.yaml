model_type: qwen3_vl
vocab_size: 151936
hidden_size: 2048
num_hidden_layers: 28
num_attention_heads: 16
num_key_value_heads: 8
head_dim: 128
intermediate_size: 6144
tie_word_embeddings: true
vision_config:
  depth: 24
  hidden_size: 1024
  num_heads: 16
  in_channels: 3
  patch_size: 16
  temporal_patch_size: 2
  spatial_merge_size: 2
  intermediate_size: 4096
  out_hidden_size: 2048
  num_position_embeddings: 2304
  deepstack_visual_indexes: [5, 11, 17]
