model_type: minimax_m3_vl
vocab_size: 200064
hidden_size: 6144
num_hidden_layers: 60
layer_types: [0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
num_attention_heads: 64
num_key_value_heads: 4
head_dim: 128
index_n_heads: 4
index_head_dim: 128
index_block_size: 128
index_topk_blocks: 16
dense_intermediate_size: 12288
intermediate_size: 3072
shared_intermediate_size: 3072
num_local_experts: 128
num_experts_per_tok: 4
projector_hidden_size: 6144
moe_layer_freq: [0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
