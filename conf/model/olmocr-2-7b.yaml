model_type: qwen2_5_vl
vocab_size: 152064
hidden_size: 3584
num_hidden_layers: 28
num_attention_heads: 28
num_key_value_heads: 4
intermediate_size: 18944
vision_config:
  depth: 32
  hidden_size: 1280
  num_heads: 16
  in_channels: 3
  patch_size: 14
  temporal_patch_size: 2
  spatial_merge_size: 2
  intermediate_size: 3420
  out_hidden_size: 3584
  window_size: 112
