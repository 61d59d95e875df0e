model_type: qwen3_vl
vocab_size: 151936
hidden_size: 2560
num_hidden_layers: 36
num_attention_heads: 32
num_key_value_heads: 8
head_dim: 128
intermediate_size: 9728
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
  out_hidden_size: 2560
  num_position_embeddings: 2304
  deepstack_visual_indexes: [5, 11, 17]
